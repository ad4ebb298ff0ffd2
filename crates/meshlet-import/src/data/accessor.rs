//! Reads accessors into arrays: in parallel, checked piece by piece, and with no second copy of the data.

use rayon::prelude::*;

use super::component::{Component, Number};
use super::{Budget, Bytes, Replacements, Selection};
use crate::document::Document;
use crate::error::{Result, Within, bail, ensure, first_error};
use crate::schema::{self, Id, Shape};

/// Elements for each parallel job: few enough to be checked while they are still in the cache.
const JOB: usize = 1 << 15;
/// A gap of this many bytes between selected elements costs about as much to copy as a new read does.
const GAP: usize = 4096;
/// The most bytes to read at once from strided or scattered data.
const SPAN: usize = 1 << 20;
/// The most elements that an accessor may claim when no stored data bears its count out.
pub const MAX_UNSTORED: usize = 1 << 20;

/// A checked accessor: all its elements lie within its bytes.
pub struct Accessor<'a> {
    id: Id,
    count: usize,
    shape: Shape,
    component: Component,
    normalized: bool,
    /// Absent when every element is zero.
    stored: Option<Bytes>,
    stride: usize,
    sparse: Option<&'a Replacements>,
    budget: &'a Budget,
}

impl<'a> Accessor<'a> {
    pub fn open(document: &'a Document, id: Id) -> Result<Self> {
        let source = document.root.accessors.find(id)?;
        let open = || -> Result<Self> {
            let mut accessor = Self::zeros(document, id, Component::from_id(source.component_type)?, source.count.0)?;
            if let Some(view) = source.buffer_view {
                accessor.store(document, view, source.byte_offset.0)?;
            }
            if let Some(sparse) = &source.sparse {
                let read = || Replacements::read(document, sparse, accessor.count, accessor.element_size());
                accessor.sparse = Some(document.replacements(id, read).within(|| "sparse data")?);
            }
            Ok(accessor)
        };
        open().within(|| format!("accessor {id}"))
    }

    /// An existing accessor whose `count` elements a decoder has packed tightly into `bytes`.
    pub(super) fn decoded(
        document: &'a Document,
        id: Id,
        component: Component,
        count: usize,
        bytes: Vec<u8>,
    ) -> Result<Self> {
        Ok(Self { stored: Some(bytes.into()), ..Self::zeros(document, id, component, count as u64)? })
    }

    fn zeros(document: &'a Document, id: Id, component: Component, count: u64) -> Result<Self> {
        ensure!(count <= u32::MAX.into(), "its count, {count}, is above the limit of {}", u32::MAX);
        let schema::Accessor { shape, normalized, .. } = document.root.accessors[id.index()];
        Ok(Self {
            id,
            count: count as usize,
            shape,
            component,
            normalized,
            stored: None,
            stride: width(shape) * component.size(),
            sparse: None,
            budget: &document.budget,
        })
    }

    fn element_size(&self) -> usize {
        width(self.shape) * self.component.size()
    }

    fn store(&mut self, document: &Document, view: Id, offset: u64) -> Result<()> {
        let (bytes, size) = (document.view(view)?, self.element_size());
        match document.root.buffer_views[view.index()].byte_stride.index() {
            0 => {}
            stride if (size..=252).contains(&stride) => self.stride = stride,
            stride => bail!("buffer view {view} has a stride of {stride}, which is not from {size} to 252"),
        }
        let length = self.count.checked_sub(1).map_or(0, |last| last as u64 * self.stride as u64 + size as u64);
        let fault = || format!("its count, {}, does not fit in buffer view {view}", self.count);
        self.stored = Some(bytes.slice(offset, length).within(fault)?);
        Ok(())
    }

    /// The count as declared, to compare with one that is known to be sound.
    pub fn declared_count(&self) -> usize {
        self.count
    }

    /// The count, to size arrays by.
    pub fn sound_count(&self) -> Result<usize> {
        ensure!(
            self.stored.is_some() || self.count <= MAX_UNSTORED.max(self.sparse.map_or(0, Replacements::len)),
            "accessor {}: its count, {}, is above the limit of {MAX_UNSTORED} for one without a buffer view",
            self.id,
            self.count
        );
        Ok(self.count)
    }

