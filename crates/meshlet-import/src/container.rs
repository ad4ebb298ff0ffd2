//! Splits a `.gltf` or `.glb` file into its JSON and its binary chunk. The content decides which it is.

use std::path::Path;

use crate::data::Bytes;
use crate::error::{Error, Result, Within, bail, ensure};
use crate::schema::{Asset, Root, Versioned};
use crate::warnings::Warnings;

/// Every extension that the importer follows.
const EXTENSIONS: [&str; 17] = [
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

const GLB_HEADER: u64 = 12;
const CHUNK_HEADER: u64 = 8;

/// Parses the file, and checks that its version and required extensions are supported. Also returns its binary chunk.
pub fn read(path: &Path, file: &Bytes, warnings: &Warnings) -> Result<(Root, Option<Bytes>)> {
    ensure!(file.len() > 0, "the file is empty");
    let start = file.slice(0, file.len().min(256))?;
    let start = start.load()?;
    let (json, binary) = if start.starts_with(b"glTF") {
        split_glb(file)?
    } else {
        check_text(path, &start)?;
        (file.clone(), None)
    };
    let root = parse(&json.load()?, warnings)?;
    check_version(&root.asset)?;
    check_extensions(&root, warnings)?;
    Ok((root, binary))
}

fn split_glb(file: &Bytes) -> Result<(Bytes, Option<Bytes>)> {
    let word = |offset| -> Result<[u8; 4]> {
        let mut word = [0; 4];
        file.slice(offset, 4).within(|| "the file is truncated")?.read_into(0, &mut word)?;
        Ok(word)
    };
    let number = |offset| word(offset).map(|word| u64::from(u32::from_le_bytes(word)));
    let chunk = |offset| file.slice(offset + CHUNK_HEADER, number(offset)?).within(|| "a GLB chunk is truncated");

    let (version, length) = (number(4)?, number(8)?);
    ensure!(version == 2, "GLB version {version} is not supported; convert the file to glTF 2.0");
    ensure!(length <= file.len(), "the file is truncated: it has {} of its {length} bytes", file.len());
    ensure!(&word(GLB_HEADER + 4)? == b"JSON", "the first GLB chunk is not JSON");
    let json = chunk(GLB_HEADER)?;
    let next = GLB_HEADER + CHUNK_HEADER + json.len();
    let has_binary = next + CHUNK_HEADER <= length && &word(next + 4)? == b"BIN\0";
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

/// Refuses what is plainly not JSON before all of it is read, and says how to convert the formats that people try.
fn check_text(path: &Path, start: &[u8]) -> Result<()> {
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_uppercase();
    match extension.as_str() {
        "OBJ" | "PLY" | "STL" | "FBX" | "DAE" | "3DS" => bail!(
            "{extension} files are not read; convert to glTF with `assimp export model.{} model.glb`, \
             or import the file in Blender and export it as glTF 2.0",
            extension.to_ascii_lowercase()
        ),
        "STEP" | "STP" | "IGES" | "IGS" => bail!(
            "{extension} files are not read; convert to glTF by opening the file in FreeCAD and exporting it as .glb"
        ),
        _ if text.starts_with("version https://git-lfs") => {
            bail!("this is a Git LFS pointer, not the model; run `git lfs pull`")
        }
        _ if text.trim_start().starts_with(|first| first != '{') => {
            bail!("not a glTF file: it starts with neither a GLB header nor a JSON object")
        }
        _ => Ok(()),
    }
}

fn parse(json: &[u8], warnings: &Warnings) -> Result<Root> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(json);
    if malformed {
        warnings.add("the JSON is not valid UTF-8, so some names have replacement characters");
    }
    // Some writers pad a GLB's JSON with zeros instead of spaces.
    let text = text.trim_end_matches(['\0', ' ']);
    match serde_json::from_str(text) {
        Ok(root) => Ok(root),
        // glTF lets the last of two equal keys count. Only serde_json's far larger untyped tree does that.
        Err(error) if error.to_string().starts_with("duplicate field") => {
            serde_json::from_str(text).and_then(serde_json::from_value).within(|| "invalid glTF")
        }
        Err(error) if error.is_data() => {
            // glTF 1.0 has another shape, and its version says more than the first mismatch does.
            if let Ok(Versioned { asset }) = serde_json::from_str(text) {
                check_version(&asset)?;
            }
            bail!("invalid glTF: {error}")
        }
        Err(error) if error.is_eof() => bail!("the JSON is truncated: {error}"),
        Err(error) => bail!("invalid JSON: {error}"),
    }
}

fn check_version(asset: &Asset) -> Result<()> {
    let version = asset.version.as_ref().ok_or_else(|| Error::new("not a glTF file: it has no asset.version"))?;
    ensure!(version.split('.').next() == Some("2"), "glTF {version} is not supported; convert the file to glTF 2.0");
    match &asset.min_version {
        Some(least) if least != "2.0" => bail!("the file needs glTF {least} (asset.minVersion); only 2.0 is supported"),
        _ => Ok(()),
    }
}

fn check_extensions(root: &Root, warnings: &Warnings) -> Result<()> {
    let unknown = |name: &&str| !EXTENSIONS.contains(name);
    let required: Vec<_> = root.extensions_required.iter().map(String::as_str).filter(unknown).collect();
    ensure!(required.is_empty(), "the file requires an unsupported extension: {}", required.join(", "));
    for name in root.extensions_used.iter().map(String::as_str).filter(unknown) {
        warnings.add(format!("extension {name} is not supported and was ignored"));
    }
    Ok(())
}
