//! Pieces of a mesh while it is being built.

use glam::IVec3;
use meshlet_format::geometry::Sphere;

use crate::id_map::IdMap;
use crate::vertices::{Vertex, Vertices};

/// A cluster that refers to the shared [`Vertices`].
pub(crate) struct Meshlet {
    /// The id and the point of each vertex.
    pub vertices: Box<[[u32; 2]]>,
    /// Sorted by surface.
    pub triangles: Box<[[u8; 3]]>,
    /// The middle of its box.
    pub center: IVec3,
    /// What it was simplified from.
    pub finer: Option<Finer>,
}

/// What a cluster inherits from the group it was simplified from.
#[derive(Clone, Copy)]
pub(crate) struct Finer {
    pub group: u32,
    pub error: f32,
    pub lod_bounds: Sphere,
}

pub(crate) fn triangle_count(meshlets: &[Meshlet]) -> usize {
    meshlets.iter().map(|meshlet| meshlet.triangles.len()).sum()
}

/// Some triangles with their own copy of their vertices.
pub(crate) struct Patch {
    pub ids: Vec<u32>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    /// Takes triangles of vertex ids, and drops those with two corners on one point.
    pub fn from_triangles(pool: &Vertices, mut triangles: Vec<[u32; 3]>) -> Self {
        let (mut locals, mut ids) = (IdMap::new(pool.len().min(3 * triangles.len())), Vec::new());
        for corner in triangles.as_flattened_mut() {
            *corner = local(&mut locals, &mut ids, *corner);
        }
        let mut patch = Self::load(pool, ids, triangles);
        patch.triangles.retain(|triangle| {
            let [a, b, c] = each(*triangle, |corner| patch.vertices[corner as usize].point);
            a != b && b != c && c != a
        });
        patch
    }

    pub fn from_meshlets(pool: &Vertices, meshlets: &[Meshlet]) -> Self {
        let capacity = meshlets.iter().map(|meshlet| meshlet.vertices.len()).sum();
        let (mut locals, mut ids) = (IdMap::new(2 * capacity), Vec::with_capacity(capacity));
        let mut triangles = Vec::with_capacity(triangle_count(meshlets));
        let mut table = [0; 256];
        for meshlet in meshlets {
            for (entry, &[id, _]) in table.iter_mut().zip(&meshlet.vertices) {
                *entry = local(&mut locals, &mut ids, id);
            }
            triangles
                .extend(meshlet.triangles.iter().map(|triangle| each(*triangle, |corner| table[usize::from(corner)])));
        }
        Self::load(pool, ids, triangles)
    }

    fn load(pool: &Vertices, ids: Vec<u32>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices: ids.iter().map(|&id| pool.get(id)).collect(), ids, triangles }
    }
}

/// `array::map` for a triangle's corners, which the inner loops cannot count on being inlined.
#[inline(always)]
pub(crate) fn each<T, U>([a, b, c]: [T; 3], mut apply: impl FnMut(T) -> U) -> [U; 3] {
    [apply(a), apply(b), apply(c)]
}

/// An id's place in `ids`, where it is added if it is new.
#[inline]
pub(crate) fn local(locals: &mut IdMap, ids: &mut Vec<u32>, id: u32) -> u32 {
    let index = *locals.entry(id, ids.len() as u32);
    if index as usize == ids.len() {
        ids.push(id);
    }
    index
}
