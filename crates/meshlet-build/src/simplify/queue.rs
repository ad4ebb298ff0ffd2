//! A priority queue of edges whose least cost never falls.

/// Costs that agree above this bit share a bucket: eight buckets for each doubling.
const SHIFT: u32 = 20;
const END: u32 = u32::MAX;
/// Costs below this share the first bucket.
const LEAST: f32 = 1.0 / (1u64 << 40) as f32;
/// Costs above this share the last.
pub(super) const MOST: f32 = (1 << 24) as f32;
const BUCKETS: usize = ((MOST.to_bits() - LEAST.to_bits()) >> SHIFT) as usize + 1;

/// A list for each bucket, so that both pushing and popping take constant time.
pub(super) struct Queue {
    heads: [u32; BUCKETS],
    /// An edge, and the next entry of its bucket.
    entries: Vec<([u16; 2], u32)>,
    current: usize,
}

#[inline]
fn bucket(cost: f32) -> usize {
    let cost = if cost < MOST { cost.max(LEAST) } else { MOST };
    ((cost.to_bits() - LEAST.to_bits()) >> SHIFT) as usize
}

impl Queue {
    pub fn with_capacity(edges: usize) -> Self {
        Self { heads: [END; BUCKETS], entries: Vec::with_capacity(edges), current: 0 }
    }

    /// Queues an edge, unless its turn has come already. Returns whether it did.
    #[inline]
    pub fn postpone(&mut self, edge: [u16; 2], cost: f32) -> bool {
        let is_later = bucket(cost) > self.current;
        if is_later {
            self.push(edge, cost);
        }
        is_later
    }

    /// Only for a cost that is not below [`Self::level`]'s bucket.
    #[inline]
    pub fn push(&mut self, edge: [u16; 2], cost: f32) {
        let next = std::mem::replace(&mut self.heads[bucket(cost)], self.entries.len() as u32);
        self.entries.push((edge, next));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<[u16; 2]> {
        while *self.heads.get(self.current)? == END {
            self.current += 1;
        }
        let (edge, next) = self.entries[self.heads[self.current] as usize];
        self.heads[self.current] = next;
        Some(edge)
    }

    /// The costs below this have their turn now.
    #[inline]
    pub fn level(&self) -> f32 {
        f32::from_bits(LEAST.to_bits() + ((self.current as u32 + 1) << SHIFT))
    }
}
