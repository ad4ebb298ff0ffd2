//! How large meshes will be, from the JSON alone. A count that is wrong is reported when the mesh is read.

use std::ops::Range;

use meshlet_format::source::MeshSize;

use super::{MeshUse, surfaces, target_count, topology};
use crate::data::MAX_UNSTORED;
use crate::document::Document;
use crate::material::Materials;
use crate::schema::{Id, Primitive};

/// The bytes that generating tangents, or decoding Draco, takes for each triangle meanwhile.
const TANGENT_SCRATCH: u64 = 160;
const DRACO_SCRATCH: u64 = 200;
/// Two sets of joints and weights.
const SKIN_BYTES: u64 = 48;
/// Offsets of the position, the normal and the tangent.
const TARGET_BYTES: u64 = 36;

pub fn of_mesh(document: &Document, used: &MeshUse, materials: &Materials) -> MeshSize {
    let mesh = used.source(document);
    let mut sum = MeshSize::default();
    for (_, primitive) in surfaces(mesh) {
        let size = of_run(document, primitive, materials, triangle_count(document, primitive) as u64);
        sum.triangles += size.triangles;
        sum.vertices += size.vertices;
        sum.scratch_bytes = sum.scratch_bytes.saturating_add(size.scratch_bytes);
        sum.vertex_bytes = sum.vertex_bytes.max(size.vertex_bytes);
    }
    sum.vertex_bytes += used.joint_count.map_or(0, |_| SKIN_BYTES) + target_count(mesh) as u64 * TARGET_BYTES;
    sum
}

/// The size of this many of a primitive's triangles, without joints and morph targets.
pub fn of_run(document: &Document, primitive: &Primitive, materials: &Materials, triangles: u64) -> MeshSize {
    let has = |name| primitive.attributes.get(name).is_some();
    let needs = materials.needs(primitive.material).1;
    let has_tangents = needs.normal_map.is_some() && has("NORMAL");
    let optional = [(has("NORMAL"), 12), (has("COLOR_0"), 16), (has_tangents, 16)];
    let scratch = [(has_tangents && !has("TANGENT"), TANGENT_SCRATCH), (is_draco(primitive), DRACO_SCRATCH)];
    let sum = |items: &[(bool, u64)]| items.iter().filter(|item| item.0).map(|item| item.1).sum::<u64>();
    let vertices = count(document, primitive, primitive.attributes.get("POSITION")) as u64;
    MeshSize {
        triangles,
        vertices: vertices.min(3 * triangles),
        vertex_bytes: 12 + 8 * needs.uv_sets.len() as u64 + sum(&optional),
        // Finding the vertices that are used takes under two bits for each of the accessor's, or a copy of the indices.
        scratch_bytes: triangles * sum(&scratch) + (vertices / 4).min(12 * triangles),
    }
}

/// Runs of at most `limit` triangles that cover a primitive, or one run if it can only be decoded whole.
pub fn runs(document: &Document, primitive: &Primitive, limit: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let count = triangle_count(document, primitive);
    let limit = if is_draco(primitive) { usize::MAX } else { limit };
    // Even without triangles there is a run, so that reading finds what may be wrong with the primitive.
    (0..count.max(1)).step_by(limit).map(move |start| start..count.min(start.saturating_add(limit)))
}

fn is_draco(primitive: &Primitive) -> bool {
    primitive.extensions.draco.is_some()
}

fn triangle_count(document: &Document, primitive: &Primitive) -> usize {
    let corners = count(document, primitive, primitive.indices.or(primitive.attributes.get("POSITION")));
    topology::triangle_count(primitive, corners)
}

/// An accessor's count, or less if its data could not bear that out.
fn count(document: &Document, primitive: &Primitive, id: Option<Id>) -> usize {
    let Some(accessor) = id.and_then(|id| document.root.accessors.get(id.index())) else { return 0 };
    let most = match (accessor.buffer_view, &accessor.sparse) {
        _ if is_draco(primitive) => document.budget.limit() / DRACO_SCRATCH,
        (Some(view), _) => document.view_length(view),
        (None, Some(sparse)) => document.view_length(sparse.indices.buffer_view).max(MAX_UNSTORED as u64),
        (None, None) => MAX_UNSTORED as u64,
    };
    accessor.count.0.min(most).min(u32::MAX.into()) as usize
}
