//! A range of bytes in a file or in memory. Files are read in place, never mapped, so only the result is resident.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::budget::zeroed;
use crate::error::{Error, Result, Within, ensure};

enum Store {
    Memory(Vec<u8>),
    Open(File),
    /// Opened for each read.
    Closed(PathBuf),
}

/// A cheap handle that any number of threads can read through.
#[derive(Clone)]
pub struct Bytes {
    store: Arc<Store>,
    start: u64,
    len: u64,
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { start: 0, len: bytes.len() as u64, store: Arc::new(Store::Memory(bytes)) }
    }
}

impl Bytes {
    /// All of a regular file. Opening a pipe or a device could block for ever.
    pub fn from_file(path: &Path) -> Result<Self> {
        let metadata = path.metadata().map_err(Error::new)?;
        ensure!(metadata.is_file(), "not a regular file");
        Ok(Self { store: Arc::new(Store::Closed(path.to_owned())), start: 0, len: metadata.len() })
    }

    /// Keeps the file open, for the sake of many small reads.
    pub fn held_open(mut self) -> Result<Self> {
        if let Store::Closed(path) = &*self.store {
            self.store = Arc::new(Store::Open(File::open(path).map_err(Error::new)?));
        }
        Ok(self)
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn slice(&self, offset: u64, len: u64) -> Result<Self> {
        let end = offset.saturating_add(len);
        ensure!(end <= self.len, "bytes {offset} to {end} are needed, but there are {}", self.len);
        Ok(Self { store: self.store.clone(), start: self.start + offset, len })
    }

    /// Fills `target` from `offset` on. The caller has checked the range.
    pub fn read_into(&self, offset: u64, target: &mut [u8]) -> Result<()> {
        assert!(offset + target.len() as u64 <= self.len);
        let position = self.start + offset;
        match &*self.store {
            Store::Memory(bytes) => (&bytes[position as usize..]).read_exact(target),
            Store::Open(file) => Positioned { file, position }.read_exact(target),
            Store::Closed(path) => {
                File::open(path).and_then(|file| Positioned { file: &file, position }.read_exact(target))
            }
        }
        .within(|| "reading failed")
    }

    /// All the bytes, copied only if they are in a file.
    pub fn load(&self) -> Result<Cow<'_, [u8]>> {
        let len = usize::try_from(self.len).map_err(Error::new)?;
        if let Store::Memory(bytes) = &*self.store {
            return Ok(Cow::Borrowed(&bytes[self.start as usize..][..len]));
        }
        let mut bytes = zeroed(len)?;
        self.read_into(0, &mut bytes)?;
        Ok(Cow::Owned(bytes))
    }
}

/// Reads a file from a position of its own, so that threads can share the file.
struct Positioned<'a> {
    file: &'a File,
    position: u64,
}

impl Read for Positioned<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(self.file, target, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(self.file, target, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}
