//! The one foreign call. The `meshopt` crate's own wrapper also reorders each cluster, which the file's codec undoes.
#![allow(unsafe_code)]

use glam::Vec3;
use meshopt::ffi;

use crate::Options;

/// How much clusters favour a narrow cone over a small sphere.
const CONE_WEIGHT: f32 = 0.25;

/// Grows clusters with meshoptimizer. `visit` gets each one's vertices, and corners that index those.
///
/// # Panics
///
/// If the options are out of range, or the indices are not whole triangles of these positions.
pub(crate) fn grow_clusters(
    indices: &[u32],
    positions: &[Vec3],
    options: &Options,
    mut visit: impl FnMut(&[u32], &[u8]),
) {
    assert!(options.validate().is_ok() && indices.len().is_multiple_of(3));
    assert!(indices.iter().all(|&index| (index as usize) < positions.len()));
    let Options { max_vertices, max_triangles, .. } = *options;
    // SAFETY: this is arithmetic on limits that are within meshoptimizer's.
    let bound = unsafe { ffi::meshopt_buildMeshletsBound(indices.len(), max_vertices, max_triangles) };
    let empty = ffi::meshopt_Meshlet { vertex_offset: 0, triangle_offset: 0, vertex_count: 0, triangle_count: 0 };
    let (mut clusters, mut vertices, mut corners) =
        (vec![empty; bound], vec![0; indices.len()], vec![0; indices.len()]);
    // SAFETY: the outputs have the worst-case sizes that meshoptimizer documents: `bound` clusters, and a vertex and a
    // corner for each index. Each index names a position, and a `Vec3` is three floats.
    let count = unsafe {
        ffi::meshopt_buildMeshlets(
            clusters.as_mut_ptr(),
            vertices.as_mut_ptr(),
            corners.as_mut_ptr(),
            indices.as_ptr(),
            indices.len(),
            positions.as_ptr().cast(),
            positions.len(),
            size_of::<Vec3>(),
            max_vertices,
            max_triangles,
            CONE_WEIGHT,
        )
    };
    for cluster in &clusters[..count] {
        visit(
            &vertices[cluster.vertex_offset as usize..][..cluster.vertex_count as usize],
            &corners[cluster.triangle_offset as usize..][..3 * cluster.triangle_count as usize],
        );
    }
}
