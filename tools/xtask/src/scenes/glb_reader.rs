//! Reads one plain mesh from a GLB file, to stand in for a statue.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use serde_json::Value;

use super::glb_writer::{FLOAT, UNSIGNED_INT};
use super::mesh::Mesh;

const UNSIGNED_SHORT: u64 = 5123;
const TRIANGLES: u64 = 4;

/// The file's first primitive, a unit tall and standing on the origin. It must be an uncompressed, indexed list of
/// triangles. Transforms are ignored, and normals are made anew.
pub fn statue(path: &Path) -> Result<Mesh> {
    let bytes = fs::read(path)?;
    let (text, binary) = chunks(&bytes).context("it is not a GLB file with its data inside")?;
    let file = Glb { document: serde_json::from_slice(text)?, binary };
    let primitive = &file.document["meshes"][0]["primitives"][0];
    ensure!(primitive["mode"].as_u64().unwrap_or(TRIANGLES) == TRIANGLES, "its first primitive is not triangles");

    let positions = file.read::<[f32; 3]>(&primitive["attributes"]["POSITION"], FLOAT);
    let positions = positions.context("its first primitive has no plain float positions")?;
    let indices =
        match (file.read(&primitive["indices"], UNSIGNED_INT), file.read(&primitive["indices"], UNSIGNED_SHORT)) {
            (Some(long), _) => long,
            (_, Some(short)) => short.into_iter().map(|index: u16| u32::from(index)).collect(),
            _ => bail!("its first primitive has no plain 16-bit or 32-bit indices"),
        };
    ensure!(indices.iter().all(|&index| (index as usize) < positions.len()), "an index is out of range");

    let mesh = Mesh::new(positions.into_iter().map(Vec3::from).collect(), indices.as_chunks().0.to_vec()).standing();
    ensure!(
        !mesh.triangles.is_empty() && mesh.positions.iter().all(|point| point.is_finite()),
        "its mesh has no height"
    );
    Ok(mesh)
}

/// The JSON chunk, and all that follows the binary chunk's header.
fn chunks(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_le_bytes(*bytes.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    let (text, rest) = bytes.get(20..)?.split_at_checked(length as usize)?;
    Some((text, rest.get(8..)?))
}

struct Glb<'a> {
    document: Value,
    binary: &'a [u8],
}

impl Glb<'_> {
    /// An accessor's elements, if its components are of the given type and all of it lies in the file.
    fn read<T: bytemuck::Pod>(&self, accessor: &Value, component: u64) -> Option<Vec<T>> {
        let number = |value: &Value| value.as_u64().map(|number| number as usize);
        let accessor =
            self.document["accessors"].get(number(accessor)?).filter(|it| it["componentType"] == component)?;
        let view = self.document["bufferViews"].get(number(&accessor["bufferView"])?).filter(|it| it["buffer"] == 0)?;
        let offset = |owner: &Value| number(&owner["byteOffset"]).unwrap_or(0);
        let data = self.binary.get(offset(view)..)?.get(offset(accessor)..)?;
        let mut elements = data.chunks(number(&view["byteStride"]).unwrap_or(0).max(size_of::<T>()));
        let next = |_| Some(bytemuck::pod_read_unaligned(elements.next()?.get(..size_of::<T>())?));
        (0..number(&accessor["count"])?).map(next).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Kind, Recipe, shapes};
    use super::*;

    #[test]
    fn a_written_mesh_reads_back_and_a_cut_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("block.glb");
        let recipe = Recipe { seed: 1, scale: 1.0, statues: [shapes::block(), shapes::block()] };
        recipe.write(Kind::Single, &path).unwrap();
        let mesh = statue(&path).unwrap();
        assert_eq!((mesh.positions, mesh.triangles), (shapes::block().positions, shapes::block().triangles));

        let whole = fs::read(&path).unwrap();
        for length in (0..whole.len()).step_by(7) {
            fs::write(&path, &whole[..length]).unwrap();
            assert!(statue(&path).is_err(), "cut to {length} bytes");
        }
    }
}
