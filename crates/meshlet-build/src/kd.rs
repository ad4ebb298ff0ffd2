//! Splitting sets of things by planes.

use glam::{IVec3, Vec3A};

/// The most items that an axis is chosen from.
const SAMPLES: usize = 64;
/// Smaller sets are split on one thread.
const PARALLEL: usize = 4096;

/// Something with a place.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub place: [i32; 3],
    pub index: u32,
}

/// Moves to the front the `count` items that come first along the axis of widest spread, and returns that axis.
pub(crate) fn split(items: &mut [Item], count: usize) -> usize {
    let origin = IVec3::from(items[0].place);
    let (mut sum, mut squares, mut samples) = (Vec3A::ZERO, Vec3A::ZERO, 0.0);
    for item in items.iter().step_by((items.len() / SAMPLES) | 1) {
        let offset = IVec3::from(item.place).wrapping_sub(origin).as_vec3a();
        (sum, squares, samples) = (sum + offset, squares + offset * offset, samples + 1.0);
    }
    let mut spread = squares * samples - sum * sum;
    let major = spread.max_position();
    spread[major] = f32::NEG_INFINITY;
    let minor = spread.max_position();
    // Ties go by the second axis, so that a cut through a row of a regular mesh takes one end of the row.
    items.select_nth_unstable_by_key(count, |item| (i64::from(item.place[major]) << 32) + i64::from(item.place[minor]));
    major
}

/// Splits items into runs of at most `limit`, of about equal length, with neighbouring runs close together.
pub(crate) fn cells(items: &mut [Item], limit: usize) -> Vec<&mut [Item]> {
    let parts = items.len().div_ceil(limit);
    if parts <= 1 {
        return vec![items];
    }
    let (count, parallel) = (items.len() * (parts / 2) / parts, items.len() > PARALLEL);
    split(items, count);
    let (low, high) = items.split_at_mut(count);
    let (mut low, high) = if parallel {
        rayon::join(|| cells(low, limit), || cells(high, limit))
    } else {
        (cells(low, limit), cells(high, limit))
    };
    low.extend(high);
    low
}

/// A complete tree of planes, fitted to a sample of a set too large to sort in one piece.
pub(crate) struct Tree {
    /// The axis and offset of each plane. Node `n` has the children `2n` and `2n + 1`, and the root is 1.
    planes: Vec<(usize, i32)>,
}

impl Tree {
    /// `leaves` is a power of two, and at most the length of the sample.
    pub fn new(sample: &mut [Item], leaves: usize) -> Self {
        let mut tree = Self { planes: vec![(0, 0); leaves] };
        tree.fit(1, sample);
        tree
    }

    fn fit(&mut self, node: usize, sample: &mut [Item]) {
        if node < self.planes.len() {
            let middle = sample.len() / 2;
            let axis = split(sample, middle);
            self.planes[node] = (axis, sample[middle].place[axis]);
            let (low, high) = sample.split_at_mut(middle);
            self.fit(2 * node, low);
            self.fit(2 * node + 1, high);
        }
    }

    /// The leaf of each place. It takes two comparisons for one that is in the same leaf as the place before.
    pub fn leaves(&self, places: impl Iterator<Item = IVec3>) -> impl Iterator<Item = usize> {
        let (mut leaf, mut min, mut end) = (0, IVec3::MAX, IVec3::MIN);
        places.map(move |place| {
            if !(place.cmpge(min) & place.cmplt(end)).all() {
                leaf = self.leaf(place.to_array());
                (min, end) = self.cell(leaf);
            }
            leaf
        })
    }

    /// A leaf's lowest place, and the first that is past it on every axis.
    fn cell(&self, leaf: usize) -> (IVec3, IVec3) {
        let (mut node, mut min, mut end) = (self.planes.len() + leaf, IVec3::MIN, IVec3::MAX);
        while node > 1 {
            let (axis, offset) = self.planes[node / 2];
            if node % 2 == 1 {
                min[axis] = min[axis].max(offset)
            } else {
                end[axis] = end[axis].min(offset)
            }
            node /= 2;
        }
        (min, end)
    }

    #[inline]
    pub fn leaf(&self, place: [i32; 3]) -> usize {
        let mut node = 1;
        while let Some(&(axis, offset)) = self.planes.get(node) {
            // Neighbouring triangles mostly go the same way, so a branch beats waiting for each comparison.
            node *= 2;
            if place[axis] >= offset {
                node = std::hint::black_box(node + 1);
            }
        }
        node - self.planes.len()
    }
}
