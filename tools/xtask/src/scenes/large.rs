//! The scenes that are too large to hold: a `.gltf` file, with buffers and images that are written piece by piece.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use glam::{UVec2, Vec3, uvec2, vec3};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::glb_writer::{FLOAT, UNSIGNED_INT, factors, lens, world_from_camera};
use super::layouts::{hills, side};
use super::material::Material;
use super::sheet::{Attribute, Land, Sheet};
use super::{Counts, Recipe, textures};
use crate::paths;

/// The terrain's spacing, so that a triangle here costs what one does there.
const CELL: f32 = 100.0 / 2829.0;
/// The scan's tiles along each axis.
const TILES: UVec2 = uvec2(4, 2);
/// glTF's code for a texture that does not repeat.
const CLAMP_TO_EDGE: u32 = 33071;

/// The terrain's hills over a larger area, as one primitive with normals.
pub fn huge(recipe: &Recipe, path: &Path) -> Result<Counts> {
    let cells = UVec2::splat(side(15_812, recipe));
    let land = Land { cells, spacing: CELL, height: &|point| hills(recipe, point) };
    let sheet = Sheet { land: &land, first: UVec2::ZERO, cells, attribute: Attribute::Normal };
    write(path, &[sheet], json!({"materials": [factors(&Material::grey())]}))
}

/// One mesh without normals, in eight primitives that each have a texture of their own, as photogrammetry exports it.
pub fn scan(recipe: &Recipe, path: &Path) -> Result<Counts> {
    let (cells, texels) = (UVec2::splat(side(2_000, recipe)), side(16_384, recipe).min(32_768));
    let land = Land { cells: cells * TILES, spacing: CELL, height: &|point| hills(recipe, point) };
    let tiles = Vec::from_iter((0..TILES.element_product()).map(|tile| uvec2(tile % TILES.x, tile / TILES.x)));
    let photograph = |(index, &tile): (usize, &UVec2)| {
        let file = path.with_extension(format!("{index}.png"));
        let write = || textures::write_ground(BufWriter::new(File::create(&file)?), recipe.seed, tile, texels);
        write()
            .with_context(|| format!("can't write {}", file.display()))
            .map(|()| json!({"uri": paths::file_name(&file)}))
    };
    let images: Vec<_> = tiles.par_iter().enumerate().map(photograph).collect::<Result<_>>()?;
    let material = |index| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": index}, "metallicFactor": 0}});
    let looks = json!({
        "materials": Vec::from_iter((0..images.len()).map(material)),
        "textures": Vec::from_iter((0..images.len()).map(|index| json!({"source": index, "sampler": 0}))),
        "samplers": [{"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}],
        "images": images,
    });
    let sheet = |&tile| Sheet { land: &land, first: tile * cells, cells, attribute: Attribute::Uv };
    write(path, &Vec::from_iter(tiles.iter().map(sheet)), looks)
}

/// Writes one mesh of these sheets, and a camera at eye level. `document` has a material for each sheet.
fn write(path: &Path, sheets: &[Sheet], mut document: Value) -> Result<Counts> {
    let (mut buffers, mut views, mut accessors, mut primitives) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, sheet) in sheets.iter().enumerate() {
        let (name, kind) = match sheet.attribute {
            Attribute::Normal => ("NORMAL", "VEC3"),
            Attribute::Uv => ("TEXCOORD_0", "VEC2"),
        };
        let files =
            ["positions", "attribute", "indices"].map(|part| path.with_extension(format!("{index}.{part}.bin")));
        let (low, high) =
            sheet.write(&files).with_context(|| format!("can't write the buffers of {}", path.display()))?;
        let (first, vertices) = (accessors.len(), sheet.vertex_count());
        let arrays =
            [("VEC3", FLOAT, vertices), (kind, FLOAT, vertices), ("SCALAR", UNSIGNED_INT, 3 * sheet.triangle_count())];
        for (file, (kind, component, count)) in files.iter().zip(arrays) {
            let (number, length) = (accessors.len(), fs::metadata(file)?.len());
            buffers.push(json!({"uri": paths::file_name(file), "byteLength": length}));
            views.push(json!({"buffer": number, "byteLength": length}));
            accessors.push(json!({"bufferView": number, "count": count, "type": kind, "componentType": component}));
        }
        (accessors[first]["min"], accessors[first]["max"]) = (json!(low), json!(high));
        let attributes = json!({"POSITION": first, name: first + 1});
        primitives.push(json!({"attributes": attributes, "indices": first + 2, "material": index}));
    }
    let (eye, target) = viewpoint(sheets[0].land);
    let parts = [
        ("asset", json!({"version": "2.0", "generator": "cargo xtask bench"})),
        ("scenes", json!([{"nodes": [0, 1]}])),
        ("nodes", json!([{"mesh": 0}, {"camera": 0, "matrix": world_from_camera(eye, target)}])),
        ("cameras", json!([lens()])),
        ("meshes", json!([{"primitives": primitives}])),
        ("buffers", buffers.into()),
        ("bufferViews", views.into()),
        ("accessors", accessors.into()),
    ];
    parts.into_iter().for_each(|(key, value)| document[key] = value);
    fs::write(path, document.to_string()).with_context(|| format!("can't write {}", path.display()))?;
    Ok(Counts { instances: 1, triangles: sheets.iter().map(Sheet::triangle_count).sum(), lights_a_pixel: None })
}

/// Two units above the highest ground of the middle, which leaves room to orbit, and looking a little down.
fn viewpoint(land: &Land) -> (Vec3, Vec3) {
    let around = (-24..=24).flat_map(|x| (-24..=24).map(move |z| vec3(x as f32, 0.0, z as f32) / 2.0));
    let height = around.map(land.height).fold(f32::NEG_INFINITY, f32::max) + 2.0;
    (vec3(0.0, height, 10.0), vec3(0.0, height - 3.0, 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_hold_what_the_document_says() {
        let (folder, recipe) = (tempfile::tempdir().unwrap(), Recipe::new(1, 1e-4, &[]).unwrap());
        let path = folder.path().join("scene.gltf");
        for (make, triangles, images) in [(huge as fn(&_, &_) -> _, 2 * 158 * 158, 0), (scan, 16 * 20 * 20, 8)] {
            assert_eq!(make(&recipe, &path).unwrap().triangles, triangles);
            let document: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let read = |item: &Value| fs::read(folder.path().join(item["uri"].as_str().unwrap())).unwrap();
            for (accessor, buffer) in document["accessors"].as_array().unwrap().iter().zip(0..) {
                let width = accessor["type"].as_str().unwrap().strip_prefix("VEC").map_or(1, |n| n.parse().unwrap());
                let length = accessor["count"].as_u64().unwrap() * width * 4;
                assert_eq!(read(&document["buffers"][buffer]).len() as u64, length);
            }
            for image in 0..images {
                let decoder = png::Decoder::new(std::io::Cursor::new(read(&document["images"][image])));
                assert_eq!(decoder.read_info().unwrap().info().size(), (164, 164));
            }
        }
    }
}
