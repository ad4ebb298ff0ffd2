//! The number types that accessors store, and their conversion to the types that the scene holds.

use bytemuck::Pod;

use crate::error::{Result, bail};
use crate::schema::Id;

/// How one component is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn from_id(id: Id) -> Result<Self> {
        Ok(match id.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("component type {id} is not one of glTF's"),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// A type that components are read as.
pub trait Number: Pod + Send + Sync {
    /// The component with the same bytes.
    const SAME: Component;
    /// The components that convert to it.
    const ACCEPTS: &[Component];

    /// Converts the little-endian component that `bytes` starts with.
    fn convert(component: Component, normalized: bool, bytes: &[u8]) -> Self;
}

fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("an element holds all its components")
}

impl Number for f32 {
    const SAME: Component = Component::F32;
    const ACCEPTS: &[Component] =
        &[Component::I8, Component::U8, Component::I16, Component::U16, Component::U32, Component::F32];

    #[inline]
    fn convert(component: Component, normalized: bool, bytes: &[u8]) -> Self {
        let (value, one) = match component {
            Component::I8 => (i8::from_le_bytes(first(bytes)).into(), i8::MAX.into()),
            Component::U8 => (bytes[0].into(), u8::MAX.into()),
            Component::I16 => (i16::from_le_bytes(first(bytes)).into(), i16::MAX.into()),
            Component::U16 => (u16::from_le_bytes(first(bytes)).into(), u16::MAX.into()),
            Component::U32 => (u32::from_le_bytes(first(bytes)) as f32, u32::MAX as f32),
            Component::F32 => return f32::from_le_bytes(first(bytes)),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }
}

impl Number for u32 {
    const SAME: Component = Component::U32;
    const ACCEPTS: &[Component] = &[Component::U8, Component::U16, Component::U32];

    #[inline]
    fn convert(component: Component, _normalized: bool, bytes: &[u8]) -> Self {
        match component.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes(first(bytes)).into(),
            _ => u32::from_le_bytes(first(bytes)),
        }
    }
}