    /// The components in an element.
    pub fn width(&self) -> usize {
        width(self.shape)
    }

    /// Treats integers as normalized, for an attribute that glTF allows in no other way.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// Reads floats that must all be finite.
    pub fn read_finite<const N: usize>(&self, selection: &Selection) -> Result<Vec<[f32; N]>> {
        self.read(selection, |values: &mut [[f32; N]]| {
            // A fold with no early exit, so that it is vectorized.
            let finite = values.as_flattened().iter().fold(true, |finite, value| finite & value.is_finite());
            ensure!(finite, "it has a value that is not finite");
            Ok(())
        })
    }

    /// Reads the selected elements, which must exist. `finish` checks or mends each piece as it arrives.
    ///
    /// A VEC3 can be read as four components, of which the last is zero.
    pub fn read<T: Number, const N: usize>(
        &self,
        selection: &Selection,
        finish: impl Fn(&mut [[T; N]]) -> Result<()> + Sync,
    ) -> Result<Vec<[T; N]>> {
        let read = || {
            let (shape, component) = (self.shape, self.component);
            let fits = shape != Shape::Mat2 && (self.width() == N || (shape, N) == (Shape::Vec3, 4));
            ensure!(fits, "its type is {}, but {N} components are needed", format!("{shape:?}").to_uppercase());
            ensure!(T::ACCEPTS.contains(&component), "its components are not unsigned integers");
            let mut values = self.budget.zeroed::<[T; N]>(selection.len())?;
            first_error(values.par_chunks_mut(JOB).enumerate().map(|(job, values)| {
                let start = job * JOB;
                self.read_stored(selection, start, values)?;
                if let Some(sparse) = self.sparse {
                    let positions = start..start + values.len();
                    sparse.visit(selection, positions, |position, bytes| {
                        self.convert(bytes, &mut values[position - start])
                    });
                }
                finish(values)
            }))?;
            Ok(values)
        };
        read().within(|| format!("accessor {}", self.id))
    }

    /// Fills `values` with the selection's elements from the `start`th on.
    fn read_stored<T: Number, const N: usize>(
        &self,
        selection: &Selection,
        start: usize,
        values: &mut [[T; N]],
    ) -> Result<()> {
        let Some(stored) = &self.stored else { return Ok(()) };
        let offset = |position: usize| selection.element(start + position) as u64 * self.stride as u64;
        let verbatim = self.component == T::SAME && self.width() == N && self.stride == self.element_size();
        if verbatim && cfg!(target_endian = "little") && matches!(selection, Selection::Run(_)) {
            return stored.read_into(offset(0), bytemuck::cast_slice_mut(values));
        }
        let (mut span, mut first) = (Vec::new(), 0);
        while first < values.len() {
            let base = offset(first);
            let far = |&next: &usize| offset(next) - offset(next - 1) > GAP as u64 || offset(next) - base > SPAN as u64;
            let end = (first + 1..values.len()).find(far).unwrap_or(values.len());
            span.resize((offset(end - 1) - base) as usize + self.element_size(), 0);
            stored.read_into(base, &mut span)?;
            for (position, value) in (first..end).zip(&mut values[first..end]) {
                self.convert(&span[(offset(position) - base) as usize..], value);
            }
            first = end;
        }
        Ok(())
    }

    #[inline]
    fn convert<T: Number, const N: usize>(&self, bytes: &[u8], value: &mut [T; N]) {
        for (index, number) in value.iter_mut().enumerate().take(self.width()) {
            *number = T::convert(self.component, self.normalized, &bytes[index * self.component.size()..]);
        }
    }
}

/// The columns of small integer matrices are padded, but nothing that is imported has such a type.
pub(super) fn width(shape: Shape) -> usize {
    match shape {
        Shape::Scalar => 1,
        Shape::Vec2 => 2,
        Shape::Vec3 => 3,
        Shape::Vec4 | Shape::Mat2 => 4,
        Shape::Mat3 => 9,
        Shape::Mat4 => 16,
    }
}
