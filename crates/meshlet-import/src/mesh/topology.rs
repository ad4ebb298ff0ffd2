//! Turns a primitive's indices, strips and fans into a list of triangles.

use crate::data::{Accessor, DracoMesh, Selection};
use crate::document::Document;
use crate::error::{Result, bail};
use crate::schema::{Id, Primitive};

const TRIANGLES: Id = Id(4);
const STRIP: Id = Id(5);
const FAN: Id = Id(6);

/// False for points and lines, and for a primitive without positions, which glTF says to skip.
pub fn is_surface(primitive: &Primitive) -> bool {
    primitive.mode.unwrap_or(TRIANGLES).0 >= TRIANGLES.0 && primitive.attributes.get("POSITION").is_some()
}

/// Three indices for each triangle, all below `vertex_count`.
pub fn triangles(
    document: &Document,
    primitive: &Primitive,
    draco: Option<&DracoMesh>,
    vertex_count: usize,
) -> Result<Vec<u32>> {
    if let Some(draco) = draco {
        // Draco decodes to a list even when the mode says strip.
        let indices = draco.indices();
        return check(&indices, vertex_count).map(|()| indices);
    }
    let mut indices = match primitive.indices {
        Some(id) => {
            let accessor = Accessor::open(document, id)?;
            let all = Selection::Run(0..accessor.sound_count()?);
            accessor.read::<u32, 1>(&all, |indices| check(indices.as_flattened(), vertex_count))?.into_flattened()
        }
        None => {
            document.budget.spend::<u32>(vertex_count)?;
            (0..vertex_count as u32).collect()
        }
    };
    let corners: fn(usize) -> [usize; 3] = match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => {
            if indices.len() % 3 != 0 {
                document.warnings.add("vertices left over after a primitive's last whole triangle were ignored");
                indices.truncate(indices.len() / 3 * 3);
            }
            return Ok(indices);
        }
        STRIP => |at| [at, at + 1 + at % 2, at + 2 - at % 2],
        FAN => |at| [at + 1, at + 2, 0],
        mode => bail!("mode {mode} is not one of glTF's"),
    };
    let count = indices.len().saturating_sub(2);
    document.budget.spend::<[u32; 3]>(count)?;
    Ok((0..count).map(|at| corners(at).map(|corner| indices[corner])).collect::<Vec<_>>().into_flattened())
}

fn check(indices: &[u32], vertex_count: usize) -> Result<()> {
    match indices.iter().copied().reduce(u32::max) {
        Some(last) if last as usize >= vertex_count => {
            bail!("index {last} is out of range for {vertex_count} vertices")
        }
        _ => Ok(()),
    }
}
