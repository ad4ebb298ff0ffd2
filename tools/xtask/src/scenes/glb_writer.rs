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
use super::material::Material;
use super::mesh::Mesh;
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
        let materials = Vec::from_iter(self.materials.iter().map(|material| parts.material(material)));
        self.meshes.iter().for_each(|primitives| parts.mesh(primitives));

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

/// A material without its textures.
pub fn factors(material: &Material) -> Value {
    let Material { color, metallic, roughness, alpha, is_two_sided, .. } = material;
    let factors = json!({"baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": roughness});
    json!({"pbrMetallicRoughness": factors, "alphaMode": alpha, "doubleSided": is_two_sided})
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

/// Nodes and meshes stay out of the tree of JSON values, where a million of them would take gigabytes.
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
    buffer_views: Vec<View>,
    accessors: Vec<Accessor>,
    meshes: Vec<Primitives>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    textures: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: u8,
    byte_offset: usize,
    byte_length: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Accessor {
    buffer_view: usize,
    count: usize,
    r#type: &'static str,
    component_type: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<Vec3>,
}

#[derive(Serialize)]
struct Primitives {
    primitives: Vec<Primitive>,
}

#[derive(Serialize)]
struct Primitive {
    attributes: Attributes,
    indices: usize,
    material: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "UPPERCASE")]
struct Attributes {
    position: usize,
    normal: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    texcoord_0: Option<usize>,
}

impl Parts {
    fn mesh(&mut self, primitives: &[Mesh]) {
        let primitives = primitives.iter().map(|mesh| self.primitive(mesh)).collect();
        self.meshes.push(Primitives { primitives });
    }

    fn primitive(&mut self, mesh: &Mesh) -> Primitive {
        let position = self.accessor(&mesh.positions, "VEC3", FLOAT);
        (self.accessors[position].min, self.accessors[position].max) = Some(mesh.bounds()).unzip();
        let normal = self.accessor(&mesh.normals, "VEC3", FLOAT);
        let texcoord_0 = (!mesh.uvs.is_empty()).then(|| self.accessor(&mesh.uvs, "VEC2", FLOAT));
        let indices = self.accessor(mesh.triangles.as_flattened(), "SCALAR", UNSIGNED_INT);
        Primitive { attributes: Attributes { position, normal, texcoord_0 }, indices, material: mesh.material }
    }

    fn material(&mut self, material: &Material) -> Value {
        let mut value = factors(material);
        if let Some(png) = &material.normal_map {
            value["normalTexture"] = self.texture(png);
        }
        for (name, png) in
            [("baseColorTexture", &material.color_map), ("metallicRoughnessTexture", &material.roughness_map)]
        {
            if let Some(png) = png {
                value["pbrMetallicRoughness"][name] = self.texture(png);
            }
        }
        value
    }

    fn texture(&mut self, png: &[u8]) -> Value {
        let view = self.view(png);
        let image = push(&mut self.images, json!({"bufferView": view, "mimeType": "image/png"}));
        json!({"index": push(&mut self.textures, json!({"source": image}))})
    }

    fn accessor<T: Pod>(&mut self, items: &[T], r#type: &'static str, component_type: u64) -> usize {
        let buffer_view = self.view(cast_slice(items));
        push(
            &mut self.accessors,
            Accessor { buffer_view, count: items.len(), r#type, component_type, min: None, max: None },
        )
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = View { buffer: 0, byte_offset: self.binary.len(), byte_length: bytes.len() };
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        push(&mut self.buffer_views, view)
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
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
