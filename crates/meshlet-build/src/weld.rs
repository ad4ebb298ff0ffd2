//! Finds equal vertices, in parallel.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::validate::GRAIN;

/// For each of `count` items, the first item equal to it. Equal items must hash alike in the upper bits.
pub(crate) fn first_equal(
    count: usize,
    hash: impl Fn(usize) -> u64 + Sync,
    equal: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<u32> {
    // A slot holds the complement of an item, so that zero is vacant and the largest value is the first item.
    let size = (count * 2).clamp(1, u32::MAX as usize);
    let slots = zeroed_atomics(size);
    let mut homes = vec![0u32; count];
    homes.par_chunks_mut(GRAIN).enumerate().for_each(|(chunk, homes)| {
        let items = chunk * GRAIN..;
        // A loop of its own, whose loads overlap, brings the slots into the cache for the one that waits on each.
        for (home, item) in homes.iter_mut().zip(items.clone()) {
            *home = (((hash(item) >> 32) * size as u64) >> 32) as u32;
            std::hint::black_box(slots[*home as usize].load(Relaxed));
        }
        for (home, item) in homes.iter_mut().zip(items) {
            while let Err(held) = slots[*home as usize].compare_exchange(0, !(item as u32), Relaxed, Relaxed) {
                if equal(!held as usize, item) {
                    slots[*home as usize].fetch_max(!(item as u32), Relaxed);
                    break;
                }
                *home = if *home as usize + 1 == size { 0 } else { *home + 1 };
            }
        }
    });
    homes.par_iter_mut().with_min_len(GRAIN).for_each(|home| *home = !slots[*home as usize].load(Relaxed));
    homes
}

/// Zeros whose pages are first touched by the threads that use them.
pub(crate) fn zeroed_atomics(count: usize) -> Vec<AtomicU32> {
    vec![0; count].into_iter().map(AtomicU32::new).collect()
}
