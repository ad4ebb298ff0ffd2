//! Simplifies one group.

use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::patch::Patch;
use crate::vertices::{Attribute, Vertices};

pub(crate) struct Simplified {
    pub patch: Patch,
    pub error: f32,
}

impl Simplified {
    pub fn store(&self, pool: &Vertices) {
        self.patch.ids.iter().zip(&self.patch.vertices).for_each(|(&id, &vertex)| pool.set(id, vertex));
    }
}

pub(crate) fn simplify(
    pool: &Vertices,
    mut patch: Patch,
    locked: impl Fn(u32) -> bool,
    target: usize,
    inherited: f32,
) -> Simplified {
    let positions: Vec<_> = patch.vertices.iter().map(|v| v.position.as_vec3()).collect();
    let locks: Vec<_> = patch.vertices.iter().map(|v| locked(v.point)).collect();
    let field = pool.fields.iter().find(|field| field.attribute == Attribute::Normal);
    let normals: Vec<_> =
        patch.ids.iter().flat_map(|&id| field.map_or([0.0; 4], |&f| pool.value(id, f).to_array())).collect();
    let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).expect("whole vertices");
    let mut error = 0.0;
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::ErrorClamped;
    let indices = meshopt::simplify_with_attributes_and_locks(
        patch.triangles.as_flattened(),
        &adapter,
        &normals,
        &[0.5; 3],
        16,
        &locks,
        target * 3,
        f32::MAX,
        options,
        Some(&mut error),
    );
    if !indices.is_empty() {
        patch.triangles = indices.as_chunks().0.to_vec();
    }
    Simplified { patch, error: error.max(inherited).max(0.5) }
}
