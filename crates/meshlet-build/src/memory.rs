//! How much memory the steps of a build take. The figures are upper bounds, fitted to measured peaks.

use meshlet_format::source::MeshSize;

use crate::Options;

/// About the most memory that reading a mesh of this size and building it with [`build_mesh`](crate::build_mesh) takes,
/// apart from what `pack` keeps and a few megabytes for each thread.
pub fn memory_for(size: &MeshSize, options: &Options) -> u64 {
    // Joining a mesh's primitives may hold it twice.
    let reading = size.bytes().saturating_mul(2).saturating_add(size.scratch_bytes);
    reading.max(building_bytes(size)).saturating_add(2 * table_bytes(size, options))
}

/// The memory that the records of a mesh's groups take from its build until the file is written.
pub fn table_bytes(size: &MeshSize, options: &Options) -> u64 {
    /// Of one cluster on the finest level, and the coarser ones that come with it.
    const CLUSTER_BYTES: u64 = 100;
    /// Of a mesh's own record and its smallest levels.
    const MESH_BYTES: u64 = 1000;
    let by_vertices = size.vertices.min(3 * size.triangles) / options.max_vertices.max(1) as u64;
    MESH_BYTES + CLUSTER_BYTES * by_vertices.max(size.triangles / options.max_triangles.max(1) as u64)
}

/// The peak is where the source, the builder's copy of its vertices and the tables that weld them are all held.
pub(crate) fn building_bytes(size: &MeshSize) -> u64 {
    size.vertices.saturating_mul(2 * size.vertex_bytes + 24).saturating_add(size.triangles * 28)
}

/// Reading a piece, sorting it into chunks and compressing it.
pub(crate) fn sorting_bytes(size: &MeshSize) -> u64 {
    size.bytes() + size.scratch_bytes + size.vertices * (2 * size.vertex_bytes + 28) + size.triangles * 24
}
