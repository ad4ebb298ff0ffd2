//! Where things are on disk.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Cargo's target directory, as an absolute path. A copy of this program that lies outside one uses `./target`.
pub fn target() -> Result<PathBuf> {
    let program = env::current_exe()?;
    let marked = |folder: &&Path| ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|mark| folder.join(mark).exists());
    match program.ancestors().nth(2).filter(marked) {
        Some(folder) => Ok(folder.to_owned()),
        None => Ok(env::current_dir()?.join("target")),
    }
}

/// Where cargo puts the programs of a release build.
pub fn release() -> Result<PathBuf> {
    Ok(target()?.join("release"))
}

/// Whether a program of this name is on `PATH`.
pub fn is_on_path(name: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| program_in(&folder, name).is_file())
}

/// The path of a program in a folder, with the platform's extension.
pub fn program_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// A folder's entries in order of name; none if it can't be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The first file under a folder, at any depth, whose name is wanted. Links to folders are not followed.
pub fn find(folder: &Path, wanted: &impl Fn(&str) -> bool) -> Option<PathBuf> {
    entries(folder).into_iter().find_map(|path| match path.is_dir() {
        true if path.is_symlink() => None,
        true => find(&path, wanted),
        false => wanted(file_name(&path)).then_some(path),
    })
}

/// The last part of a path; empty if it has none or is not Unicode.
pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Makes a folder, and empties it if it was there.
pub fn make_empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("can't remove {}", folder.display()))?;
    }
    make(folder)
}

/// Makes a folder and its parents.
pub fn make(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("can't create {}", folder.display()))
}
