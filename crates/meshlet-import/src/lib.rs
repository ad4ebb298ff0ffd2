//! Reads glTF into a checked source scene. `docs/gltf.md` lists what is supported and the limits.
//!
//! ```no_run
//! let imported = meshlet_import::import("model.glb".as_ref(), &meshlet_import::Options::default())?;
//! println!("{} meshes", imported.source.meshes.len());
//! # Ok::<(), meshlet_import::Error>(())
//! ```

mod container;
mod data;
mod document;
mod error;
mod kept;
mod material;
mod mesh;
mod scene;
mod schema;
mod texture;
mod warnings;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use meshlet_format::source::SourceScene;

use document::Document;
pub use error::Error;
use material::Materials;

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
    let document = Document::open(path, options)?;
    let (mut scene, mesh_uses) = scene::read(&document, options)?;
    let (materials, requests) = Materials::read(&document, &mesh_uses, options)?;
    let located = requests.locate(&document, options.allow_missing_textures)?;

    // Decoding one large image or one Draco mesh is serial, so the two kinds of work run side by side.
    let failed = AtomicBool::new(false);
    let (meshes, images) = rayon::join(
        || mesh::read_all(&document, &mesh_uses, &materials).inspect_err(|_| failed.store(true, Ordering::Relaxed)),
        || located.convert(&failed),
    );
    let mut meshes = meshes?;
    scene::drop_empty_meshes(&mut scene, &mut meshes);
    let (materials, images) = materials.finish(images?, &mut meshes);
    scene.materials = materials;

    if meshes.is_empty() {
        document.warnings.add("the scene has no triangles");
    }
    Ok(Imported { source: SourceScene { scene, meshes, images }, warnings: document.warnings.into_vec() })
}
