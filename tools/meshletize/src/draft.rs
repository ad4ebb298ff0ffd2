//! A file that takes its place only once it is complete, and of which nothing stays behind otherwise.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The temporary names that exist now.
static NAMES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn names() -> MutexGuard<'static, Vec<PathBuf>> {
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the unfinished outputs of every conversion in this process, and ends the process with this code.
///
/// For the thread that hears of a signal. On most Linux file systems, unfinished outputs have no names to remove.
pub fn abandon_and_exit(code: i32) -> ! {
    // The lock is never given back, so no other thread makes a new name meanwhile.
    let names = names();
    for name in names.iter() {
        let _ = fs::remove_file(name);
    }
    std::process::exit(code)
}

/// Replaces a small file, whole or not at all.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let draft = Draft::beside(path)?;
    (&draft.file).write_all(contents)?;
    draft.commit(path)
}

/// An unfinished file.
pub(crate) struct Draft {
    pub file: File,
    /// Absent where the system can name a file later.
    name: Option<Name>,
}

impl Draft {
    /// Creates the folder of `path`, and a draft in it.
    pub fn beside(path: &Path) -> io::Result<Self> {
        let folder = folder_of(path)?;
        fs::create_dir_all(&folder)?;
        Self::new(&folder)
    }

    pub fn new(folder: &Path) -> io::Result<Self> {
        unnamed::create(folder).map_or_else(|_| Self::named(folder), |file| Ok(Self { file, name: None }))
    }

    fn named(folder: &Path) -> io::Result<Self> {
        let (file, name) = Name::make(folder, |path| File::create_new(path))?;
        Ok(Self { file, name: Some(name) })
    }

    /// Moves it to `path`, in the same folder. Whoever has the old file open goes on reading that.
    pub fn commit(self, path: &Path) -> io::Result<()> {
        // Without this, a power cut could leave neither the old contents nor the new.
        if path.exists() {
            self.file.sync_data()?;
        }
        let name = match self.name {
            Some(name) => name,
            None => Name::make(&folder_of(path)?, |name| unnamed::link(&self.file, name))?.1,
        };
        fs::rename(&name.0, path)
    }
}

fn folder_of(path: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(path)?.parent().ok_or(ErrorKind::InvalidFilename)?.to_owned())
}

/// A temporary name, which is removed when dropped.
struct Name(PathBuf);

impl Name {
    /// Has `create` try names until one is free.
    fn make<T>(folder: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut names = names();
        let made = tempfile::Builder::new()
            .prefix(".meshletize-")
            .suffix(".tmp")
            .disable_cleanup(true)
            .make_in(folder, create);
        let (created, path) = made?.into_parts();
        names.push(path.to_path_buf());
        Ok((created, Self(path.to_path_buf())))
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        let mut names = names();
        // After a rename there is nothing to remove.
        let _ = fs::remove_file(&self.0);
        names.retain(|name| *name != self.0);
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, fs, io};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from_raw_mode(0o666))?);
        // Linking it will need /proc.
        fs::metadata(handle(&file)).map(|_| file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{ErrorKind, File, Path, io};

    pub fn create(_folder: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_file: &File, _name: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_replaces_its_file_or_leaves_nothing() {
        for start in [Draft::new, Draft::named] {
            let folder = tempfile::tempdir().unwrap();
            let (path, files) = (folder.path().join("file"), || fs::read_dir(&folder).unwrap().count());
            fs::write(&path, "old").unwrap();
            for (commit, expected) in [(false, "old"), (true, "new")] {
                let draft = start(folder.path()).unwrap();
                (&draft.file).write_all(b"new").unwrap();
                assert_eq!((names().len(), files() - 1), (draft.name.iter().count(), draft.name.iter().count()));
                if commit {
                    draft.commit(&path).unwrap()
                } else {
                    drop(draft)
                }
                assert_eq!((fs::read_to_string(&path).unwrap().as_str(), files(), names().len()), (expected, 1, 0));
            }
        }
    }
}
