//! Installs a conda-forge package into a folder, where the user has micromamba.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{paths, process};

/// Installs a package and its dependencies into `folder`, keeping downloads in `cache`. Returns what was installed.
pub fn install(package: &str, cache: &Path, folder: &Path) -> Result<String> {
    ensure!(
        paths::is_on_path("micromamba"),
        "micromamba, which could fetch {package} from conda-forge, is not on PATH"
    );
    fs::remove_dir(folder)?; // micromamba refuses a folder that it did not make
    process::output(
        Command::new("micromamba")
            .env("MAMBA_ROOT_PREFIX", cache)
            .env("CONDA_PKGS_DIRS", cache.join("pkgs"))
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(folder)
            .arg(package),
    )?;
    expose_runtime(folder)?;
    let record = paths::find(&folder.join("conda-meta"), &|name| name.starts_with(package));
    let release = record.as_deref().map_or(package, |record| paths::file_name(record).trim_end_matches(".json"));
    Ok(format!("conda-forge's {release}"))
}

/// The folder that holds those of an installed package's libraries that must take the place of the system's.
pub fn runtime_folder(folder: &Path) -> PathBuf {
    folder.join("runtime")
}

/// Conda's libraries find each other by themselves, unless the program has already loaded an older one of the same
/// name. That happens with the C++ runtime. Exposing all of `lib` instead would disturb unrelated programs.
fn expose_runtime(folder: &Path) -> Result<()> {
    paths::make(&runtime_folder(folder))?;
    for name in ["libstdc++.so.6", "libgcc_s.so.1", "libvulkan.so.1"] {
        let library = folder.join("lib").join(name);
        if library.exists() {
            fs::copy(library, runtime_folder(folder).join(name))?;
        }
    }
    Ok(())
}
