//! Replaces an output file whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use meshlet_format::Reader;
use tempfile::NamedTempFile;

/// A place where a `.mlet` file may be written.
pub(crate) struct Output {
    /// Absolute, with every link followed, so that two names for one file are equal.
    pub path: PathBuf,
}

impl Output {
    /// Refuses a place that cannot be written or that holds something else.
    pub fn prepare(path: &Path, input: &Path) -> io::Result<Self> {
        let output = Self { path: resolve(path)? };
        if input.canonicalize().is_ok_and(|input| input == output.path) {
            return Err(io::Error::other("it is the input"));
        }
        match fs::metadata(&output.path) {
            Ok(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(metadata) if metadata.len() > 0 && !is_mlet(&output.path)? => {
                return Err(io::Error::other("it exists and is not a .mlet file"));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        // A folder that cannot be written should fail before the build, not after it.
        temporary_in(output.path.ancestors().skip(1).find(|folder| folder.exists()).ok_or(ErrorKind::NotFound)?)?;
        Ok(output)
    }

    /// Creates the output's folder, and a file in it that is deleted when dropped.
    pub fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().ok_or(ErrorKind::InvalidFilename)?;
        fs::create_dir_all(folder)?;
        temporary_in(folder)
    }

    /// Moves a finished temporary file into place.
    pub fn replace_with(&self, file: NamedTempFile) -> io::Result<()> {
        // Without this, a power cut could leave neither the old contents nor the new.
        if self.path.exists() {
            file.as_file().sync_data()?;
        }
        file.persist(&self.path)?;
        Ok(())
    }
}

fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Opening it here gives it the usual permissions. The crate's own files are private to their owner.
    tempfile::Builder::new().prefix(".meshletize-").suffix(".tmp").make_in(folder, |path| File::create_new(path))
}

/// Follows the links in as much of a path as exists.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
        if resolved.is_absolute() {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

/// Whether a file is one by its name or by its signature. A model's buffers and images are neither.
fn is_mlet(path: &Path) -> io::Result<bool> {
    Ok(path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mlet"))
        || !matches!(Reader::open(File::open(path)?), Err(meshlet_format::Error::NotMlet)))
}
