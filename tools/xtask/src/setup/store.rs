//! The folders under `target/tools` that hold what has been set up, one for each tool.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{apt, conda};
use crate::environment::Environment;
use crate::paths;

/// Written last, so that an interrupted set-up starts again.
const READY: &str = "ready";

/// Somewhere that a tool can be had.
pub enum Source {
    /// Packages from the system's apt mirror.
    Apt(apt::Request),
    /// A conda-forge package, if micromamba is installed.
    Conda(&'static str),
    /// Named files from the first of some folders on this system that holds them all.
    Installed { folders: &'static [&'static str], files: &'static [&'static str] },
}

/// Something to set up.
pub struct Tool {
    /// Its folder's name.
    pub name: &'static str,
    /// Tried in order.
    pub sources: &'static [Source],
    /// Makes the unpacked files work from where they lie, and fails if they aren't what is needed.
    pub finish: fn(&Path) -> Result<()>,
    /// What a person can do when no source works.
    pub advice: &'static str,
}

impl Tool {
    /// The tool's folder, set up now if it wasn't before.
    pub fn folder(&self) -> Result<PathBuf> {
        self.folder_in(&paths::target()?.join("tools"))
    }

    fn folder_in(&self, store: &Path) -> Result<PathBuf> {
        let folder = store.join(self.name);
        if folder.join(READY).exists() {
            return Ok(folder);
        }
        paths::make(store)?;
        let lock = File::create(store.join("lock"))?;
        lock.lock().context("can't lock the folder of tools")?;
        if !folder.join(READY).exists() {
            self.install(store, &folder)?;
        }
        Ok(folder)
    }

    fn install(&self, store: &Path, folder: &Path) -> Result<()> {
        eprintln!("xtask: setting up {} in {}", self.name, folder.display());
        for source in self.sources {
            paths::make_empty(folder)?;
            match source.fetch(store, folder).and_then(|origin| (self.finish)(folder).map(|()| origin)) {
                Ok(origin) => {
                    eprintln!("xtask: {} is ready, from {origin}", self.name);
                    return Ok(fs::write(folder.join(READY), origin + "\n")?);
                }
                Err(error) => eprintln!("xtask: {error:#}"),
            }
        }
        bail!("can't set up {}. {}", self.name, self.advice)
    }
}

impl Source {
    /// Puts the files in the folder, and says what they came from.
    fn fetch(&self, store: &Path, folder: &Path) -> Result<String> {
        match self {
            Self::Apt(request) => request.unpack(&store.join("apt"), folder),
            Self::Conda(package) => conda::install(package, &store.join("conda"), folder),
            Self::Installed { folders, files } => {
                let complete = |origin: &&&str| files.iter().all(|file| Path::new(origin).join(file).is_file());
                let origin = folders.iter().find(complete).with_context(|| format!("{} is not installed", files[0]))?;
                for file in *files {
                    fs::copy(Path::new(origin).join(file), folder.join(file))?;
                }
                Ok(origin.to_string())
            }
        }
    }
}

/// Lets programs find the shared libraries in a tool's folder.
pub fn libraries(folder: &Path) -> Environment {
    let folders = apt::library_folders(folder).chain([conda::runtime_folder(folder)]);
    Environment::default().search("LD_LIBRARY_PATH", folders.filter(|folder| folder.is_dir()))
}

/// Puts the programs in a tool's folder on `PATH`.
pub fn programs(folder: &Path) -> Environment {
    let folders = ["bin", "usr/bin"].map(|name| folder.join(name));
    libraries(folder).search("PATH", folders.into_iter().filter(|folder| folder.is_dir()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTHING: Source = Source::Installed { folders: &[], files: &["driver.so"] };
    const MANIFEST: Source = Source::Installed { folders: &[env!("CARGO_MANIFEST_DIR")], files: &["Cargo.toml"] };
    const TOOL: Tool = Tool { name: "tool", sources: &[NOTHING, MANIFEST], finish: |_| Ok(()), advice: "Install it." };

    #[test]
    fn a_later_source_stands_in_and_the_result_is_kept() {
        let store = tempfile::tempdir().unwrap();
        let folder = TOOL.folder_in(store.path()).unwrap();
        assert!(folder.join("Cargo.toml").is_file());
        assert_eq!(Tool { sources: &[], ..TOOL }.folder_in(store.path()).unwrap(), folder);
    }

    #[test]
    fn a_failed_set_up_gives_advice_and_starts_afresh() {
        let store = tempfile::tempdir().unwrap();
        let finish = |folder: &Path| {
            fs::write(folder.join("half-done"), "")?;
            bail!("wrong version")
        };
        let error = Tool { finish, ..TOOL }.folder_in(store.path()).unwrap_err();
        assert!(error.to_string().ends_with("Install it."), "{error}");
        let folder = TOOL.folder_in(store.path()).unwrap();
        assert!(folder.join("Cargo.toml").exists() && !folder.join("half-done").exists());
    }
}
