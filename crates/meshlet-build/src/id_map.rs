//! A small hash map from vertex ids to numbers, for the inner loops.

const VACANT: u32 = u32::MAX;

/// Open addressing with a fixed capacity. No key is `u32::MAX`.
pub(crate) struct IdMap {
    slots: Vec<[u32; 2]>,
    shift: u32,
}

impl IdMap {
    /// A map for at most this many keys.
    pub fn new(capacity: usize) -> Self {
        let size = (capacity + capacity / 4 + 2).next_power_of_two();
        Self { slots: vec![[VACANT; 2]; size], shift: u64::BITS - size.ilog2() }
    }

    /// The key's value, which is set to `value` first if the key is new.
    #[inline]
    pub fn entry(&mut self, key: u32, value: u32) -> &mut u32 {
        let mut slot = (mix(0, key) >> self.shift) as usize;
        while self.slots[slot][0] != key {
            if self.slots[slot][0] == VACANT {
                self.slots[slot] = [key, value];
                break;
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[slot][1]
    }
}

/// Adds a word to a hash whose upper bits are the well-mixed ones.
#[inline]
pub(crate) fn mix(hash: u64, word: u32) -> u64 {
    (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// One item of the run with this index, as if at random. A fixed place in each run could fall in step with a pattern.
pub(crate) fn pick<T>(index: usize, run: &[T]) -> &T {
    &run[(mix(0, index as u32) >> 32) as usize % run.len()]
}
