//! Macros that declare an item in Rust and describe it in GLSL.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3, Vec4};

/// A buffer address. GLSL sees a `uvec2`, so that no device needs 64-bit integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Address([u32; 2]);

impl From<u64> for Address {
    fn from(address: u64) -> Self {
        Self([address as u32, (address >> 32) as u32])
    }
}

/// A type with a name in GLSL.
pub trait Glsl {
    /// That name.
    fn name() -> String;
}

macro_rules! names {
    ($($rust:ty => $glsl:literal),*) => {
        $(impl Glsl for $rust {
            fn name() -> String {
                $glsl.into()
            }
        })*
    };
}

names!(u32 => "uint", f32 => "float", Vec2 => "vec2", Vec3 => "vec3", Vec4 => "vec4", UVec2 => "uvec2", UVec4 => "uvec4", Address => "uvec2");

impl<T: Glsl, const N: usize> Glsl for [T; N] {
    fn name() -> String {
        format!("{}[{N}]", T::name())
    }
}

/// Declares a structure, and references to arrays of it: `NameArray` to read and `NameOutput` to write too.
pub fn declare(name: &str, size: usize, fields: &[(String, &str)]) -> String {
    let fields: String = fields.iter().map(|(kind, field)| format!("{kind} {field}; ")).collect();
    let layout =
        format!("layout(buffer_reference, scalar, buffer_reference_align = {})", 1 << size.trailing_zeros().min(4));
    format!(
        "struct {name} {{ {fields}}};\n\
         {layout} restrict readonly buffer {name}Array {{ {name} at[]; }};\n\
         {layout} buffer {name}Output {{ {name} at[]; }};\n"
    )
}

macro_rules! gpu_structs {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $kind:ty,)* })*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name {
                $($(#[$field_meta])* pub $field: $kind,)*
            }

            impl super::reflect::Glsl for $name {
                fn name() -> String {
                    stringify!($name).into()
                }
            }
        )*

        pub(super) fn structs() -> String {
            use super::reflect::{Glsl, declare};
            [$(declare(stringify!($name), size_of::<$name>(), &[$((<$kind>::name(), stringify!($field))),*])),*].concat()
        }
    };
}

macro_rules! gpu_constants {
    ($($(#[$meta:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$meta])* pub const $name: u32 = $value;)*

        pub(super) fn constants() -> String {
            [$(format!("const uint {} = {}u;\n", stringify!($name), $name)),*].concat()
        }
    };
}

/// Declares the specialization constants. Each field is a constant of the same name in capitals.
macro_rules! gpu_specialization {
    ($(#[$meta:meta])* struct $name:ident { $($(#[$field_meta:meta])* $field:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            /// The workgroup size of the shaders that have a choice: constant 0.
            pub group_size: u32,
            $($(#[$field_meta])* pub $field: u32,)*
        }

        pub(super) fn specialization() -> String {
            let declare = |(id, field): (u32, &str)| format!("layout(constant_id = {id}) const uint {} = 0;\n", field.to_uppercase());
            (1..).zip([$(stringify!($field)),*]).map(declare).collect()
        }
    };
}
