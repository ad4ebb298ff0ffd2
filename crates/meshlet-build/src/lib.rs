//! Turns triangle meshes into clusters and continuous levels of detail. `docs/preprocessing.md` has the method.
//!
//! [`build_meshlets`] takes positions and indices and gives plain arrays. [`build_large`] builds a mesh that does not
//! fit in memory. [`build_mesh`] takes every attribute, and hands over each group as it is finished:
//!
//! ```
//! use meshlet_build::{Options, build_mesh};
//! use meshlet_format::material::RasterClass;
//! use meshlet_format::source::{Part, SourceMesh};
//!
//! let quad = SourceMesh {
//!     positions: vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]],
//!     indices: vec![0, 1, 2, 0, 2, 3],
//!     parts: vec![Part { triangle_count: 2, material: 0, flat: true }],
//!     ..SourceMesh::default()
//! };
//! let built = build_mesh(quad, &[RasterClass::default()], &Options::default(), <[_]>::to_vec, |_| {})?;
//! assert_eq!(built.packed[0][0].triangles.len(), 2);
//! # Ok::<(), meshlet_build::Error>(())
//! ```

mod bounds;
mod clusterize;
mod deformation;
mod encode;
mod first_level;
mod grid;
mod grow;
mod hierarchy;
mod id_map;
mod kd;
mod large;
mod locks;
mod memory;
mod partition;
mod patch;
mod plain;
mod simplify;
mod validate;
mod vertices;
mod weld;

use meshlet_format::cluster::{Cluster, MAX_TRIANGLES, MAX_VERTICES};
use meshlet_format::geometry::{Group, Mesh};
use meshlet_format::material::RasterClass;
use meshlet_format::source::SourceMesh;
use meshlet_format::{EncodedGroup, EncodedMesh};

pub use large::{LargeError, Workspace, build_large};
pub use memory::{memory_for, table_bytes};
pub use meshlet_format::{Meshlet, Meshlets};
pub use plain::build_meshlets;
pub use validate::Error;

/// How a mesh is built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The most vertices in a cluster, from 3 to [`MAX_VERTICES`].
    pub max_vertices: usize,
    /// The most triangles in a cluster, from 1 to [`MAX_TRIANGLES`].
    pub max_triangles: usize,
    /// Whether to build coarser levels. Without them every group is a root.
    pub lod: bool,
    /// Keeps every vertex of the mesh's open borders on every level, so that it meets its neighbours there.
    pub lock_borders: bool,
    /// Rounds positions to multiples of two to this power, in place of a step that suits the mesh.
    pub grid_exponent: Option<i32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_vertices: MAX_VERTICES,
            max_triangles: MAX_TRIANGLES,
            lod: true,
            lock_borders: false,
            grid_exponent: None,
        }
    }
}

/// A mesh with its hierarchy.
#[derive(Clone, Debug, PartialEq)]
pub struct BuiltMesh<T> {
    /// Its `groups` count from zero.
    pub mesh: Mesh,
    /// Finest level first, neighbours close together, roots last. `page` and `offset` are zero.
    pub groups: Vec<Group>,
    /// What `pack` made of each group's clusters.
    pub packed: Vec<T>,
}

impl From<BuiltMesh<EncodedGroup>> for EncodedMesh {
    fn from(BuiltMesh { mesh, groups, packed }: BuiltMesh<EncodedGroup>) -> Self {
        Self { mesh, groups, encoded: packed }
    }
}

/// Builds a mesh's clusters and levels of detail on the current rayon pool. The result is the same on any pool.
///
/// `classes` is indexed by material. `pack` is called once for each group, in parallel, with its finished clusters.
/// `progress` is called with increments that sum to the source's triangle count.
///
/// # Errors
///
/// If the options are out of range, or the source breaks a rule of [`SourceMesh`].
pub fn build_mesh<T: Send>(
    mut source: SourceMesh,
    classes: &[RasterClass],
    options: &Options,
    pack: impl Fn(&[Cluster]) -> T + Sync,
    progress: impl Fn(u64) + Sync,
) -> Result<BuiltMesh<T>, Error> {
    options.validate()?;
    validate::source(&source, classes.len())?;
    let source_triangles = source.indices.len() as u64 / 3;
    let name = std::mem::take(&mut source.name);

    let (grid, points) = grid::choose(&source, options)?;
    let (vertices, indices) = vertices::Vertices::new(source, grid, points, classes)?;
    let meshlets = first_level::clusterize(&vertices, indices, options);
    progress(source_triangles - patch::triangle_count(&meshlets) as u64);

    let center = first_level::center(&vertices, &meshlets);
    let mut built = hierarchy::Builder { vertices: &vertices, options, pack, progress, center }.build(meshlets);
    built.mesh = Mesh { name, grid, source_triangles, target_reach: vertices.deformation.target_reach(), ..built.mesh };
    Ok(built)
}
