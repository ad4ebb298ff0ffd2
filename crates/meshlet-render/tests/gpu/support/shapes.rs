//! Source meshes. All but the soups span about -1 to 1.

use meshlet_format::source::{Part, SourceMesh};
use meshlet_render::glam::{Vec2, Vec3, vec2, vec3};

/// Flat-shaded triangles that share no vertex.
pub fn soup(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> SourceMesh {
    let positions: Vec<_> = triangles.into_iter().flatten().map(Into::into).collect();
    flat_mesh((0..positions.len() as u32).collect(), positions)
}

/// A flat-shaded sheet of quads, shaped by a function of the square from -1 to 1.
pub fn sheet(quads: u32, shape: impl Fn(Vec2) -> Vec3) -> SourceMesh {
    let side = quads + 1;
    let coordinate = |step: u32| (2.0 * step as f32 - quads as f32) / quads as f32;
    let position = |index| shape(vec2(coordinate(index % side), coordinate(index / side))).into();
    let corners = |quad| [0, 1, side + 1, 0, side + 1, side].map(|offset| quad / quads * side + quad % quads + offset);
    flat_mesh((0..quads * quads).flat_map(corners).collect(), (0..side * side).map(position).collect())
}

/// Faces +Z.
pub fn plane(quads: u32) -> SourceMesh {
    sheet(quads, |at| at.extend(0.0))
}

/// Faces +Z, and shows a texture once and upright.
pub fn quad() -> SourceMesh {
    let uvs = vec![[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]];
    SourceMesh { uvs: [uvs, Vec::new()], uv_texels: [1024.0; 2], ..plane(1) }
}

/// An open, wavy sheet that mostly faces +Z.
pub fn hills(quads: u32) -> SourceMesh {
    sheet(quads, |at| at.extend(0.25 * (4.0 * at.x).sin() * (3.0 * at.y + 1.0).cos()))
}

/// Closed, with `12 * quads^2` triangles, and a radius within `bumps` of one.
pub fn rock(quads: u32, bumps: f32) -> SourceMesh {
    let face = |index: u32| {
        sheet(quads, |at| {
            let [x, y, z] = if index < 3 { [at.x, at.y, 1.0] } else { [at.y, at.x, -1.0] };
            let way = [vec3(x, y, z), vec3(z, x, y), vec3(y, z, x)][index as usize % 3].normalize();
            way * (1.0 + bumps * (7.0 * way.x + 1.0).sin() * (9.0 * way.y).cos() * (8.0 * way.z + 2.0).sin())
        })
    };
    let joined = join((0..6).map(face));
    flat_mesh(joined.indices, joined.positions)
}

/// A sphere with smooth normals.
pub fn ball(quads: u32) -> SourceMesh {
    smooth(rock(quads, 0.0), Vec3::normalize)
}

/// Gives a mesh normals, as a function of position.
pub fn smooth(mut mesh: SourceMesh, normal: impl Fn(Vec3) -> Vec3) -> SourceMesh {
    mesh.normals = mesh.positions.iter().map(|position| normal((*position).into()).into()).collect();
    mesh.parts.iter_mut().for_each(|part| part.flat = false);
    mesh
}

/// The positions and parts of several meshes, as one.
pub fn join(meshes: impl IntoIterator<Item = SourceMesh>) -> SourceMesh {
    let mut joined = SourceMesh::default();
    for mesh in meshes {
        joined.indices.extend(mesh.indices.iter().map(|index| index + joined.positions.len() as u32));
        joined.positions.extend(mesh.positions);
        joined.parts.extend(mesh.parts);
    }
    joined
}

fn flat_mesh(indices: Vec<u32>, positions: Vec<[f32; 3]>) -> SourceMesh {
    let parts = vec![Part { triangle_count: indices.len() / 3, material: 0, flat: true }];
    SourceMesh { indices, positions, parts, ..SourceMesh::default() }
}
