//! Renumbering of the objects that a scene uses.

use std::collections::HashMap;
use std::hash::Hash;

/// Distinct keys, numbered in the order in which they were first seen.
pub struct Kept<K> {
    keys: Vec<K>,
    numbers: HashMap<K, u32>,
}

impl<K: Copy + Eq + Hash> Kept<K> {
    /// The key's number, which is the next free one if the key is new.
    pub fn keep(&mut self, key: K) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }

    /// The number of a key that was kept.
    pub fn number(&self, key: K) -> u32 {
        self.numbers[&key]
    }

    pub fn keys(&self) -> &[K] {
        &self.keys
    }
}

impl<K> Default for Kept<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), numbers: HashMap::new() }
    }
}
