//! Turns a primitive's indices, strips and fans into a list of triangles.

use std::ops::Range;

use crate::data::{Accessor, DracoMesh, Selection};
use crate::document::Document;
use crate::error::{Result, bail, ensure};
use crate::schema::{Id, Primitive};

const TRIANGLES: Id = Id(4);
const STRIP: Id = Id(5);
const FAN: Id = Id(6);

/// False for points and lines, and for a primitive without positions, which glTF says to skip.
pub fn is_surface(primitive: &Primitive) -> bool {
    primitive.mode.unwrap_or(TRIANGLES).0 >= TRIANGLES.0 && primitive.attributes.get("POSITION").is_some()
}

/// The triangles that this many indices make.
pub fn triangle_count(primitive: &Primitive, indices: usize) -> usize {
    if primitive.mode.unwrap_or(TRIANGLES) == TRIANGLES { indices / 3 } else { indices.saturating_sub(2) }
}

/// Three indices, all below `vertex_count`, for each triangle in the range. Draco gives all its triangles.
pub fn triangles(
    document: &Document,
    primitive: &Primitive,
    draco: Option<&DracoMesh>,
    vertex_count: usize,
    range: Range<usize>,
) -> Result<Vec<u32>> {
    if let Some(draco) = draco {
        // Draco decodes to a list even when the mode says strip.
        let indices = draco.indices();
        return check(&indices, vertex_count).map(|()| indices);
    }
    let accessor = primitive.indices.map(|id| Accessor::open(document, id)).transpose()?;
    let count = accessor.as_ref().map_or(Ok(vertex_count), Accessor::sound_count)?;
    let read = |run: Range<usize>| match &accessor {
        Some(accessor) => accessor
            .read::<u32, 1>(&Selection::Run(run), |indices| check(indices.as_flattened(), vertex_count))
            .map(Vec::into_flattened),
        None => document.budget.spend::<u32>(run.len()).map(|()| (run.start as u32..run.end as u32).collect()),
    };
    let [start, end] = [range.start, range.end].map(|at| at.min(triangle_count(primitive, count)));
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    if mode == TRIANGLES {
        if count % 3 != 0 {
            document.warnings.add("vertices left over after a primitive's last whole triangle were ignored");
        }
        return read(3 * start..3 * end);
    }
    ensure!(mode == STRIP || mode == FAN, "mode {mode} is not one of glTF's");
    document.budget.spend::<[u32; 3]>(end - start)?;
    let (hub, indices) = (read(0..count.min(1))?, read(start..count.min(end + 2))?);
    let corners = |(number, run): (usize, &[u32])| match mode {
        STRIP => [run[0], run[1 + number % 2], run[2 - number % 2]],
        _ => [run[1], run[2], hub[0]],
    };
    Ok((start..end).zip(indices.windows(3)).map(corners).collect::<Vec<_>>().into_flattened())
}

fn check(indices: &[u32], vertex_count: usize) -> Result<()> {
    match indices.iter().copied().reduce(u32::max) {
        Some(last) if last as usize >= vertex_count => {
            bail!("index {last} is out of range for {vertex_count} vertices")
        }
        _ => Ok(()),
    }
}
