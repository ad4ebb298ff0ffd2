//! The `.mlet` file: types, writer and checked reader. `docs/format.md` specifies the bytes.

pub mod cluster;
pub mod geometry;
pub mod material;
pub mod scene;
pub mod source;
pub mod texture;

pub use glam;
