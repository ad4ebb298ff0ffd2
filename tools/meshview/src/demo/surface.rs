//! Meshes from functions of two coordinates.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};
use meshlet_format::source::SourceMesh;

/// How a grid's last row meets its first. Its columns always join up.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    Open,
    Joined,
}

/// A smooth tube of quads. `point` takes coordinates from 0 to 1, round the tube and along it, and gives a position
/// and a colour. Seen from outside, the first runs rightwards when the second runs upwards.
pub fn tube([columns, rows]: [u32; 2], ends: Rows, point: impl Fn(Vec2) -> (Vec3, Vec3)) -> SourceMesh {
    let rings = rows + u32::from(ends == Rows::Open);
    let grid = |rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| UVec2::new(column, row)));
    let (positions, colors): (Vec<_>, Vec<_>) =
        grid(rings).map(|at| point(at.as_vec2() / UVec2::new(columns, rows).as_vec2())).unzip();
    let triangles = grid(rows).flat_map(|at| {
        let corner = |(right, up)| (at.y + up) % rings * columns + (at.x + right) % columns;
        [[(0, 0), (1, 0), (1, 1)].map(corner), [(0, 0), (1, 1), (0, 1)].map(corner)]
    });
    let triangles: Vec<_> = triangles.collect();

    let mut normals = vec![Vec3::ZERO; positions.len()];
    for triangle in &triangles {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        triangle.iter().for_each(|index| normals[*index as usize] += (b - a).cross(c - a));
    }
    SourceMesh {
        indices: triangles.into_flattened(),
        positions: positions.into_iter().map(Into::into).collect(),
        normals: normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y).into()).collect(),
        colors: colors.into_iter().map(rgba).collect(),
        ..SourceMesh::default()
    }
}

/// Flat triangles, each of one colour.
pub fn facets(triangles: impl IntoIterator<Item = ([Vec3; 3], Vec3)>) -> SourceMesh {
    let corners = triangles.into_iter().flat_map(|(corners, color)| corners.map(|at| (at.to_array(), rgba(color))));
    let (positions, colors): (Vec<_>, _) = corners.unzip();
    SourceMesh { indices: (0..positions.len() as u32).collect(), positions, colors, ..SourceMesh::default() }
}

/// The facets of an outline of radii and heights that is turned about Y. It runs upwards on an outer wall.
pub fn turned(sides: u32, outline: &[[f32; 2]], color: impl Fn(usize, u32) -> Vec3) -> SourceMesh {
    let quads = outline.windows(2).enumerate().flat_map(|edge| (0..sides).map(move |side| (edge, side)));
    facets(quads.flat_map(|((index, edge), side)| {
        let corner =
            |(right, up): (u32, usize)| polar(((side + right) % sides) as f32 / sides as f32, edge[up][0], edge[up][1]);
        [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]].map(|triangle| (triangle.map(corner), color(index, side)))
    }))
}

/// The point that is so many turns about Y from +Z, counter-clockwise from above.
pub fn polar(turns: f32, radius: f32, height: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    Vec3::new(radius * sin, height, radius * cos)
}

fn rgba(color: Vec3) -> [f32; 4] {
    color.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0).into()
}
