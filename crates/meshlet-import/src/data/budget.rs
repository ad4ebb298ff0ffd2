//! Bounds how far a small file may expand, through compression or by naming the same data many times.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Zeroable;

use crate::error::{Error, Result, ensure};

/// What any file may expand to.
const BASE: u64 = 2 << 30;
/// What each byte of input adds. Draco and meshopt reach a tenth of this on real models.
const PER_INPUT_BYTE: u64 = 1024;

/// The bytes of geometry, nodes and keyframes that an import may make in all.
pub struct Budget {
    limit: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn for_input(bytes: u64) -> Self {
        Self { limit: bytes.saturating_mul(PER_INPUT_BYTE).saturating_add(BASE), spent: AtomicU64::new(0) }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Accounts for `count` values that are about to be made.
    pub fn spend<T>(&self, count: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size_of::<T>() as u64);
        let total = self.spent.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        ensure!(total <= self.limit, "the file expands to more than {} MiB, too much for its size", self.limit >> 20);
        Ok(())
    }

    /// Accounts for an array and allocates it. Its pages take no memory until they are written.
    pub fn zeroed<T: Zeroable>(&self, count: usize) -> Result<Vec<T>> {
        self.spend::<T>(count)?;
        zeroed(count)
    }
}

/// Allocates an array, with an error rather than an abort if the system refuses.
pub fn zeroed<T: Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count)
        .map_err(|()| Error::new(format_args!("not enough memory for {count} values of {} bytes", size_of::<T>())))
}
