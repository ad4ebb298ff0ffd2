//! Finds the points that lie on a border between groups, and so must not move.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::patch::Meshlet;
use crate::weld::zeroed_atomics;

/// Which points more than one group of the current level uses.
pub(crate) struct Locks {
    /// For each point, the number of a group that uses it, or `shared`. Numbers grow from level to level, so that
    /// nothing needs clearing.
    marks: Vec<AtomicU32>,
    shared: u32,
}

impl Locks {
    pub fn new(points: usize) -> Self {
        Self { marks: zeroed_atomics(points), shared: 0 }
    }

    /// Starts a level.
    pub fn update(&mut self, groups: &[Vec<Meshlet>]) {
        let first = self.shared + 1;
        self.shared = first + groups.len() as u32;
        // One user's number survives the first pass, and every other user notices that in the second.
        self.for_each_use(groups, |mark, group| mark.store(first + group, Relaxed));
        self.for_each_use(groups, |mark, group| {
            if mark.load(Relaxed) != first + group {
                mark.store(self.shared, Relaxed);
            }
        });
    }

    fn for_each_use(&self, groups: &[Vec<Meshlet>], visit: impl Fn(&AtomicU32, u32) + Sync) {
        groups.par_iter().enumerate().for_each(|(index, group)| {
            for &[_, point] in group.iter().flat_map(|meshlet| &meshlet.vertices) {
                visit(&self.marks[point as usize], index as u32);
            }
        });
    }

    #[inline]
    pub fn is_locked(&self, point: u32) -> bool {
        self.marks[point as usize].load(Relaxed) == self.shared
    }
}
