//! Writes a scene as a GLB file, with no extension but that for lights.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use bytemuck::{Pod, cast_slice};
use glam::{Mat4, Quat, Vec3};
use serde::Serialize;
use serde_json::{Value, json};

use super::lighting::{Light, Shape};
use super::mesh::Mesh;
use super::textures::Textures;
use super::{Instance, Scene};

/// glTF's code for 32-bit floats.
pub const FLOAT: u64 = 5126;
/// glTF's code for 32-bit unsigned integers.
pub const UNSIGNED_INT: u64 = 5125;
/// Every camera's vertical angle, in radians.
pub const FIELD_OF_VIEW: f32 = 60f32.to_radians();
const LIGHTS: &str = "KHR_lights_punctual";

impl Scene {
    /// Writes the scene.
    pub fn write_glb(&self, path: &Path) -> Result<()> {
        let mut parts = Parts::default();
        let mut materials: Vec<_> = self.textures.iter().map(|textures| parts.material(textures)).collect();
        if materials.is_empty() {
            materials.push(grey());
        }
        let meshes = self.meshes.iter().enumerate().map(|(index, mesh)| parts.mesh(mesh, index % materials.len()));
        let meshes: Vec<_> = meshes.collect();

        let camera = Node::Camera { camera: 0, matrix: world_from_camera(self.eye, self.target) };
        let lights = self.lights.iter().enumerate().map(|(index, light)| {
            let extensions = json!({LIGHTS: {"light": index}});
            Node::Light { translation: light.position, rotation: light.rotation, extensions }
        });
        let nodes: Vec<_> = self.instances.iter().map(Node::Instance).chain([camera]).chain(lights).collect();
        let mut rest = json!({
            "asset": {"version": "2.0", "generator": "cargo xtask bench"},
            "scene": 0,
            "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
            "cameras": [lens()],
            "meshes": meshes,
            "materials": materials,
            "buffers": [{"byteLength": parts.binary.len()}],
        });
        if !self.lights.is_empty() {
            rest["extensionsUsed"] = json!([LIGHTS]);
            rest["extensions"] = json!({LIGHTS: {"lights": Vec::from_iter(self.lights.iter().map(light))}});
        }
        let text = serde_json::to_vec(&Document { rest, parts: &parts, nodes })?;
        write_chunks(path, text, &parts.binary).with_context(|| format!("can't write {}", path.display()))
    }
}

fn light(light: &Light) -> Value {
    let mut value = match light.shape {
        Shape::Sun => json!({"type": "directional"}),
        Shape::Point { range } => json!({"type": "point", "range": range}),
        Shape::Spot { range, outer_angle } => {
            json!({"type": "spot", "range": range, "spot": {"outerConeAngle": outer_angle}})
        }
    };
    (value["color"], value["intensity"]) = (json!(light.colour), json!(light.intensity));
    value
}

/// The material of a mesh without textures.
pub fn grey() -> Value {
    let factors = json!({"baseColorFactor": [0.7, 0.7, 0.7, 1], "metallicFactor": 0, "roughnessFactor": 0.6});
    json!({"pbrMetallicRoughness": factors})
}

/// The camera of every scene.
pub fn lens() -> Value {
    json!({"type": "perspective", "perspective": {"yfov": FIELD_OF_VIEW, "znear": 0.1, "zfar": 5000}})
}

/// The matrix of a camera's node.
pub fn world_from_camera(eye: Vec3, target: Vec3) -> Mat4 {
    let back = (eye - target).normalize();
    let right = Vec3::Y.cross(back).normalize();
    Mat4::from_cols(right.extend(0.0), back.cross(right).extend(0.0), back.extend(0.0), eye.extend(1.0))
}

/// Nodes stay out of the tree of JSON values, where a million of them would take gigabytes.
#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    rest: Value,
    #[serde(flatten)]
    parts: &'a Parts,
    nodes: Vec<Node<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Node<'a> {
    Instance(&'a Instance),
    Camera { camera: usize, matrix: Mat4 },
    Light { translation: Vec3, rotation: Quat, extensions: Value },
}

/// The binary chunk, and the lists that describe its contents.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Parts {
    #[serde(skip)]
    binary: Vec<u8>,
    buffer_views: Vec<Value>,
    accessors: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    textures: Vec<Value>,
}

impl Parts {
    fn mesh(&mut self, mesh: &Mesh, material: usize) -> Value {
        let positions = self.accessor(&mesh.positions, "VEC3", FLOAT);
        let (low, high) = mesh.bounds();
        self.accessors[positions]["min"] = json!(low);
        self.accessors[positions]["max"] = json!(high);
        let mut attributes = json!({"POSITION": positions, "NORMAL": self.accessor(&mesh.normals, "VEC3", FLOAT)});
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.accessor(&mesh.uvs, "VEC2", FLOAT).into();
        }
        let indices = self.accessor(mesh.triangles.as_flattened(), "SCALAR", UNSIGNED_INT);
        json!({"primitives": [{"attributes": attributes, "indices": indices, "material": material}]})
    }

    fn material(&mut self, textures: &Textures) -> Value {
        json!({
            "normalTexture": self.texture(&textures.normal),
            "pbrMetallicRoughness": {
                "baseColorTexture": self.texture(&textures.base_color),
                "metallicRoughnessTexture": self.texture(&textures.roughness),
            },
        })
    }

    fn texture(&mut self, png: &[u8]) -> Value {
        let view = self.view(png);
        let image = push(&mut self.images, json!({"bufferView": view, "mimeType": "image/png"}));
        json!({"index": push(&mut self.textures, json!({"source": image}))})
    }

    fn accessor<T: Pod>(&mut self, items: &[T], shape: &str, component: u64) -> usize {
        let view = self.view(cast_slice(items));
        let accessor = json!({"bufferView": view, "count": items.len(), "type": shape, "componentType": component});
        push(&mut self.accessors, accessor)
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        push(&mut self.buffer_views, view)
    }
}

fn push(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}

fn write_chunks(path: &Path, mut text: Vec<u8>, binary: &[u8]) -> Result<()> {
    text.resize(text.len().next_multiple_of(4), b' ');
    let total = u32::try_from(12 + 8 + text.len() + 8 + binary.len()).context("a GLB file holds at most 4 GiB")?;
    let mut file = File::create(path)?;
    file.write_all(&[*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes()].concat())?;
    for (tag, chunk) in [(b"JSON", &text[..]), (b"BIN\0", binary)] {
        file.write_all(&[(chunk.len() as u32).to_le_bytes(), *tag].concat())?;
        file.write_all(chunk)?;
    }
    Ok(())
}
