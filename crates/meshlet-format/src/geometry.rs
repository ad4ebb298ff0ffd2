//! Meshes and their groups of clusters: the tables that stay in memory while pages come and go.
//!
//! Lengths are in a mesh's grid units, measured from its origin.
//!
//! A group is a set of clusters that were simplified together. A cut of the hierarchy holds a cluster when its own
//! group's error is too large to accept and the error of its finer group, the one it was simplified from, is not.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, I64Vec3, IVec3, Vec3};
use serde::{Deserialize, Serialize};

/// The most clusters in a group.
pub const MAX_GROUP_CLUSTERS: usize = 32;
/// The most levels in a hierarchy.
pub const MAX_LEVELS: usize = 64;
/// The most morph targets in a mesh.
pub const MAX_MORPH_TARGETS: usize = 4096;
/// The most joints that a mesh names.
pub const MAX_JOINTS: usize = 1 << 16;
/// The greatest error of a group that is not a root, 2^90. A renderer can then give a root any far larger number.
pub const MAX_ERROR: f32 = (1u128 << 90) as f32;

/// A bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
}

/// The lattice that all vertices of a mesh lie on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// One step is two to this power, in the source's units.
    pub exponent: i32,
    /// The lattice point, near the mesh's centre, that stored coordinates count from.
    pub origin: I64Vec3,
}

impl Grid {
    /// The length of one step in the source's units.
    pub fn step(&self) -> f64 {
        2f64.powi(self.exponent)
    }

    /// From stored coordinates to the source mesh's.
    pub fn source_from_grid(&self) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(self.step())) * DAffine3::from_translation(self.origin.as_dvec3())
    }
}

/// A built mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// The source's name, or empty.
    pub name: String,
    /// The lattice of its vertices.
    pub grid: Grid,
    /// The lowest corner of a box round the unposed vertices of every level.
    pub min: IVec3,
    /// That box's highest corner.
    pub max: IVec3,
    /// A sphere round the same vertices.
    pub bounds: Sphere,
    /// Its groups in the file's table: finest level first, neighbours close together. Empty without triangles.
    pub groups: Range<u32>,
    /// The most vertices in one of its clusters.
    pub max_vertices: u32,
    /// The most triangles in one of its clusters.
    pub max_triangles: u32,
    /// The triangles it was built from, degenerate ones included.
    pub source_triangles: u64,
    /// Whether simplification stopped early and left a large root.
    pub stalled: bool,
    /// For each joint up to the last that it names, a sphere round the unposed vertices which that joint moves.
    /// The radius is negative for a joint that moves none.
    pub joint_bounds: Vec<Sphere>,
    /// For each morph target, the farthest that it moves a vertex.
    pub target_reach: Vec<f32>,
}

/// Clusters that were simplified together, and that are stored and selected together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Group {
    /// Contains the vertices of its clusters.
    pub bounds: Sphere,
    /// Where `error` is measured from. Contains the `lod_bounds` of its clusters' finer groups.
    pub lod_bounds: Sphere,
    /// The error of drawing what it was simplified to: above zero, and at least that of its clusters' finer groups.
    /// At most [`MAX_ERROR`], but infinite for a root, which was not simplified.
    pub error: f32,
    /// The least error of its clusters' finer groups; zero if one of its clusters holds source triangles.
    pub finest_error: f32,
    /// Above the level of each of its clusters' finer groups. The finest level is 0.
    pub level: u32,
    /// From 1 to [`MAX_GROUP_CLUSTERS`].
    pub cluster_count: u32,
    /// The triangles of its clusters.
    pub triangle_count: u32,
    /// The page that holds its clusters.
    pub page: u32,
    /// The word in the decoded page at which its cluster headers start: a multiple of four.
    pub offset: u32,
}

impl Group {
    /// Whether nothing was simplified from it, so that it belongs to the coarsest cut.
    pub fn is_root(&self) -> bool {
        self.error == f32::INFINITY
    }
}
