//! Putting a source scene together, and building its file in memory.

use std::io::Cursor;

use meshlet_format::material::Material;
use meshlet_format::scene::{Light, LightKind, Node, Transform};
use meshlet_format::source::{SourceMesh, SourceScene};
use meshlet_format::texture::Image;
use meshlet_render::glam::{DAffine3, DQuat, DVec3, Vec3};
use meshletize::BuildOptions;

#[derive(Clone, Default)]
pub struct World {
    pub source: SourceScene,
    pub options: BuildOptions,
}

pub fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

pub fn scaled(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_scale(DVec3::new(x, y, z))
}

pub fn sized(scale: f64) -> DAffine3 {
    scaled(scale, scale, scale)
}

fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}

impl World {
    /// One mesh at the origin.
    pub fn of(mesh: SourceMesh, material: Material) -> Self {
        let mut world = Self::default();
        world.add(mesh, material, DAffine3::IDENTITY);
        world
    }

    pub fn with_clusters(self, max_vertices: usize, max_triangles: usize) -> Self {
        Self { options: BuildOptions { max_vertices, max_triangles, ..self.options }, ..self }
    }

    pub fn image(&mut self, image: Image) -> u32 {
        push(&mut self.source.images, image)
    }

    /// Gives all of a mesh a new material.
    pub fn paint(&mut self, mut mesh: SourceMesh, material: Material) -> SourceMesh {
        let material = push(&mut self.source.scene.materials, material);
        mesh.parts.iter_mut().for_each(|part| part.material = material);
        mesh
    }

    pub fn painted_mesh(&mut self, mesh: SourceMesh) -> u32 {
        push(&mut self.source.meshes, mesh)
    }

    pub fn mesh(&mut self, mesh: SourceMesh, material: Material) -> u32 {
        let painted = self.paint(mesh, material);
        self.painted_mesh(painted)
    }

    pub fn node(&mut self, mesh: Option<u32>, transform: DAffine3) -> u32 {
        let transform = Transform::Matrix(Box::new(transform));
        push(&mut self.source.scene.nodes, Node { mesh, transform, ..Node::default() })
    }

    pub fn place(&mut self, mesh: u32, transform: DAffine3) -> u32 {
        self.node(Some(mesh), transform)
    }

    /// A new mesh with one instance, whose node it returns.
    pub fn add(&mut self, mesh: SourceMesh, material: Material, transform: DAffine3) -> u32 {
        let mesh = self.mesh(mesh, material);
        self.place(mesh, transform)
    }

    /// A white light without a range.
    pub fn light(&mut self, kind: LightKind, intensity: f32, position: DVec3, direction: DVec3) -> &mut Light {
        let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, direction.normalize());
        let node = self.node(None, DAffine3::from_rotation_translation(rotation, position));
        let lights = &mut self.source.scene.lights;
        lights.push(Light { name: String::new(), node, kind, color: Vec3::ONE, intensity, range: None });
        lights.last_mut().unwrap()
    }

    /// Keeps the default sun away, with a light that gives nothing.
    pub fn without_sun(mut self) -> Self {
        self.light(LightKind::Point, 0.0, DVec3::ZERO, DVec3::X);
        self
    }

    pub fn file(&self) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        meshletize::write_scene(self.source.clone(), &self.options, &mut file, |_| {}).unwrap();
        file.into_inner()
    }
}
