//! From glTF meshes to source meshes. Each primitive is read as a mesh of one part, and the parts are then joined.

mod influences;
mod join;
mod normals;
mod primitive;
pub mod size;
mod tangents;
mod topology;

use std::ops::Range;

use meshlet_format::source::{Detail, SourceMesh};

use crate::document::Document;
use crate::error::{Result, Within, try_map};
use crate::material::Materials;
use crate::schema::{Id, Mesh, Primitive};

pub use topology::is_surface;

/// A mesh that the scene shows.
pub struct MeshUse {
    pub id: Id,
    /// The joints in the smallest skin that moves it, if any does.
    pub joint_count: Option<usize>,
}

impl MeshUse {
    pub fn source<'a>(&self, document: &'a Document) -> &'a Mesh {
        &document.root.meshes[self.id.index()]
    }

    /// How an error names it.
    fn place(&self, document: &Document) -> String {
        match self.source(document).name.as_deref() {
            None | Some("") => format!("mesh {}", self.id),
            Some(name) => format!("mesh {} ({name})", self.id),
        }
    }
}

/// The primitives that are imported, with their places in the mesh.
pub fn surfaces(mesh: &Mesh) -> impl Iterator<Item = (usize, &Primitive)> {
    mesh.primitives.iter().enumerate().filter(|(_, primitive)| is_surface(primitive))
}

/// The morph targets that a mesh will have.
pub fn target_count(mesh: &Mesh) -> usize {
    surfaces(mesh).map(|(_, primitive)| primitive.targets.len()).max().unwrap_or(0)
}

/// Reads a mesh. One whose primitives all turn out to be empty has no parts.
pub fn read(document: &Document, used: &MeshUse, materials: &Materials) -> Result<SourceMesh> {
    let mesh = used.source(document);
    let parts = try_map(&surfaces(mesh).collect::<Vec<_>>(), |_, &(index, _)| {
        read_piece(document, used, materials, index, 0..usize::MAX, Detail::Full)
    })?;
    let joined = join::join(parts, target_count(mesh), &document.budget).within(|| used.place(document))?;
    Ok(SourceMesh { name: mesh.name.clone().unwrap_or_default(), ..joined })
}

/// Reads those of a primitive's triangles that are in the range, or all of them if Draco compresses it.
pub fn read_piece(
    document: &Document,
    used: &MeshUse,
    materials: &Materials,
    index: usize,
    triangles: Range<usize>,
    detail: Detail,
) -> Result<SourceMesh> {
    let source = &used.source(document).primitives[index];
    primitive::read(document, source, materials, used.joint_count, triangles, detail)
        .within(|| format!("{}: primitive {index}", used.place(document)))
}
