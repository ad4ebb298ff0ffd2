//! The renderer's SPIR-V and the structures it shares with Rust. The GLSL side of each is generated from [`layout`].

pub mod layout;

macro_rules! shaders {
    ($($name:ident: $source:literal,)*) => {
        /// A compiled shader.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Shader {
            $(#[doc = $source] $name,)*
        }

        impl Shader {
            /// Every shader.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its SPIR-V.
            pub fn spirv(self) -> Vec<u32> {
                bytemuck::pod_collect_to_vec::<u8, u32>(match self {
                    $(Self::$name => include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".spv")),)*
                })
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
