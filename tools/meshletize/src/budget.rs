//! Shares out the memory that a conversion may use.

use std::ops::Range;

use sysinfo::System;

use crate::Error;

const MIB: u64 = 1 << 20;
/// The program's code, stacks and buffers.
const PROGRAM_BYTES: u64 = 12 * MIB;
/// The least that is worth starting with.
const LEAST_WORK: u64 = 12 * MIB;
/// There is at most one thread for this much of the bound. Its own memory comes out of the share that is not for work.
const BYTES_PER_THREAD: u64 = 32 * MIB;
/// Finished groups and images stay in memory up to this fraction of the bound.
const SPOOL_SHARE: u64 = 16;
/// More memory than this does little for the chunks of a large mesh.
const AMPLE_FOR_CHUNKS: u64 = 4096 * MIB;
/// Assumed of a machine that does not tell.
const UNKNOWN_MEMORY: u64 = 8 << 30;

/// The bound that applies when none is given: half of the machine's memory, or of its control group's.
pub fn default_memory() -> u64 {
    let limits = System::new().map_or([None; 2], |mut system| {
        system.refresh_memory();
        [Some(system.total_memory()), system.cgroup_limits().map(|limits| limits.total_memory)]
    });
    limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(UNKNOWN_MEMORY) / 2
}

/// A bound, of which three quarters are for work. The rest is for the spool, the threads and the allocator's slack.
///
/// Nothing here depends on the number of threads, so neither does the output.
pub(crate) struct Budget {
    bound: u64,
    /// Of the three quarters, what is taken until the end.
    held: u64,
}

impl Budget {
    pub fn new(bound: u64) -> Result<Self, Error> {
        let budget = Self { bound, held: PROGRAM_BYTES };
        budget.require(LEAST_WORK, || "any build".into()).map(|()| budget)
    }

    pub fn most_threads(&self) -> usize {
        (self.bound / BYTES_PER_THREAD).try_into().unwrap_or(usize::MAX)
    }

    pub fn spool_allowance(&self) -> u64 {
        self.bound / SPOOL_SHARE
    }

    /// What one step may take.
    pub fn free(&self) -> u64 {
        (self.bound / 4 * 3).saturating_sub(self.held)
    }

    /// Sets memory aside until the end.
    pub fn hold(&mut self, bytes: u64, what: &str) -> Result<(), Error> {
        self.require(bytes, || what.into()).map(|()| self.held += bytes)
    }

    /// Sets aside, and returns, memory that does more good in the spool while a mesh is in chunks. `needed` stays free.
    ///
    /// It is half of the surplus. The rest serves long seams, and the gaps that the spool's turnover leaves in the heap.
    pub fn spare(&mut self, needed: u64) -> u64 {
        let spare = self.free().saturating_sub(needed.max(AMPLE_FOR_CHUNKS)) / 2;
        self.held += spare;
        spare
    }

    /// Fails unless a step may take this many bytes.
    pub fn require(&self, bytes: u64, what: impl FnOnce() -> String) -> Result<(), Error> {
        if bytes <= self.free() { Ok(()) } else { Err(self.too_small(bytes, what())) }
    }

    /// The error for a step that needs this many bytes.
    pub fn too_small(&self, bytes: u64, what: String) -> Error {
        Error::Memory { bound: self.bound, needed: bytes.saturating_add(self.held).div_ceil(3).saturating_mul(4), what }
    }

    /// The longest run of steps from `start` on that fit together, or that step alone if it does not fit.
    pub fn batch(&self, steps: &[u64], start: usize) -> Range<usize> {
        let sums = steps[start..].iter().scan(0u64, |sum, &bytes| {
            *sum = sum.saturating_add(bytes);
            Some(*sum)
        });
        start..start + sums.take_while(|&sum| sum <= self.free()).count().max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_surplus_is_spared() {
        for (bound, needed, is_spared) in [(4 << 30, 0, false), (8 << 30, 0, true), (8 << 30, 6 << 30, false)] {
            let mut budget = Budget::new(bound).unwrap();
            let (before, spare) = (budget.free(), budget.spare(needed));
            assert_eq!((spare > 0, budget.free() + spare), (is_spared, before));
            assert!(budget.free() >= needed.max(AMPLE_FOR_CHUNKS).min(before));
        }
    }
}
