//! Keeps runs of bytes until they are needed again: in memory up to an allowance, and past it in temporary files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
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
    allowance: u64,
    received: AtomicU64,
    files: [SharedFile; FILES],
}

impl Spool {
    /// Keeps the first `allowance` bytes in memory, and the rest in `folder`.
    pub fn new(folder: impl Into<PathBuf>, allowance: u64) -> Self {
        Self { folder: folder.into(), allowance, received: AtomicU64::new(0), files: Default::default() }
    }

    /// Takes some bytes.
    pub fn keep(&self, bytes: Vec<u8>) -> io::Result<Spooled> {
        let mut kept = Spooled::from(bytes);
        self.take_over(&mut kept)?;
        Ok(kept)
    }

    /// Counts bytes that are in memory against the allowance, or moves them to a file.
    pub(crate) fn take_over(&self, kept: &mut Spooled) -> io::Result<()> {
        let Place::Memory(bytes) = &kept.0 else { return Ok(()) };
        let length = bytes.len();
        if self.received.fetch_add(length as u64, Ordering::Relaxed) + length as u64 > self.allowance {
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
    File { file: SharedFile, offset: u64, length: usize },
}

impl Spooled {
    pub(crate) fn len(&self) -> usize {
        match &self.0 {
            Place::Memory(bytes) => bytes.len(),
            Place::File { length, .. } => *length,
        }
    }

    /// The bytes, copied only if they are in a file.
    pub fn load(&self) -> io::Result<Cow<'_, [u8]>> {
        match &self.0 {
            Place::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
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
