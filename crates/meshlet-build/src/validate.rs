//! The checks that every later step relies on.

use meshlet_format::cluster::{MAX_TRIANGLES, MAX_VERTICES};
use meshlet_format::source::SourceMesh;
use rayon::prelude::*;

use crate::Options;

/// A material range has 23 bits for its material.
const MAX_MATERIALS: usize = 1 << 23;
/// The fewest items worth handing to another thread in a loop that does little with each.
pub(crate) const GRAIN: usize = 1 << 14;

/// Why a mesh could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Options::max_vertices`] is out of range.
    #[error("a cluster's vertex limit must be from 3 to {MAX_VERTICES}, not {0}")]
    VertexLimit(usize),
    /// [`Options::max_triangles`] is out of range.
    #[error("a cluster's triangle limit must be from 1 to {MAX_TRIANGLES}, not {0}")]
    TriangleLimit(usize),
    /// Vertices or triangles cannot be counted in 32 bits.
    #[error("the mesh has more than {} vertices or triangles", u32::MAX - 1)]
    TooLarge,
    /// The parts do not cover the indices exactly.
    #[error("the mesh's parts do not add up to its {0} indices")]
    PartsMismatch(usize),
    /// A part names a material without a raster class.
    #[error("material {0} does not exist")]
    Material(u32),
    /// An index is past the last vertex.
    #[error("index {index} is out of range for {vertices} vertices")]
    Index {
        /// The largest index.
        index: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// Parts that differ in material or flatness use the same vertex.
    #[error("two different parts share a vertex")]
    SharedVertex,
    /// An attribute is neither empty nor as long as the positions.
    #[error("the mesh has {count} {attribute} for {vertices} vertices")]
    AttributeCount {
        /// Its name.
        attribute: &'static str,
        /// Its length.
        count: usize,
        /// The number of vertices.
        vertices: usize,
    },
    /// The named attribute holds an infinity or a NaN.
    #[error("the mesh's {0} are not all finite")]
    NotFinite(&'static str),
    /// There are more than two sets of joints.
    #[error("the mesh has {0} sets of joints, and at most 2 are supported")]
    InfluenceSets(usize),
    /// [`Options::grid_exponent`] is out of range for the mesh.
    #[error("a grid step of 2^{0} does not suit the mesh, which may span at most 2^29 steps")]
    Grid(i32),
    /// No grid that spans the mesh is fine enough to keep most of its triangles.
    #[error(
        "the mesh spans over a hundred million times its median edge, so most of its triangles would be lost; \
         remove any stray vertices, or split it"
    )]
    Range,
    /// A piece given to [`build_large`](crate::build_large) has joints or morph targets.
    #[error("a mesh with joints or morph targets cannot be built in pieces")]
    Deforms,
}

impl Options {
    /// Checks the cluster limits, as [`build_mesh`](crate::build_mesh) does.
    ///
    /// # Errors
    ///
    /// If one is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        require((3..=MAX_VERTICES).contains(&self.max_vertices), Error::VertexLimit(self.max_vertices))?;
        require((1..=MAX_TRIANGLES).contains(&self.max_triangles), Error::TriangleLimit(self.max_triangles))
    }
}

/// Checks counts, indices and values.
pub(crate) fn source(source: &SourceMesh, materials: usize) -> Result<(), Error> {
    let vertices = source.positions.len();
    require(vertices.max(source.indices.len() / 3) < u32::MAX as usize, Error::TooLarge)?;
    let covered: u128 = source.parts.iter().map(|part| part.triangle_count as u128 * 3).sum();
    require(covered == source.indices.len() as u128, Error::PartsMismatch(source.indices.len()))?;
    for part in &source.parts {
        require((part.material as usize) < materials.min(MAX_MATERIALS), Error::Material(part.material))?;
    }
    let largest = source.indices.par_chunks(GRAIN).map(|chunk| chunk.iter().fold(0, |a, &b| b.max(a))).max();
    if let Some(index) = largest {
        require((index as usize) < vertices, Error::Index { index, vertices })?;
    }

    attribute("positions", &source.positions, vertices)?;
    attribute("normals", &source.normals, vertices)?;
    attribute("tangents", &source.tangents, vertices)?;
    attribute("colours", &source.colors, vertices)?;
    for uvs in &source.uvs {
        attribute("texture coordinates", uvs, vertices)?;
    }
    require(source.influences.len() <= 2, Error::InfluenceSets(source.influences.len()))?;
    for set in &source.influences {
        for (attribute, count) in [("joints", set.joints.len()), ("weights", set.weights.len())] {
            require(count == vertices, Error::AttributeCount { attribute, count, vertices })?;
        }
        attribute("weights", &set.weights, vertices)?;
    }
    for target in &source.targets {
        for offsets in [&target.positions, &target.normals, &target.tangents] {
            attribute("morph offsets", offsets, vertices)?;
        }
    }
    Ok(())
}

fn attribute<const N: usize>(attribute: &'static str, values: &[[f32; N]], vertices: usize) -> Result<(), Error> {
    let count = values.len();
    require(count == 0 || count == vertices, Error::AttributeCount { attribute, count, vertices })?;
    let finite = |chunk: &[f32]| chunk.iter().fold(true, |all, value| all & value.is_finite());
    require(values.as_flattened().par_chunks(GRAIN).all(finite), Error::NotFinite(attribute))
}

pub(crate) fn require(holds: bool, error: Error) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(error) }
}
