//! From glTF meshes to source meshes. Each primitive is read as a mesh of one part, and the parts are then joined.

mod influences;
mod join;
mod normals;
mod primitive;
mod tangents;
mod topology;

use meshlet_format::source::SourceMesh;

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

/// The primitives that are imported, with their places in the mesh.
pub fn surfaces(mesh: &Mesh) -> impl Iterator<Item = (usize, &Primitive)> {
    mesh.primitives.iter().enumerate().filter(|(_, primitive)| is_surface(primitive))
}

/// The morph targets that a mesh will have.
pub fn target_count(mesh: &Mesh) -> usize {
    surfaces(mesh).map(|(_, primitive)| primitive.targets.len()).max().unwrap_or(0)
}

/// Reads the meshes, in parallel. One whose primitives all turn out to be empty has no parts.
pub fn read_all(document: &Document, uses: &[MeshUse], materials: &Materials) -> Result<Vec<SourceMesh>> {
    try_map(uses, |_, used| {
        let mesh = &document.root.meshes[used.id.index()];
        let name = mesh.name.clone().unwrap_or_default();
        let read = || {
            let parts = try_map(&surfaces(mesh).collect::<Vec<_>>(), |_, &(index, source)| {
                primitive::read(document, source, materials, used.joint_count).within(|| format!("primitive {index}"))
            })?;
            join::join(parts, target_count(mesh), &document.budget)
        };
        let joined = read().within(|| match name.as_str() {
            "" => format!("mesh {}", used.id),
            name => format!("mesh {} ({name})", used.id),
        })?;
        Ok(SourceMesh { name, ..joined })
    })
}
