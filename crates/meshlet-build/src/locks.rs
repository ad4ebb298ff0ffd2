//! Finds the points that lie on a border between groups, and so must not move.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use rayon::prelude::*;

use crate::id_map::mix;
use crate::patch::{Meshlet, each};
use crate::validate::GRAIN;
use crate::weld::zeroed_atomics;

/// Which points more than one group of the current level uses, or that are pinned.
pub(crate) struct Locks {
    /// For each point, the number of a group that uses it, or `shared`. Numbers grow from level to level, so that
    /// nothing needs clearing.
    marks: Vec<AtomicU32>,
    shared: u32,
    /// Locked on every level.
    pinned: Vec<u32>,
}

impl Locks {
    pub fn new(points: usize, pinned: Vec<u32>) -> Self {
        Self { marks: zeroed_atomics(points), shared: 0, pinned }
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
        self.pinned.iter().for_each(|&point| self.marks[point as usize].store(self.shared, Relaxed));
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

/// The points, of `count`, that have an edge with a triangle on one side alone.
pub(crate) fn open_points(meshlets: &[Meshlet], count: usize) -> Vec<u32> {
    // Round any other point, the same neighbours follow it as precede it, and their hashes cancel.
    let hash = |point: u32| (mix(1, point) >> 24).wrapping_pow(2);
    let balances: Vec<_> = (0..count).into_par_iter().with_min_len(GRAIN).map(|_| AtomicU64::new(0)).collect();
    meshlets.par_iter().for_each(|meshlet| {
        let mut sums = vec![0u64; meshlet.vertices.len()];
        for &triangle in &meshlet.triangles {
            let [a, b, c] = each(triangle, |corner| hash(meshlet.vertices[usize::from(corner)][1]));
            for (corner, [next, previous]) in triangle.into_iter().zip([[b, c], [c, a], [a, b]]) {
                let sum = &mut sums[usize::from(corner)];
                *sum = sum.wrapping_add(next).wrapping_sub(previous);
            }
        }
        for (&[_, point], sum) in meshlet.vertices.iter().zip(sums).filter(|pair| pair.1 != 0) {
            balances[point as usize].fetch_add(sum, Relaxed);
        }
    });
    let is_open = |&point: &u32| balances[point as usize].load(Relaxed) != 0;
    (0..count as u32).into_par_iter().with_min_len(GRAIN).filter(is_open).collect()
}
