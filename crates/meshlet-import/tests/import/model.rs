//! Builds glTF files and imports them.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::Pod;
use meshlet_format::source::{SourceMesh, SourceScene};
use meshlet_import::{Error, Imported, Options, import};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
pub const SQUARE_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];
/// Shows an image upright on the square.
pub const SQUARE_UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

/// A glTF file with one buffer.
#[derive(Clone)]
pub struct Model {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl Model {
    /// One node with one square. Accessor 0 has its positions and accessor 1 its indices.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "buffers": [{}],
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{}]}],
        });
        let mut model = Self { json, bin: Vec::new() };
        model.attribute("POSITION", &SQUARE);
        model.indices(&SQUARE_INDICES);
        model
    }

    /// The square with normals, texture coordinates and a material. Texture 0 shows `image`.
    pub fn textured(image: &[u8], material: Value) -> Self {
        let mut model = Self::square();
        model.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
        model.attribute("TEXCOORD_0", &SQUARE_UVS);
        model.texture(image);
        model.primitive()["material"] = model.push("materials", material);
        model
    }

    /// Appends to one of the root's lists, and returns the index.
    pub fn push(&mut self, list: &str, object: Value) -> Value {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(object);
        json!(list.len() - 1)
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> Value {
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": size_of_val(data)});
        self.bin.extend(bytemuck::cast_slice(data));
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.bin.len());
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, normalized: bool, data: &[[T; N]]) -> Value {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(data);
        let accessor = json!({
            "bufferView": view, "componentType": component, "normalized": normalized, "count": data.len(), "type": shape,
        });
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, data: &[[f32; N]]) -> Value {
        self.accessor(F32, false, data)
    }

    pub fn texture(&mut self, image: &[u8]) -> Value {
        let view = self.view(image);
        let source = self.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.push("textures", json!({"source": source}))
    }

    /// The last primitive of the first mesh.
    pub fn primitive(&mut self) -> &mut Value {
        self.json["meshes"][0]["primitives"].as_array_mut().unwrap().last_mut().unwrap()
    }

    pub fn add_primitive(&mut self, primitive: Value) {
        self.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, data: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(data);
    }

    pub fn indices(&mut self, indices: &[u32]) {
        self.primitive()["indices"] = self.accessor(U32, false, indices.as_chunks::<1>().0);
    }

    /// A copy with the value at a path such as `nodes/0/scale` replaced or added.
    pub fn with(&self, path: &str, value: Value) -> Self {
        let mut model = self.clone();
        *path.split('/').fold(&mut model.json, |json, key| match key.parse::<usize>() {
            Ok(index) => &mut json[index],
            Err(_) => &mut json[key],
        }) = value;
        model
    }

    pub fn glb(&self) -> Vec<u8> {
        glb(self.json.to_string().as_bytes(), &self.bin)
    }

    /// The JSON, with the buffer at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        self.with("buffers/0/uri", json!(uri)).json.to_string()
    }

    pub fn embedded(&self) -> String {
        self.gltf(&data_uri(&self.bin))
    }

    pub fn import_with(&self, options: &Options) -> Result<Imported, Error> {
        import_bytes("model.glb", &self.glb(), options)
    }

    /// The scene, which must import without warnings.
    #[track_caller]
    pub fn source(&self) -> SourceScene {
        let imported = self.import_with(&Options::default()).unwrap();
        assert_eq!(imported.warnings, [""; 0]);
        imported.source
    }

    /// The scene, which must import with one warning that has these words.
    #[track_caller]
    pub fn source_with_warning(&self, words: &str) -> SourceScene {
        let Imported { source, warnings } = self.import_with(&Options::default()).unwrap();
        assert!(warnings.len() == 1 && warnings[0].contains(words), "{warnings:?}");
        source
    }

    #[track_caller]
    pub fn mesh(&self) -> SourceMesh {
        self.source().meshes.remove(0)
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_error(self.import_with(&Options::default()), words);
    }
}

pub fn glb(json: &[u8], bin: &[u8]) -> Vec<u8> {
    let mut json = json.to_vec();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + bin.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(bin.len()), b"BIN\0", bin].concat()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// Writes a file, and the folders that lead to it.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Imports a file, and checks whatever comes of it against the promises of the scene types.
pub fn import_checked(path: &Path, options: &Options) -> Result<Imported, Error> {
    import(path, options).inspect(|imported| crate::invariants::check(&imported.source))
}

pub fn import_bytes(name: &str, bytes: &[u8], options: &Options) -> Result<Imported, Error> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join(name), bytes);
    import_checked(&folder.path().join(name), options)
}

#[track_caller]
pub fn assert_error(result: Result<Imported, Error>, words: &[&str]) {
    let Err(error) = result else { panic!("accepted, but expected an error with {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "expected {words:?} in: {error}");
}

#[track_caller]
pub fn assert_close<const N: usize>(found: &[[f32; N]], expected: &[[f32; N]], tolerance: f32) {
    let close = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_same(a: &SourceScene, b: &SourceScene) {
    assert_eq!(a.scene, b.scene);
    assert!(a.meshes == b.meshes, "the meshes differ");
    assert!(a.images == b.images, "the images differ");
}

/// An attribute's value at each corner of each triangle.
pub fn corners<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
