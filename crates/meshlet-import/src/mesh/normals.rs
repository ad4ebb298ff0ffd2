//! Makes every normal unit length, whatever the exporter wrote.

use glam::{DVec3, Vec3};
use meshlet_format::source::SourceMesh;
use rayon::prelude::*;

use crate::error::Result;
use crate::warnings::Warnings;

/// Marks a normal that has no direction.
const MISSING: [f32; 3] = [0.0; 3];

/// Normalizes a piece of an accessor, leaving [`MISSING`] where that cannot be done.
pub fn normalize(normals: &mut [[f32; 3]]) -> Result<()> {
    for normal in normals {
        let vector = Vec3::from(*normal);
        let error = (vector.length_squared() - 1.0).abs();
        if error > 1e-6 || error.is_nan() {
            *normal = vector.normalize_or_zero().into();
        }
    }
    Ok(())
}

/// Gives a vertex without a normal that of its triangles. If no vertex has one, the mesh becomes flat.
pub fn mend(mesh: &mut SourceMesh, warnings: &Warnings) {
    let count = |normals: &[[f32; 3]]| normals.iter().filter(|&&normal| normal == MISSING).count();
    let missing: usize = mesh.normals.par_chunks(1 << 16).map(count).sum();
    if missing == 0 {
        return;
    }
    warnings.add("normals that are zero or not finite were taken from their triangles");
    if missing == mesh.normals.len() {
        mesh.normals = Vec::new();
        return;
    }
    let mut sums = vec![DVec3::ZERO; mesh.normals.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| Vec3::from(mesh.positions[index as usize]).as_dvec3());
        for &index in triangle {
            sums[index as usize] += (b - a).cross(c - a);
        }
    }
    for (normal, sum) in mesh.normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == MISSING) {
        *normal = sum.normalize_or(DVec3::Z).as_vec3().into();
    }
}
