//! Decides whether a file may be replaced by an output.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use meshlet_format::Reader;

use crate::draft::Draft;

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
        Draft::new(output.nearest_folder())?;
        Ok(output)
    }

    /// Its folder, or the nearest above that exists.
    pub fn nearest_folder(&self) -> &Path {
        self.path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&self.path)
    }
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
