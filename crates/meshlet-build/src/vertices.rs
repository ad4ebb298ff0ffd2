//! The mesh's vertices, in one array that all levels share.
//!
//! A vertex keeps its source index as its id. Simplifying a group rewrites the vertices inside it, after the group
//! has been packed; no other group of that level reads them. The words are atomic only to allow that without locks.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec3, Vec3, Vec4};
use meshlet_format::geometry::Grid;
use meshlet_format::material::RasterClass;
use meshlet_format::source::{Part, SourceMesh};
use rayon::prelude::*;

use crate::Error;
use crate::deformation::Deformation;
use crate::grid::Snap;
use crate::id_map::mix;
use crate::validate::GRAIN;
use crate::weld::{first_equal, zeroed_atomics};

/// The words of a record before its attributes: position, point and surface.
const FIXED_WORDS: usize = 5;
const POINT_WORD: usize = 3;
const SURFACE_WORD: usize = 4;
/// Assumed for texture coordinates that come without a texture size.
const DEFAULT_TEXELS: f32 = 4096.0;

/// A raster class, a material and flatness, in that order of significance. Never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Surface(u32);

impl Surface {
    fn new(class: RasterClass, material: u32, flat: bool) -> Self {
        Self((class.index() + 1) << 24 | material << 1 | u32::from(flat))
    }

    /// Equal for surfaces that may share a cluster.
    pub fn class_key(self) -> u32 {
        self.0 >> 24
    }

    pub fn material(self) -> u32 {
        (self.0 & 0xff_ffff) >> 1
    }

    pub fn is_flat(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A vertex without its attributes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex {
    pub position: IVec3,
    /// Shared by the vertices that must stay in one place. It is the source vertex whose deformation they follow.
    pub point: u32,
    pub surface: Surface,
}

/// Attributes that simplification blends, up to four channels each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Normal,
    /// Both sets.
    Uv,
    Color,
}

/// Where an attribute lies in a record.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub attribute: Attribute,
    offset: usize,
    channels: usize,
}

/// Where [`Vertices::gather`] takes a vertex from, and the point that it gives it.
pub(crate) struct Origin {
    pub pool: u32,
    pub id: u32,
    pub point: u32,
}

pub(crate) struct Vertices<'a> {
    words: Vec<AtomicU32>,
    stride: usize,
    pub fields: Vec<Field>,
    /// For each set of texture coordinates that the mesh has, the texels in one unit.
    pub uv_texels: [Option<f32>; 2],
    pub tangents: Vec<[f32; 4]>,
    pub deformation: Deformation,
    pub classes: &'a [RasterClass],
}

impl<'a> Vertices<'a> {
    /// Consumes the source. Also returns its indices, with equal vertices merged.
    pub fn new(
        mut source: SourceMesh,
        grid: Grid,
        points: Vec<u32>,
        classes: &'a [RasterClass],
    ) -> Result<(Self, Vec<u32>), Error> {
        let texels = |set: usize| Some(source.uv_texels[set]).filter(|&texels| texels >= 1.0).unwrap_or(DEFAULT_TEXELS);
        let uv_texels = [0, 1].map(|set| (!source.uvs[set].is_empty()).then(|| texels(set).min(1e9)));
        let uv_channels = uv_texels.iter().rposition(Option::is_some).map_or(0, |set| 2 * set + 2);
        let has_normals = !source.normals.is_empty() && source.parts.iter().any(|part| !part.flat);
        let (mut fields, mut stride) = (Vec::new(), FIXED_WORDS);
        for (attribute, channels) in [
            (Attribute::Normal, 3 * usize::from(has_normals)),
            (Attribute::Uv, uv_channels),
            (Attribute::Color, 4 * usize::from(!source.colors.is_empty())),
        ] {
            fields.extend((channels > 0).then_some(Field { attribute, offset: stride, channels }));
            stride += channels;
        }
        let vertices = Self {
            words: zeroed_atomics(points.len() * stride),
            stride,
            fields,
            uv_texels,
            tangents: std::mem::take(&mut source.tangents),
            deformation: Deformation::take(&mut source, grid),
            classes,
        };
        vertices.fill(&source, Snap::new(grid), &points)?;
        let mut indices = std::mem::take(&mut source.indices);
        drop(source);
        vertices.merge_equal(points, &mut indices);
        Ok((vertices, indices))
    }

    /// Copies vertices from at least one rigid pool. All have the same attributes.
    pub fn gather(pools: &[Self], origins: &[Origin]) -> Self {
        let Self { stride, ref fields, uv_texels, classes, .. } = pools[0];
        let tangent = |origin: &Origin| pools[origin.pool as usize].tangents.get(origin.id as usize).copied();
        let gathered = Self {
            words: zeroed_atomics(origins.len() * stride),
            stride,
            fields: fields.clone(),
            uv_texels,
            tangents: origins.iter().map_while(tangent).collect(),
            deformation: Deformation::default(),
            classes,
        };
        origins.par_iter().with_min_len(GRAIN).enumerate().for_each(|(id, origin)| {
            let (record, old) = (gathered.record(id as u32), pools[origin.pool as usize].record(origin.id));
            record.iter().zip(old).for_each(|(word, old)| word.store(old.load(Relaxed), Relaxed));
            record[POINT_WORD].store(origin.point, Relaxed);
        });
        gathered
    }

    /// Words that are equal for equal vertices of any two pools that [`Self::gather`] takes.
    pub fn identity(&self, id: u32) -> Vec<u32> {
        let mut words: Vec<_> =
            self.record(id).iter().map(|word| word.load(Relaxed)).chain(self.tangent_bits(id)).collect();
        words[POINT_WORD] = 0;
        words
    }

