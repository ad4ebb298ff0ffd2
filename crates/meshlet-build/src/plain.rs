//! Plain slices in, plain arrays out.

use meshlet_format::material::RasterClass;
use meshlet_format::source::{Part, SourceMesh};
use meshlet_format::{EncodedMesh, Meshlets, encode_group};

use crate::{Error, Options, build_mesh};

/// Builds every level of detail of an indexed triangle list, as arrays in the units of `positions`.
///
/// ```
/// let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 3.0, 0.0], [0.0, 3.0, 0.0]];
/// let built = meshlet_build::build_meshlets(&positions, &[0, 1, 2, 0, 2, 3], &Default::default())?;
///
/// // The cut for an error of 0.01 everywhere. A renderer projects both errors to pixels first.
/// let cut: Vec<_> = built.meshlets.iter().filter(|it| it.error <= 0.01 && it.parent_error > 0.01).collect();
/// assert_eq!(built.triangles[cut[0].triangles.clone()].len(), 2);
/// assert!(built.positions[cut[0].vertices.clone()].contains(&[4.0, 3.0, 0.0]));
/// # Ok::<(), meshlet_build::Error>(())
/// ```
///
/// # Errors
///
/// If the options are out of range, a position is not finite, or the indices are not whole triangles of these vertices.
pub fn build_meshlets(positions: &[[f32; 3]], indices: &[u32], options: &Options) -> Result<Meshlets, Error> {
    let source = SourceMesh {
        positions: positions.to_vec(),
        indices: indices.to_vec(),
        parts: vec![Part { triangle_count: indices.len() / 3, material: 0, flat: true }],
        ..SourceMesh::default()
    };
    // The codec orders each cluster for locality, and makes the arrays the same as those of a file.
    let built = build_mesh(source, &[RasterClass::default()], options, encode_group, |_| {})?;
    Ok(EncodedMesh::from(built).meshlets().expect("groups that were just encoded in memory decode"))
}
