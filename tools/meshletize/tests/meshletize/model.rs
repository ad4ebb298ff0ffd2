//! Small glTF models.

use std::f32::consts::TAU;
use std::fs;
use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

/// The side of the model's texture.
pub const TEXELS: u32 = 512;

/// One mesh with one textured material.
#[derive(Default)]
pub struct Model {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Model {
    /// A small ring, with 2,048 triangles.
    pub fn small() -> Self {
        Self::default().with_torus(Vec3::ZERO, 1.0, 32)
    }

    /// Adds a sheet of `cells` by `cells` quads, from a function of its coordinates that gives a point and a normal.
    pub fn with_sheet(mut self, cells: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let (first, side) = (self.positions.len() as u32, cells + 1);
        for vertex in 0..side * side {
            let (column, row) = (vertex % side, vertex / side);
            let uv = Vec2::new(column as f32, row as f32) / cells as f32;
            let (position, normal) = surface(uv);
            self.positions.push(position.into());
            self.normals.push(normal.into());
            self.uvs.push((uv * 2.7 - 0.9).into());
            if column < cells && row < cells {
                let a = first + vertex;
                self.triangles.extend([[a, a + 1, a + side], [a + 1, a + side + 1, a + side]]);
            }
        }
        self
    }

    /// Adds a ring, whose normals point every way and whose texture coordinates have seams.
    pub fn with_torus(self, center: Vec3, radius: f32, cells: u32) -> Self {
        self.with_sheet(cells, |uv| {
            let (around, across) = (Vec2::from_angle(uv.x % 1.0 * TAU), Vec2::from_angle(uv.y % 1.0 * TAU));
            let normal = (around * across.x).extend(across.y);
            (center + radius * (around.extend(0.0) + 0.4 * normal), normal)
        })
    }

    /// Writes the `.gltf` file, with a `.bin` and a `.png` file of the same name.
    pub fn write(&self, path: &Path) {
        self.write_edited(path, |_| {});
    }

    /// As [`Self::write`], after a change to the JSON.
    pub fn write_edited(&self, path: &Path, edit: impl FnOnce(&mut Value)) {
        let arrays: [(&[u8], usize, &str, u32); 4] = [
            (bytemuck::cast_slice(&self.positions), self.positions.len(), "VEC3", 5126),
            (bytemuck::cast_slice(&self.normals), self.normals.len(), "VEC3", 5126),
            (bytemuck::cast_slice(&self.uvs), self.uvs.len(), "VEC2", 5126),
            (bytemuck::cast_slice(&self.triangles), self.triangles.len() * 3, "SCALAR", 5125),
        ];
        let (mut buffer, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        for (bytes, count, kind, component) in arrays {
            accessors
                .push(json!({ "bufferView": views.len(), "count": count, "type": kind, "componentType": component }));
            views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
            buffer.extend(bytes);
        }
        let points = || self.positions.iter().copied().map(Vec3::from);
        accessors[0]["min"] = json!(points().fold(Vec3::MAX, Vec3::min));
        accessors[0]["max"] = json!(points().fold(Vec3::MIN, Vec3::max));

        let [bin, png] = ["bin", "png"].map(|extension| path.with_extension(extension));
        let uri = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
        let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
        let mut document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 3, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
            "textures": [{ "source": 0 }],
            "images": [{ "uri": uri(&png) }],
            "buffers": [{ "uri": uri(&bin), "byteLength": buffer.len() }],
            "bufferViews": views,
            "accessors": accessors,
        });
        edit(&mut document);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, document.to_string()).unwrap();
        fs::write(bin, buffer).unwrap();
        image::GrayImage::from_fn(TEXELS, TEXELS, |x, _| [(x / 2) as u8].into()).save(png).unwrap();
    }
}
