//! Decodes primitives for `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};

use super::Accessor;
use super::accessor::width;
use super::component::Component;
use crate::document::Document;
use crate::error::{Error, Result, Within, bail, ensure};
use crate::schema::Id;

/// The triangles and attributes of one primitive.
pub struct DracoMesh(Mesh);

impl DracoMesh {
    pub fn decode(document: &Document, view: Id) -> Result<Self> {
        let bytes = document.view(view)?;
        document.budget.spend::<u8>(bytes.len() as usize)?;
        let bytes = bytes.load()?;
        let most = document.budget.limit();
        let limits = DecodeLimits::default().with_max_faces(most / 64).with_max_decoded_bytes(most);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&bytes).with_limits(limits), &mut mesh)
            .within(|| format!("the Draco data in buffer view {view} is damaged"))?;
        document.budget.spend::<[u32; 3]>(mesh.num_faces())?;
        let values = (0..mesh.num_attributes()).map(|index| mesh.attribute(index).buffer().data().len());
        document.budget.spend::<u8>(values.sum())?;
        Ok(Self(mesh))
    }

    /// Three for each triangle, not yet checked against the vertex count.
    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// The Draco attribute `unique_id`, as the accessor that describes it.
    ///
    /// The count is the stream's: encoders split vertices, and exporters do not always update the accessor.
    pub fn attribute<'a>(&self, document: &'a Document, unique_id: Id, accessor: Id) -> Result<Accessor<'a>> {
        let Some(attribute) = self.0.attribute_by_unique_id(unique_id.0) else {
            bail!("the Draco data has no attribute {unique_id}")
        };
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => bail!("Draco attribute {unique_id} has the type {other:?}, which glTF lacks"),
        };
        let width = width(document.root.accessors.find(accessor)?.shape);
        ensure!(
            width <= attribute.num_components().into(),
            "Draco attribute {unique_id} has fewer components than accessor {accessor}"
        );
        let (count, size, stride) = (self.0.num_points(), width * component.size(), attribute.byte_stride() as usize);
        let mut bytes = document.budget.zeroed(count.saturating_mul(size))?;
        for (point, element) in (0..).zip(bytes.chunks_exact_mut(size)) {
            let start = stride.saturating_mul(attribute.mapped_index(PointIndex(point)).0 as usize);
            let value = attribute.buffer().data().get(start..start.saturating_add(size));
            element.copy_from_slice(value.ok_or_else(|| Error::new("a Draco attribute lacks values"))?);
        }
        Accessor::decoded(document, accessor, component, count, bytes)
    }
}
