//! Buffers, accessors and meshes.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::{Id, Size};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Size,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Id,
    #[serde(default)]
    pub byte_offset: Size,
    pub byte_length: Size,
    #[serde(default)]
    pub byte_stride: Id,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression")]
    pub khr_meshopt: Option<Box<Meshopt>>,
    #[serde(rename = "EXT_meshopt_compression")]
    pub ext_meshopt: Option<Box<Meshopt>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: Id,
    #[serde(default)]
    pub byte_offset: Size,
    pub byte_length: Size,
    pub byte_stride: Id,
    pub count: Id,
    pub mode: MeshoptMode,
    #[serde(default)]
    pub filter: MeshoptFilter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum MeshoptMode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum MeshoptFilter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Id>,
    #[serde(default)]
    pub byte_offset: Size,
    pub component_type: Id,
    #[serde(default)]
    pub normalized: bool,
    pub count: Size,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Size,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseArray {
    pub buffer_view: Id,
    #[serde(default)]
    pub byte_offset: Size,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: Id,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Box<[Primitive]>,
    pub weights: Box<[f32]>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Id>,
    pub material: Option<Id>,
    pub mode: Option<Id>,
    pub targets: Box<[Attributes]>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Box<Draco>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Id,
    pub attributes: Attributes,
}

/// Indices by attribute name, sorted. A map would take ten times the memory in a file of a million meshes.
#[derive(Default)]
pub struct Attributes(Box<[(Box<str>, Id)]>);

impl Attributes {
    /// Of two with one name, the later counts.
    pub fn get(&self, name: &str) -> Option<Id> {
        let (found, id) = self.0[..self.0.partition_point(|(other, _)| **other <= *name)].last()?;
        (**found == *name).then_some(*id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Id)> {
        self.0.iter().map(|(name, id)| (&**name, *id))
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Attributes {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of attributes")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut entries: Box<[(Box<str>, Id)]> =
            std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>()?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self(entries))
    }
}
