//! Converted glTF files, kept in the user's cache folder.
//!
//! Each model and set of options has a folder, in which meshletize's stamp tells whether the result is up to date.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use meshletize::{Batch, Event, Options, Rebuild};

/// A file in each entry, whose time is that of the entry's last use.
const USED: &str = "used";

/// meshview's own folder.
pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("MESHVIEW_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("meshview")))
}

/// The cache while one scene loads. It is trimmed to its limit when dropped.
pub struct Cache {
    limit: u64,
    /// The entries of this scene.
    used: HashSet<PathBuf>,
}

impl Cache {
    pub fn new(limit: u64) -> Self {
        Self { limit, used: HashSet::new() }
    }

    /// Converts a model unless that has been done. Returns the result, and the files that it depends on.
    /// Where the cache cannot be written, a temporary folder serves.
    pub fn open(
        &mut self,
        model: &Path,
        options: &Options,
        report: impl Fn(Event) + Sync,
    ) -> Result<(File, Vec<PathBuf>)> {
        let convert = |folder: &Path| -> Result<_> {
            let output = folder.join("scene.mlet");
            let converted = Batch::default().update(model, &output, options, Rebuild::IfChanged, &report)?;
            Ok((File::open(output)?, converted.inputs))
        };
        // Two builds of one version may convert differently.
        let build = std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok();
        let key =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((model.canonicalize()?, format!("{options:?}"), build));
        let entry = folder().map(|folder| folder.join("scenes").join(format!("{key:016x}")));
        let mark = |entry: &PathBuf| fs::create_dir_all(entry).and_then(|()| fs::write(entry.join(USED), "1")).is_ok();
        let Some(entry) = entry.filter(mark) else {
            return convert(tempfile::tempdir().context("cannot make a temporary folder for converting it")?.path());
        };
        self.used.insert(entry.clone());
        convert(&entry)
    }
}

impl Drop for Cache {
    /// Removes the entries that were used longest ago until the rest fit. This scene's stay, however large.
    /// One that cannot be removed, perhaps because another viewer has it open, is left for a later time.
    fn drop(&mut self) {
        if self.used.is_empty() {
            return;
        }
        let mut total: u64 = self.used.iter().map(|entry| size(entry)).sum();
        for entry in entries().into_iter().filter(|entry| !self.used.contains(entry)) {
            total += size(&entry);
            if total > self.limit {
                let _ = fs::remove_dir_all(entry);
            }
        }
    }
}

pub fn clear() -> Result<()> {
    entries().into_iter().try_for_each(|entry| match fs::remove_dir_all(&entry) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", entry.display())),
    })
}

/// The most recently used comes first. A folder without the mark is not ours, and is never removed.
fn entries() -> Vec<PathBuf> {
    let listing = folder().and_then(|folder| fs::read_dir(folder.join("scenes")).ok()).into_iter().flatten().flatten();
    let dated = listing.filter_map(|it| Some((fs::metadata(it.path().join(USED)).ok()?.modified().ok()?, it.path())));
    let mut entries: Vec<(SystemTime, _)> = dated.collect();
    entries.sort();
    entries.into_iter().rev().map(|(_, entry)| entry).collect()
}

fn size(entry: &Path) -> u64 {
    fs::read_dir(entry).into_iter().flatten().filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum()
}
