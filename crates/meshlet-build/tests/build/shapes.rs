//! Source meshes.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use meshlet_format::source::{Part, SourceMesh};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub fn rng(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

/// A point in the cube from -1 to 1.
pub fn random_vector(rng: &mut SmallRng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.random_range(-1.0..1.0)))
}

/// One flat part.
pub fn plain(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> SourceMesh {
    let parts = vec![Part { triangle_count: indices.len() / 3, material: 0, flat: true }];
    SourceMesh { positions, indices, parts, ..SourceMesh::default() }
}

/// A smooth sheet of quads, with texture coordinates from 0 to 1 that `place` maps to positions.
pub fn sheet(columns: u32, rows: u32, place: impl Fn(Vec2) -> Vec3) -> SourceMesh {
    let uv = |x: u32, y: u32| Vec2::new(x as f32 / columns as f32, y as f32 / rows as f32);
    let uvs: Vec<_> = (0..=rows).flat_map(|y| (0..=columns).map(move |x| uv(x, y))).collect();
    let corners = (0..rows).flat_map(|y| (0..columns).map(move |x| y * (columns + 1) + x));
    let indices = corners.flat_map(|at| [0, 1, columns + 1, 1, columns + 2, columns + 1].map(|offset| at + offset));
    let normal = |&uv: &Vec2| {
        let [u, v] = [Vec2::X, Vec2::Y].map(|axis| (place(uv + axis * 1e-3) - place(uv - axis * 1e-3)).normalize());
        u.cross(v).normalize().to_array()
    };
    let mut mesh = plain(uvs.iter().map(|&uv| place(uv).to_array()).collect(), indices.collect());
    mesh.parts[0].flat = false;
    mesh.normals = uvs.iter().map(normal).collect();
    mesh.uvs[0] = uvs.iter().map(Vec2::to_array).collect();
    mesh.uv_texels[0] = 1024.0;
    mesh
}

/// A closed, bumpy ring of `4 * side * side` triangles, with two seams in its texture coordinates.
pub fn torus(side: u32, bumps: f32) -> SourceMesh {
    sheet(2 * side, side, |uv| {
        let angles = uv.fract_gl() * TAU;
        let radius = 0.4 + bumps * (7.0 * angles.x).sin() * (3.0 * angles.y).cos();
        Quat::from_rotation_z(angles.x) * Vec3::new(1.0 + radius * angles.y.cos(), 0.0, radius * angles.y.sin())
    })
}

/// Every triangle gets its own vertices, with its plane's normal if `faceted`.
pub fn unwelded(mesh: &SourceMesh, faceted: bool) -> SourceMesh {
    fn each<T: Copy>(mesh: &SourceMesh, values: &[T]) -> Vec<T> {
        mesh.indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
    }
    let positions = each(mesh, &mesh.positions);
    let plane = |corners: &[[f32; 3]; 3]| [area_vector(corners.map(Vec3::from)).normalize().to_array(); 3];
    let facets = positions.as_chunks().0.iter().flat_map(plane).collect();
    SourceMesh {
        indices: (0..mesh.indices.len() as u32).collect(),
        normals: if faceted { facets } else { each(mesh, &mesh.normals) },
        uvs: mesh.uvs.each_ref().map(|uvs| each(mesh, uvs)),
        positions,
        ..mesh.clone()
    }
}

/// The same surface in this many bands, each with its own material.
pub fn banded(mesh: &SourceMesh, materials: u32) -> SourceMesh {
    let triangle_count = mesh.indices.len() / 3 / materials as usize;
    let parts = (0..materials).map(|material| Part { triangle_count, material, flat: material % 3 == 2 }).collect();
    SourceMesh { parts, ..unwelded(mesh, false) }
}

pub fn tetrahedron() -> SourceMesh {
    let positions = vec![[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    plain(positions, vec![0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2])
}

/// Copies of a mesh's positions, scaled, turned at random and spread through the cube from -1 to 1.
pub fn scattered(mesh: &SourceMesh, count: u32, scale: f32, seed: u64) -> SourceMesh {
    let (mut rng, mut positions, mut indices) = (rng(seed), Vec::new(), Vec::new());
    for _ in 0..count {
        let (turn, place) = (Quat::from_scaled_axis(random_vector(&mut rng) * 3.0), random_vector(&mut rng));
        indices.extend(mesh.indices.iter().map(|index| index + positions.len() as u32));
        positions.extend(mesh.positions.iter().map(|&point| (turn * Vec3::from(point) * scale + place).to_array()));
    }
    plain(positions, indices)
}

/// The positions of both, in one part.
pub fn joined(a: &SourceMesh, b: &SourceMesh) -> SourceMesh {
    let shifted = b.indices.iter().map(|index| index + a.positions.len() as u32);
    plain([&a.positions[..], &b.positions].concat(), a.indices.iter().copied().chain(shifted).collect())
}

/// A triangle's normal, with its area as the length.
pub fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}
