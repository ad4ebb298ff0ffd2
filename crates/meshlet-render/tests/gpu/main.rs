//! The renderer, on whichever Vulkan driver the loader finds and always under the validation layer.
//! `cargo xtask with` supplies software drivers.

mod antialiasing;
mod blending;
mod compaction;
mod culling;
mod deformation;
mod depth;
mod format_1;
mod lighting;
mod lod;
mod masks;
mod memory;
mod normals;
mod occlusion;
mod overflow;
mod portability;
mod rasterizers;
mod settings;
mod shadows;
mod slices;
mod support;
mod textures;
mod validation;
