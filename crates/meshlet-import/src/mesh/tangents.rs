//! Completes the tangents of a normal-mapped primitive with MikkTSpace.

use glam::{Vec2, Vec3, Vec4};
use meshlet_format::material::TextureUse;
use meshlet_format::source::SourceMesh;
use meshopt::TangentOptions;

use crate::data::Budget;
use crate::error::{Result, ensure};

/// Marks a tangent that has no direction.
const MISSING: [f32; 4] = [0.0; 4];
/// Ends a chain of copies of a vertex.
const END: u32 = u32::MAX;

/// Normalizes a piece of an accessor, leaving [`MISSING`] where that cannot be done.
pub fn normalize(tangents: &mut [[f32; 4]]) -> Result<()> {
    for tangent in tangents {
        *tangent = normalized(*tangent).unwrap_or(MISSING);
    }
    Ok(())
}

fn normalized(tangent: [f32; 4]) -> Option<[f32; 4]> {
    let sign = if tangent[3] < 0.0 { -1.0 } else { 1.0 };
    Some(Vec4::from_array(tangent).truncate().try_normalize()?.extend(sign).into())
}

/// Gives a tangent to each vertex that lacks one. A vertex whose corners disagree, as on a mirror seam, is split.
pub fn complete(mesh: &mut SourceMesh, normal_map: &TextureUse, budget: &Budget) -> Result<()> {
    if !mesh.tangents.is_empty() && !mesh.tangents.contains(&MISSING) {
        return Ok(());
    }
    ensure!(mesh.indices.len() < END as usize, "it has too many triangles to make tangents for");
    budget.spend::<[f32; 4]>(mesh.positions.len())?;
    // glTF's V runs down the image, while a normal map's Y and MikkTSpace's V run up.
    let upright = |&uv: &[f32; 2]| (normal_map.transform.matrix2 * Vec2::from(uv) * Vec2::new(1.0, -1.0)).into();
    let uvs: Vec<[f32; 2]> = mesh.uvs[normal_map.uv_set as usize].iter().map(upright).collect();
    let options = TangentOptions::Compatible | TangentOptions::ZeroFallback;
    let corners = meshopt::generate_tangents(Some(&mesh.indices), &mesh.positions, &mesh.normals, &uvs, options);

    mesh.tangents.resize(mesh.positions.len(), MISSING);
    let given: Vec<bool> = mesh.tangents.iter().map(|&tangent| tangent != MISSING).collect();
    let (mut next_copy, mut copied) = (vec![END; given.len()], Vec::new());
    for (index, corner) in mesh.indices.iter_mut().zip(corners) {
        let original = *index as usize;
        let Some(tangent) = normalized(corner).filter(|_| !given[original]) else { continue };
        if mesh.tangents[original] == MISSING {
            mesh.tangents[original] = tangent;
        }
        // The newest copy comes first in the chain, and only a few are tried, so that a large fan takes linear time.
        let copies = std::iter::successors(Some(*index), |&copy| Some(next_copy[copy as usize]).filter(|&n| n != END));
        *index = copies.take(16).find(|&copy| mesh.tangents[copy as usize] == tangent).unwrap_or_else(|| {
            let copy = mesh.tangents.len() as u32;
            mesh.tangents.push(tangent);
            let older = std::mem::replace(&mut next_copy[original], copy);
            next_copy.push(older);
            copied.push(original);
            copy
        });
    }
    for (tangent, &normal) in mesh.tangents.iter_mut().zip(&mesh.normals).filter(|(tangent, _)| **tangent == MISSING) {
        *tangent = Vec3::from(normal).any_orthonormal_vector().normalize().extend(1.0).into();
    }
    append_copies(mesh, &copied, budget)
}

/// Appends copies of vertices to every array but the tangents.
fn append_copies(mesh: &mut SourceMesh, vertices: &[usize], budget: &Budget) -> Result<()> {
    fn append<T: Copy>(values: &mut Vec<T>, vertices: &[usize], budget: &Budget) -> Result<()> {
        if !values.is_empty() {
            budget.spend::<T>(vertices.len())?;
            values.reserve_exact(vertices.len());
            vertices.iter().for_each(|&vertex| values.push(values[vertex]));
        }
        Ok(())
    }
    append(&mut mesh.positions, vertices, budget)?;
    append(&mut mesh.normals, vertices, budget)?;
    append(&mut mesh.colors, vertices, budget)?;
    for uvs in &mut mesh.uvs {
        append(uvs, vertices, budget)?;
    }
    for set in &mut mesh.influences {
        append(&mut set.joints, vertices, budget)?;
        append(&mut set.weights, vertices, budget)?;
    }
    for target in &mut mesh.targets {
        for deltas in [&mut target.positions, &mut target.normals, &mut target.tangents] {
            append(deltas, vertices, budget)?;
        }
    }
    Ok(())
}
