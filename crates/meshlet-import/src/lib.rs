//! Reads glTF into a checked source scene. `docs/gltf.md` lists what is supported and the limits.
//!
//! ```no_run
//! let imported = meshlet_import::import("model.glb".as_ref(), &meshlet_import::Options::default())?;
//! println!("{} meshes", imported.source.meshes.len());
//! # Ok::<(), meshlet_import::Error>(())
//! ```
//!
//! [`Model`] reads the same in steps: an image, a mesh or a piece of a mesh at a time.

mod container;
mod data;
mod document;
mod error;
mod kept;
mod material;
mod mesh;
mod model;
mod scene;
mod schema;
mod texture;
mod warnings;

use std::path::Path;

use meshlet_format::source::SourceScene;

pub use error::Error;
pub use model::{MeshPieces, Meshes, Model};

/// How to read a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The scene to read, instead of the file's default.
    pub scene: Option<usize>,
    /// The axis that points up in the file. In the result, Y does.
    pub up: Up,
    /// Draws back faces whatever the materials say.
    pub double_sided: bool,
    /// Leaves out a texture that is missing or cannot be decoded, with a warning instead of an error.
    pub allow_missing_textures: bool,
    /// Follows URIs to any local file. A model can then copy private files into its output.
    pub allow_outside_files: bool,
}

/// The axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// As glTF specifies.
    #[default]
    Y,
    /// As in many scans and CAD exports.
    Z,
}

/// The result of an import.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The chosen scene, with only the meshes, materials and images that it uses.
    pub source: SourceScene,
    /// What was skipped or mended, one line each, to be shown to the user.
    pub warnings: Vec<String>,
}

/// Reads one scene of a `.gltf` or `.glb` file, on rayon's current pool. The result is the same at any thread count.
///
/// # Errors
///
/// If a file cannot be read, breaks the specification in a way that has no clear mend, needs an unsupported
/// extension, or passes a limit.
pub fn import(path: &Path, options: &Options) -> Result<Imported, Error> {
    Model::open(path, options)?.read_all()
}
