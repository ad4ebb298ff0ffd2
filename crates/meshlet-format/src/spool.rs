//! Keeps runs of bytes until they are needed again: in memory up to an allowance, and past it in temporary files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Threads write to this many files, since a file system takes one write at a time for each.
const FILES: usize = 16;

/// A temporary file, once something has been written to it.
type SharedFile = Arc<Mutex<Option<File>>>;

/// A store that any number of threads can add to.
///
/// Its files have no names. The system frees them when the spool and all that it kept are dropped, or the process ends.
#[derive(Debug)]
pub struct Spool {
    folder: PathBuf,
    /// The bytes that may still be kept in memory.
    free: Arc<AtomicU64>,
    files: [SharedFile; FILES],
}

impl Spool {
    /// Keeps up to `allowance` bytes in memory at a time, and the rest in `folder`.
    pub fn new(folder: impl Into<PathBuf>, allowance: u64) -> Self {
        Self { folder: folder.into(), free: Arc::new(allowance.into()), files: Default::default() }
    }

    /// A spool that shares this one's allowance but has files of its own, which can be freed sooner.
    pub fn fork(&self) -> Self {
        Self { folder: self.folder.clone(), free: self.free.clone(), files: Default::default() }
    }

    /// Adds to the allowance.
    pub fn allow(&self, bytes: u64) {
        self.free.fetch_add(bytes, Relaxed);
    }

    /// Takes some bytes.
    pub fn keep(&self, bytes: Vec<u8>) -> io::Result<Spooled> {
        let mut kept = Spooled::from(bytes);
        self.take_over(&mut kept)?;
        Ok(kept)
    }

    /// Counts bytes that are in memory against the allowance, or moves them to a file.
    pub(crate) fn take_over(&self, kept: &mut Spooled) -> io::Result<()> {
        let Place::Memory(bytes) = &mut kept.0 else { return Ok(()) };
        let length = bytes.len();
        if self.free.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(length as u64)).is_ok() {
            kept.0 = Place::Counted(Arc::new(Counted { bytes: std::mem::take(bytes), free: self.free.clone() }));
        } else {
            let shared = &self.files[rayon::current_thread_index().unwrap_or(0) % FILES];
            let offset = match &mut *lock(shared) {
                Some(file) => append(file, bytes),
                absent => append(absent.insert(tempfile::tempfile_in(&self.folder)?), bytes),
            }?;
            kept.0 = Place::File { file: shared.clone(), offset, length };
        }
        Ok(())
    }
}

impl Drop for Spool {
    /// Freeing a file takes time in proportion to its size, so those that nothing else holds are closed in parallel.
    fn drop(&mut self) {
        let files = Vec::from_iter(self.files.iter_mut().filter_map(|file| Arc::get_mut(file)?.get_mut().ok()?.take()));
        if files.len() > 1 {
            files.into_par_iter().for_each(drop);
        }
    }
}

fn lock(file: &SharedFile) -> MutexGuard<'_, Option<File>> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}

fn append(file: &mut File, bytes: &[u8]) -> io::Result<u64> {
    let offset = file.seek(SeekFrom::End(0))?;
    file.write_all(bytes).map(|()| offset)
}

/// Bytes in memory or in a [`Spool`]'s file. Two are equal if they can be read and read the same.
#[derive(Clone, Debug)]
pub struct Spooled(Place);

#[derive(Clone, Debug)]
enum Place {
    Memory(Box<[u8]>),
    Counted(Arc<Counted>),
    File { file: SharedFile, offset: u64, length: usize },
}

/// Bytes in memory, which take from a spool's allowance until they are dropped.
#[derive(Debug)]
struct Counted {
    bytes: Box<[u8]>,
    free: Arc<AtomicU64>,
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.free.fetch_add(self.bytes.len() as u64, Relaxed);
    }
}

impl Spooled {
    pub(crate) fn len(&self) -> usize {
        match &self.0 {
            Place::Memory(bytes) => bytes.len(),
            Place::Counted(counted) => counted.bytes.len(),
            Place::File { length, .. } => *length,
        }
    }

    /// The bytes, copied only if they are in a file.
    pub fn load(&self) -> io::Result<Cow<'_, [u8]>> {
        match &self.0 {
            Place::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Place::Counted(counted) => Ok(Cow::Borrowed(&counted.bytes)),
            Place::File { file, offset, length } => {
                let mut bytes = vec![0; *length];
                let mut file = lock(file);
                let file = file.as_mut().expect("a file exists once it holds something");
                file.seek(SeekFrom::Start(*offset))?;
                file.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

impl From<Vec<u8>> for Spooled {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Place::Memory(bytes.into()))
    }
}

impl PartialEq for Spooled {
    fn eq(&self, other: &Self) -> bool {
        matches!((self.load(), other.load()), (Ok(ours), Ok(theirs)) if ours == theirs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forks_share_an_allowance_that_dropped_bytes_return_to() {
        let folder = tempfile::tempdir().unwrap();
        let spool = Spool::new(folder.path(), 10);
        let is_in_memory = |kept: &Spooled| matches!(kept.load().unwrap(), Cow::Borrowed(_));
        let [first, second] = [spool.fork().keep(vec![1; 8]).unwrap(), spool.keep(vec![1; 8]).unwrap()];
        assert!(is_in_memory(&first) && !is_in_memory(&second) && first == second);
        drop(first);
        spool.allow(2);
        assert!(!is_in_memory(&spool.keep(vec![2; 13]).unwrap()) && is_in_memory(&spool.keep(vec![2; 12]).unwrap()));
    }
}