    fn tangent_bits(&self, id: u32) -> impl Iterator<Item = u32> {
        self.tangents.get(id as usize).into_iter().flatten().map(|value| (value + 0.0).to_bits())
    }

    /// The bytes that one of its rigid vertices took in the source.
    pub fn attribute_bytes(&self) -> u64 {
        4 * (POINT_WORD + self.stride - FIXED_WORDS + self.tangent_bits(0).count()) as u64
    }

    fn fill(&self, source: &SourceMesh, snap: Snap, points: &[u32]) -> Result<(), Error> {
        let surface_of = |part: &Part| {
            Surface::new(self.classes[part.material as usize], part.material, part.flat || source.normals.is_empty())
        };
        let mut surfaces = source.parts.iter().map(surface_of);
        let only_surface = surfaces.next().filter(|&first| surfaces.all(|surface| surface == first));
        if only_surface.is_none() {
            let mut rest = &source.indices[..];
            for part in &source.parts {
                let indices;
                (indices, rest) = rest.split_at(3 * part.triangle_count);
                let Surface(surface) = surface_of(part);
                let claim =
                    |&index: &u32| [0, surface].contains(&self.record(index)[SURFACE_WORD].swap(surface, Relaxed));
                if !indices.par_iter().with_min_len(GRAIN).all(claim) {
                    return Err(Error::SharedVertex);
                }
            }
        }
        points.par_iter().with_min_len(GRAIN).enumerate().for_each(|(index, &point)| {
            let id = index as u32;
            let surface = only_surface.unwrap_or_else(|| self.get(id).surface);
            self.set(id, Vertex { position: snap.apply(source.positions[index]), point, surface });
            let uv = |set: usize| source.uvs[set].get(index).copied().unwrap_or_default();
            for &field in &self.fields {
                let value = match field.attribute {
                    Attribute::Normal if surface.is_flat() => Vec4::Z,
                    Attribute::Normal => Vec3::from(source.normals[index]).normalize_or(Vec3::Z).extend(0.0),
                    Attribute::Uv => Vec4::from_array(bytemuck::cast([uv(0), uv(1)])),
                    Attribute::Color => Vec4::from_array(source.colors[index]),
                };
                // Adding zero turns a negative zero into the positive one, so that equal values have equal bits.
                self.set_value(id, field, value + 0.0);
            }
        });
        Ok(())
    }

    /// Makes the indices name the first of each set of equal vertices.
    fn merge_equal(&self, mut points: Vec<u32>, indices: &mut [u32]) {
        if points.par_iter().with_min_len(GRAIN).enumerate().all(|(vertex, &point)| vertex == point as usize) {
            return;
        }
        let words = |id: usize| self.record(id as u32).iter().map(|word| word.load(Relaxed));
        let same_offsets = |a: usize, b: usize| {
            let mut arrays = self.deformation.targets.iter().flat_map(|target| [&target.normals, &target.tangents]);
            arrays.all(|offsets| offsets.get(a) == offsets.get(b))
        };
        let tangent = |id: usize| self.tangent_bits(id as u32);
        let equal = |a, b| words(a).eq(words(b)) && tangent(a).eq(tangent(b)) && same_offsets(a, b);
        // Equal vertices share a point, so only those that differ from its first vertex need a search.
        let differs = |&id: &u32| points[id as usize] != id && !equal(id as usize, points[id as usize] as usize);
        let others: Vec<_> = (0..points.len() as u32).into_par_iter().with_min_len(GRAIN).filter(differs).collect();
        let id = |other: usize| others[other] as usize;
        let hash = |other| words(id(other)).chain(tangent(id(other))).fold(0, mix);
        let firsts = first_equal(others.len(), hash, |a, b| equal(id(a), id(b)));
        others.iter().zip(firsts).for_each(|(&other, first)| points[other as usize] = others[first as usize]);
        indices.par_iter_mut().with_min_len(GRAIN).for_each(|index| *index = points[*index as usize]);
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.stride
    }

    #[inline]
    fn record(&self, id: u32) -> &[AtomicU32] {
        &self.words[id as usize * self.stride..][..self.stride]
    }

    #[inline]
    pub fn get(&self, id: u32) -> Vertex {
        let words = &self.record(id)[..FIXED_WORDS];
        let [x, y, z, point, surface] = std::array::from_fn(|word| words[word].load(Relaxed));
        Vertex { position: IVec3::new(x as i32, y as i32, z as i32), point, surface: Surface(surface) }
    }

    #[inline]
    pub fn set(&self, id: u32, Vertex { position, point, surface }: Vertex) {
        let values = [position.x as u32, position.y as u32, position.z as u32, point, surface.0];
        self.record(id).iter().zip(values).for_each(|(word, value)| word.store(value, Relaxed));
    }

    /// Channels that the mesh lacks are zero.
    #[inline]
    pub fn value(&self, id: u32, field: Field) -> Vec4 {
        let words = &self.record(id)[field.offset..][..field.channels];
        Vec4::from_array(std::array::from_fn(|lane| {
            words.get(lane).map_or(0.0, |word| f32::from_bits(word.load(Relaxed)))
        }))
    }

    #[inline]
    pub fn set_value(&self, id: u32, field: Field, value: Vec4) {
        let words = &self.record(id)[field.offset..][..field.channels];
        words.iter().zip(value.to_array()).for_each(|(word, value)| word.store(value.to_bits(), Relaxed));
    }
}
