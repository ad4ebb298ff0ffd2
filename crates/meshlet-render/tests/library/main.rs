//! The library as a program uses it, on whichever Vulkan driver the loader finds and always under the validation layer.

mod animation;
mod disk;
mod docs;
mod editing;
mod examples;
mod handles;
mod hlsl;
mod host;
mod lights;
mod limits;
mod motion;
mod random_edits;
mod stage;
mod streamed_geometry;
mod streamed_textures;
#[allow(dead_code)]
#[path = "../gpu/support/mod.rs"]
mod support;
mod surface_shaders;
