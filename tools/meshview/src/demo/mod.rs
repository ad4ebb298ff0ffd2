//! The scene that is shown when no other is given: a theatre of sculptures in wooded hills.

mod landscape;
mod layout;
mod pattern;
mod pieces;
mod sculptures;
mod surface;
mod theatre;

use glam::{DVec3, Vec3};
use meshlet_format::material::Material;
use meshlet_format::scene::{Camera, Node, Projection, Scene, Transform};
use meshlet_format::source::{Part, SourceMesh, SourceScene};
use rayon::prelude::*;

use self::pieces::Piece;

const EYE: DVec3 = DVec3::new(3.0, 5.6, 20.0);
const TARGET: DVec3 = DVec3::new(0.0, 4.0, 0.0);
const LENS: Projection = Projection::Perspective { fov_y: 0.76, near: 0.05 };

/// It has no lights, so that it gets the default sun and sky.
pub fn scene() -> SourceScene {
    let (meshes, materials) = Piece::ALL.into_par_iter().map(mesh).unzip();
    let mut nodes = layout::nodes();
    let cameras = vec![Camera { name: String::new(), node: nodes.len() as u32, projection: LENS }];
    let rotation = meshlet_render::Camera::look_at(EYE, TARGET, LENS).rotation.as_quat();
    nodes
        .push(Node { transform: Transform::Parts { translation: EYE, rotation, scale: Vec3::ONE }, ..Node::default() });
    SourceScene { scene: Scene { nodes, materials, cameras, ..Scene::default() }, meshes, images: Vec::new() }
}

fn mesh(piece: Piece) -> (SourceMesh, Material) {
    let (mesh, material) = piece.make();
    let part = Part { triangle_count: mesh.indices.len() / 3, material: piece as u32, flat: mesh.normals.is_empty() };
    (SourceMesh { name: format!("{piece:?}"), parts: vec![part], ..mesh }, material)
}
