//! Reads one primitive: the vertices that its triangles name, with the attributes that its material needs.

use std::ops::Range;

use meshlet_format::source::{Detail, MorphTarget, Part, SourceMesh};

use super::{influences, normals, tangents, topology};
use crate::data::{Accessor, DracoMesh, Selection};
use crate::document::Document;
use crate::error::{Result, Within, ensure};
use crate::material::Materials;
use crate::schema::{Attributes, Primitive};

/// Some of the primitive's triangles as a mesh of one part, or of none if there are none.
pub fn read(
    document: &Document,
    primitive: &Primitive,
    materials: &Materials,
    joint_count: Option<usize>,
    triangles: Range<usize>,
    detail: Detail,
) -> Result<SourceMesh> {
    let compressed = primitive.extensions.draco.as_ref();
    let draco = compressed.map(|draco| DracoMesh::decode(document, draco.buffer_view)).transpose()?;
    let mut vertices = Vertices { document, primitive, draco, count: 0, used: Selection::Run(0..0) };
    let positions = vertices.open("POSITION").within(|| "POSITION")?.expect("a surface has positions");
    vertices.count = positions.sound_count().within(|| "POSITION")?;

    let mut indices = topology::triangles(document, primitive, vertices.draco.as_ref(), vertices.count, triangles)?;
    if indices.is_empty() {
        return Ok(SourceMesh::default());
    }
    vertices.used = Selection::compact(&mut indices);
    let positions = positions.read_finite(&vertices.used).within(|| "POSITION")?;
    let (material, needs) = materials.needs(primitive.material);
    let parts = vec![Part { triangle_count: indices.len() / 3, material, flat: true }];
    let mut mesh = SourceMesh { indices, parts, positions, ..SourceMesh::default() };
    if detail == Detail::Shape {
        return Ok(mesh);
    }

    mesh.normals = vertices.read("NORMAL", |accessor, used| accessor.read(used, normals::normalize))?;
    normals::mend(&mut mesh, &document.warnings);
    let flat = mesh.normals.is_empty();
    mesh.parts[0].flat = flat;

    for (uvs, set) in mesh.uvs.iter_mut().zip(&needs.uv_sets) {
        *uvs = vertices.read_uvs(&format!("TEXCOORD_{set}"))?;
    }
    mesh.colors = vertices.read("COLOR_0", read_colors)?;
    if let Some(joint_count) = joint_count {
        mesh.influences = influences::read(&vertices, joint_count)?;
    }
    let normal_map = needs.normal_map.filter(|_| !flat);
    if normal_map.is_some() {
        mesh.tangents = vertices.read("TANGENT", |accessor, used| accessor.read(used, tangents::normalize))?;
    }
    for (index, target) in primitive.targets.iter().enumerate() {
        let target = vertices.read_target(target, &mesh).within(|| format!("morph target {index}"))?;
        mesh.targets.push(target);
    }
    if let Some(normal_map) = normal_map {
        tangents::complete(&mut mesh, &normal_map, &document.budget)?;
    }
    Ok(mesh)
}

/// The vertex attributes of a primitive, whether they are compressed or not.
pub struct Vertices<'a> {
    pub document: &'a Document,
    primitive: &'a Primitive,
    draco: Option<DracoMesh>,
    count: usize,
    pub used: Selection,
}

impl<'a> Vertices<'a> {
    fn open(&self, name: &str) -> Result<Option<Accessor<'a>>> {
        let Some(id) = self.primitive.attributes.get(name) else { return Ok(None) };
        let unique_id = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        match self.draco.as_ref().zip(unique_id) {
            Some((draco, unique_id)) => draco.attribute(self.document, unique_id, id),
            None => Accessor::open(self.document, id),
        }
        .map(Some)
    }

    /// The values that `read` takes from an attribute, or none if the primitive lacks it.
    pub fn read<T>(&self, name: &str, read: impl FnOnce(Accessor, &Selection) -> Result<Vec<T>>) -> Result<Vec<T>> {
        self.open(name).and_then(|accessor| self.read_from(accessor, read)).within(|| name)
    }

    fn read_from<T>(
        &self,
        accessor: Option<Accessor>,
        read: impl FnOnce(Accessor, &Selection) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let count = accessor.declared_count();
        ensure!(count == self.count, "it has {count} values, but there are {} positions", self.count);
        read(accessor, &self.used)
    }

    fn read_uvs(&self, name: &str) -> Result<Vec<[f32; 2]>> {
        let warnings = &self.document.warnings;
        let uvs = self.read(name, |accessor, used| {
            accessor.read(used, |uvs: &mut [[f32; 2]]| {
                let is_bad = |uv: &[f32; 2]| !(uv[0].is_finite() && uv[1].is_finite());
                if uvs.iter().any(is_bad) {
                    warnings.add("texture coordinates that are not finite were set to zero");
                    uvs.iter_mut().filter(|uv| is_bad(uv)).for_each(|uv| *uv = [0.0; 2]);
                }
                Ok(())
            })
        })?;
        if uvs.is_empty() {
            warnings.add(format!("a material reads {name} on a primitive that has none, so its texture is one colour"));
            return self.document.budget.zeroed(self.used.len());
        }
        Ok(uvs)
    }

    /// The displacements of the attributes that `mesh` has.
    fn read_target(&self, target: &Attributes, mesh: &SourceMesh) -> Result<MorphTarget> {
        if target.iter().any(|(name, _)| name.starts_with("TEXCOORD_") || name.starts_with("COLOR_")) {
            self.document.warnings.add("morph targets of texture coordinates and colours were ignored");
        }
        let read = |name: &str, wanted: bool| {
            let accessor = target.get(name).filter(|_| wanted).map(|id| Accessor::open(self.document, id));
            self.read_from(accessor.transpose()?, |accessor, used| accessor.read_finite(used)).within(|| name)
        };
        Ok(MorphTarget {
            positions: read("POSITION", true)?,
            normals: read("NORMAL", !mesh.normals.is_empty())?,
            tangents: read("TANGENT", !mesh.tangents.is_empty())?,
        })
    }
}

/// Colours from zero to one, or none if all are white and so change nothing.
fn read_colors(accessor: Accessor, used: &Selection) -> Result<Vec<[f32; 4]>> {
    let has_alpha = accessor.width() == 4;
    let colors = accessor.normalized().read(used, |colors: &mut [[f32; 4]]| {
        for color in colors {
            *color = color.map(|channel| if channel.is_nan() { 1.0 } else { channel.clamp(0.0, 1.0) });
            if !has_alpha {
                color[3] = 1.0;
            }
        }
        Ok(())
    })?;
    Ok(if colors.iter().all(|&color| color == [1.0; 4]) { Vec::new() } else { colors })
}
