//! Which of an accessor's elements to read. Primitives that share one vertex buffer each take only their own.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

/// Indices for each parallel job.
const JOB: usize = 1 << 16;
/// Indices that span this many elements each are sorted, which then costs less than a bit for each element.
const SPARSE_SPAN: usize = 16;

/// Elements in increasing order.
pub enum Selection {
    Run(Range<usize>),
    Scattered(Vec<u32>),
}

impl Selection {
    /// The elements that `indices` names. Rewrites the indices to count within the selection.
    pub fn compact(indices: &mut [u32]) -> Self {
        let join = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        let extent = |indices: &[u32]| indices.iter().map(|&index| (index, index)).fold((u32::MAX, 0), join);
        let Some((low, high)) = indices.par_chunks(JOB).map(extent).reduce_with(join) else { return Self::Run(0..0) };
        if (high - low) as usize / SPARSE_SPAN > indices.len() {
            return Self::by_sorting(indices);
        }
        let place = |index: u32| ((index - low) as usize / 64, 1u64 << ((index - low) % 64));

        let used: Vec<_> = (0..=place(high).0).map(|_| AtomicU64::new(0)).collect();
        indices.par_chunks(JOB).for_each(|indices| {
            for (word, bit) in indices.iter().map(|&index| place(index)) {
                // Most vertices are named six times, and a load is far cheaper than a locked write.
                if used[word].load(Ordering::Relaxed) & bit == 0 {
                    used[word].fetch_or(bit, Ordering::Relaxed);
                }
            }
        });
        let used: Vec<_> = used.into_iter().map(AtomicU64::into_inner).collect();

        if used.iter().map(|word| word.count_ones()).sum::<u32>() == high - low + 1 {
            if low > 0 {
                indices.par_iter_mut().with_min_len(JOB).for_each(|index| *index -= low);
            }
            return Self::Run(low as usize..high as usize + 1);
        }
        let (mut elements, mut before) = (Vec::new(), Vec::with_capacity(used.len()));
        for (word, mut bits) in used.iter().copied().enumerate() {
            before.push(elements.len() as u32);
            while bits != 0 {
                elements.push(low + word as u32 * 64 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        indices.par_iter_mut().with_min_len(JOB).for_each(|index| {
            let (word, bit) = place(*index);
            *index = before[word] + (used[word] & (bit - 1)).count_ones();
        });
        Self::Scattered(elements)
    }

    fn by_sorting(indices: &mut [u32]) -> Self {
        let mut elements = indices.to_vec();
        elements.par_sort_unstable();
        elements.dedup();
        let renumber = |index: &mut u32| *index = elements.partition_point(|element| element < index) as u32;
        indices.par_iter_mut().with_min_len(JOB).for_each(renumber);
        Self::Scattered(elements)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Run(range) => range.len(),
            Self::Scattered(elements) => elements.len(),
        }
    }

    /// The element that comes `position`th.
    pub fn element(&self, position: usize) -> usize {
        match self {
            Self::Run(range) => range.start + position,
            Self::Scattered(elements) => elements[position] as usize,
        }
    }

    /// Where an element comes, if it is selected.
    pub fn position(&self, element: u32) -> Option<usize> {
        match self {
            Self::Run(range) => range.contains(&(element as usize)).then(|| element as usize - range.start),
            Self::Scattered(elements) => elements.binary_search(&element).ok(),
        }
    }
}
