//! Triangle meshes, and surfaces sampled on a grid.

use std::collections::BTreeSet;

use glam::{Quat, UVec2, Vec2, Vec3};

/// An indexed mesh of one material, which glTF calls a primitive. Front faces wind counter-clockwise.
#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Empty if it takes no textures.
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
    /// An index into its scene's materials.
    pub material: usize,
}

impl Mesh {
    /// A mesh with smooth normals and without texture coordinates.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            for &vertex in triangle {
                normals[vertex as usize] += (b - a).cross(c - a);
            }
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        Self { positions, normals, uvs: Vec::new(), triangles, material: 0 }
    }

    /// The same with another material.
    pub fn made_of(self, material: usize) -> Self {
        Self { material, ..self }
    }

    /// Adds another's triangles, turned and then moved. The two share no vertex, so an edge between them is hard.
    pub fn append(&mut self, other: &Mesh, rotation: Quat, translation: Vec3) {
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions.iter().map(|&point| rotation * point + translation));
        self.normals.extend(other.normals.iter().map(|&normal| rotation * normal));
        self.uvs.extend(&other.uvs);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
    }

    /// Some of its triangles, with only the vertices that they use and without texture coordinates.
    pub fn part(&self, triangles: &[[u32; 3]]) -> Self {
        let used = Vec::from_iter(BTreeSet::from_iter(triangles.as_flattened().iter().copied()));
        let pick = |values: &[Vec3]| used.iter().map(|&vertex| values[vertex as usize]).collect();
        let renumber = |vertex: u32| used.partition_point(|&other| other < vertex) as u32;
        let triangles = triangles.iter().map(|triangle| triangle.map(renumber)).collect();
        Self { positions: pick(&self.positions), normals: pick(&self.normals), triangles, ..Self::default() }
    }

    /// The lowest and highest corners of its box.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let widen = |(low, high): (Vec3, Vec3), &point: &Vec3| (low.min(point), high.max(point));
        self.positions.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), widen)
    }

    /// Moved and scaled to stand on the origin, one unit tall.
    pub fn standing(mut self) -> Self {
        let (low, high) = self.bounds();
        let foot = low.midpoint(high).with_y(low.y);
        self.positions.iter_mut().for_each(|point| *point = (*point - foot) / (high.y - low.y));
        self
    }
}

/// Which edges of a grid meet.
#[derive(Clone, Copy)]
pub enum Closure {
    /// None.
    Sheet,
    /// Left meets right.
    Tube,
    /// Left meets right, and the first and last rows are each a single point.
    Sphere,
    /// Left meets right, and top meets bottom.
    Torus,
}

/// How to sample a surface.
pub struct Grid {
    pub closure: Closure,
    /// Columns and rows of quads.
    pub cells: UVec2,
    /// How often a texture repeats across it, if it takes one.
    pub repeats: Option<Vec2>,
}

impl Grid {
    /// Samples a function of the unit square. The front is the side from which u turns counter-clockwise into v.
    pub fn sample(&self, surface: impl Fn(Vec2) -> Vec3) -> Mesh {
        let vertices = 0..(self.cells + 1).element_product();
        let positions = vertices.clone().map(|vertex| surface(self.fraction(self.welded(vertex)))).collect();
        let weld = |triangle: [u32; 3]| triangle.map(|vertex| self.welded(vertex));
        let mut mesh = Mesh::new(positions, self.triangles().map(weld).collect());
        if let Some(repeats) = self.repeats {
            // Where edges meet, each side keeps its own vertices for its own coordinates, and they share a normal.
            mesh.normals = vertices.clone().map(|vertex| mesh.normals[self.welded(vertex) as usize]).collect();
            mesh.uvs = vertices.map(|vertex| self.fraction(vertex) * repeats).collect();
            mesh.triangles = self.triangles().collect();
        }
        mesh
    }

    /// Two for each cell, less those that a pole leaves without area.
    fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let stride = self.cells.x + 1;
        let corners = (0..self.cells.y).flat_map(move |row| row * stride..(row + 1) * stride - 1);
        let all = corners.flat_map(move |at| [[at, at + 1, at + stride + 1], [at, at + stride + 1, at + stride]]);
        all.filter(|triangle| {
            let [a, b, c] = triangle.map(|vertex| self.welded(vertex));
            a != b && b != c && c != a
        })
    }

    fn place(&self, vertex: u32) -> UVec2 {
        UVec2::new(vertex % (self.cells.x + 1), vertex / (self.cells.x + 1))
    }

    fn fraction(&self, vertex: u32) -> Vec2 {
        self.place(vertex).as_vec2() / self.cells.as_vec2()
    }

    /// The first vertex that lies at the same point as this one.
    fn welded(&self, vertex: u32) -> u32 {
        let place = self.place(vertex);
        let first = match self.closure {
            Closure::Sheet => place,
            Closure::Sphere if place.y.is_multiple_of(self.cells.y) => place.with_x(0),
            Closure::Sphere | Closure::Tube => place.with_x(place.x % self.cells.x),
            Closure::Torus => place % self.cells,
        };
        first.y * (self.cells.x + 1) + first.x
    }
}
