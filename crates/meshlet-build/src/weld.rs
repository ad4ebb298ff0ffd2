//! Finds equal vertices, in parallel.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::validate::GRAIN;

/// Items whose slots are fetched together.
const BATCH: usize = 128;

/// For each of `count` items, the first item equal to it. Equal items must hash alike.
pub(crate) fn first_equal(
    count: usize,
    hash: impl Fn(usize) -> u64 + Sync,
    equal: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<u32> {
    // A slot's low bits hold the complement of an item, so that zero is vacant and the largest value is the first item.
    // Its other bits come from the hash, and spare most calls of `equal`.
    let item_bits = u32::MAX >> (count.max(1) as u32).leading_zeros();
    let item_in = |slot: u32| !slot & item_bits;
    let size = (count * 2).clamp(1, u32::MAX as usize);
    let slots = zeroed_atomics(size);
    let mut homes = vec![0u32; count];
    homes.par_chunks_mut(BATCH).with_min_len(GRAIN / BATCH).enumerate().for_each(|(batch, homes)| {
        let items = batch * BATCH..;
        let mut entries = [0; BATCH];
        for ((home, entry), item) in homes.iter_mut().zip(&mut entries).zip(items.clone()) {
            let hash = hash(item);
            *home = (((hash >> 32) * size as u64) >> 32) as u32;
            *entry = hash as u32 & !item_bits | !(item as u32) & item_bits;
        }
        // These loads overlap, and bring the slots into the cache for the exchanges, which wait on each.
        std::hint::black_box(homes.iter().fold(0, |any, &home| any | slots[home as usize].load(Relaxed)));
        for ((home, entry), item) in homes.iter_mut().zip(entries).zip(items) {
            while let Err(held) = slots[*home as usize].compare_exchange(0, entry, Relaxed, Relaxed) {
                if held ^ entry <= item_bits && equal(item_in(held) as usize, item) {
                    slots[*home as usize].fetch_max(entry, Relaxed);
                    break;
                }
                *home = if *home as usize + 1 == size { 0 } else { *home + 1 };
            }
        }
    });
    homes.par_iter_mut().with_min_len(GRAIN).for_each(|home| *home = item_in(slots[*home as usize].load(Relaxed)));
    homes
}

/// Zeros, written in parallel.
pub(crate) fn zeroed_atomics(count: usize) -> Vec<AtomicU32> {
    (0..count).into_par_iter().with_min_len(GRAIN).map(|_| AtomicU32::new(0)).collect()
}
