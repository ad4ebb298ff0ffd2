//! A scene before it is built: what an importer makes and the builder takes.

use crate::scene::Scene;
use crate::texture::Image;

/// A whole scene with plain triangle meshes.
#[derive(Clone, Debug, Default)]
pub struct SourceScene {
    /// Its objects.
    pub scene: Scene,
    /// Indexed by its nodes.
    pub meshes: Vec<SourceMesh>,
    /// Indexed by its materials.
    pub images: Vec<Image>,
}

/// Indexed triangles. Each attribute is empty or has one finite value for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceMesh {
    /// For reports.
    pub name: String,
    /// Three for each triangle, counter-clockwise from the front.
    pub indices: Vec<u32>,
    /// Consecutive runs that cover all triangles. No two share a vertex.
    pub parts: Vec<Part>,
    /// In the mesh's own space, unposed.
    pub positions: Vec<[f32; 3]>,
    /// Unit length. Flat parts ignore theirs.
    pub normals: Vec<[f32; 3]>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<[f32; 2]>; 2],
    /// The most texels that one unit of each set spans, which decides how finely it is stored.
    pub uv_texels: [f32; 2],
    /// Unit length, with the bitangent's sign in W.
    pub tangents: Vec<[f32; 4]>,
    /// Linear RGBA.
    pub colors: Vec<[f32; 4]>,
    /// Up to two sets of four joints a vertex. A vertex's weights sum to one over all sets.
    pub influences: Vec<Influences>,
    /// Morph targets.
    pub targets: Vec<MorphTarget>,
}

/// A run of triangles with one material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// How many triangles it has.
    pub triangle_count: usize,
    /// Indexes the scene's materials.
    pub material: u32,
    /// Has no normals, and is shaded by its triangles' planes.
    pub flat: bool,
}

/// Four joints and their weights for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    /// Index the skin's joints.
    pub joints: Vec<[u16; 4]>,
    /// Never negative.
    pub weights: Vec<[f32; 4]>,
}

/// What a morph target adds to each vertex at full weight. Each array may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to positions.
    pub positions: Vec<[f32; 3]>,
    /// Added to normals.
    pub normals: Vec<[f32; 3]>,
    /// Added to tangents.
    pub tangents: Vec<[f32; 3]>,
}

/// How large a mesh is, or at most how large, before it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeshSize {
    /// Its triangles.
    pub triangles: u64,
    /// Its vertices.
    pub vertices: u64,
    /// The bytes of one vertex in a [`SourceMesh`].
    pub vertex_bytes: u64,
    /// The memory that reading it takes meanwhile, beyond the result.
    pub scratch_bytes: u64,
}

impl MeshSize {
    /// The bytes of its [`SourceMesh`].
    pub fn bytes(&self) -> u64 {
        self.triangles.saturating_mul(12).saturating_add(self.vertices.saturating_mul(self.vertex_bytes))
    }
}

/// What to read of a piece of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Indices, parts and positions are enough.
    Shape,
    /// Every attribute.
    Full,
}

/// A mesh that may be too large for memory, as pieces that can be read in any order, and more than once.
///
/// Each piece has its own copy of the vertices that it uses. Pieces may differ in which attributes they have.
pub trait Pieces: Sync {
    /// Why a piece could not be read.
    type Error: Send;

    /// An upper bound for each piece, with its exact number of triangles if that is known.
    fn sizes(&self) -> Vec<MeshSize>;

    /// Reads the piece at this index in [`Self::sizes`].
    fn read(&self, piece: usize, detail: Detail) -> Result<SourceMesh, Self::Error>;
}
