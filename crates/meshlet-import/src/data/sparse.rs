//! The elements that a sparse accessor replaces.

use std::ops::Range;

use super::Selection;
use super::component::{Component, Number};
use crate::document::Document;
use crate::error::{Result, ensure};
use crate::schema::{Sparse, SparseArray};

pub struct Replacements {
    /// Each element that is replaced, in order, with its place in `values`.
    elements: Vec<(u32, u32)>,
    values: Vec<u8>,
    element_size: usize,
}

impl Replacements {
    /// Reads those of an accessor with this many elements of this size. Uses no other thread.
    pub(super) fn read(document: &Document, sparse: &Sparse, total: usize, element_size: usize) -> Result<Self> {
        let count = sparse.count.0;
        ensure!(count <= total as u64, "its count, {count}, is above the accessor's");
        let load = |array: &SparseArray, size: usize| -> Result<Vec<u8>> {
            let bytes = document.view(array.buffer_view)?.slice(array.byte_offset.0, count * size as u64)?;
            document.budget.spend::<u8>(bytes.len() as usize)?;
            Ok(bytes.load()?.into_owned())
        };
        let component = Component::from_id(sparse.indices.component_type)?;
        ensure!(u32::ACCEPTS.contains(&component), "its indices are not unsigned integers");
        let indices = load(&sparse.indices, component.size())?;
        document.budget.spend::<(u32, u32)>(count as usize)?;
        let indices = indices.chunks_exact(component.size()).map(|bytes| u32::convert(component, false, bytes));
        let mut elements: Vec<_> = indices.zip(0..).collect();
        elements.sort_unstable();
        if let Some(&(last, _)) = elements.last() {
            ensure!((last as usize) < total, "index {last} is out of range for {total} elements");
        }
        Ok(Self { elements, values: load(&sparse.values, element_size)?, element_size })
    }

    /// About the most memory that reading these would keep.
    pub fn bytes(document: &Document, sparse: &Sparse) -> u64 {
        let count = sparse.count.0.min(document.view_length(sparse.indices.buffer_view));
        count * size_of::<(u32, u32)>() as u64 + document.view_length(sparse.values.buffer_view).min(count * 64)
    }

    pub(super) fn len(&self) -> usize {
        self.elements.len()
    }

    /// Shows `replace` the new bytes of each replaced element among these positions of a selection.
    pub(super) fn visit(&self, selection: &Selection, positions: Range<usize>, mut replace: impl FnMut(usize, &[u8])) {
        let before = |element: usize| self.elements.partition_point(|&(replaced, _)| (replaced as usize) < element);
        let between = |first, last: usize| &self.elements[before(first)..before(last + 1)];
        let value = |place: u32| &self.values[place as usize * self.element_size..];
        let spanned = between(selection.element(positions.start), selection.element(positions.end - 1));
        // The shorter list leads, since a small primitive can span all of a large shared accessor.
        if spanned.len() <= positions.len() {
            for &(element, place) in spanned {
                selection.position(element).into_iter().for_each(|position| replace(position, value(place)));
            }
        } else {
            for (position, element) in positions.map(|position| (position, selection.element(position))) {
                between(element, element).last().into_iter().for_each(|&(_, place)| replace(position, value(place)));
            }
        }
    }
}
