//! An import in steps, for callers that must know what each step costs or cannot hold the whole scene.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use meshlet_format::material::Material;
use meshlet_format::scene::Scene;
use meshlet_format::source::{Detail, MeshSize, Pieces, SourceMesh, SourceScene};
use meshlet_format::texture::{Image, ImageInfo};

use crate::document::Document;
use crate::error::{Error, Result, try_map};
use crate::material::Materials;
use crate::mesh::{self, MeshUse};
use crate::scene::{self, Outline};
use crate::texture::Located;
use crate::{Imported, Options};

/// An open model. Its scene has been read and its files found, but no mesh or image has been read.
///
/// Either [`read_all`](Self::read_all), or read each image and go on [`with_images`](Self::with_images).
pub struct Model {
    document: Document,
    scene: Scene,
    meshes: Vec<MeshUse>,
    materials: Materials,
    images: Located,
}

impl Model {
    /// Opens one scene of a `.gltf` or `.glb` file.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let document = Document::open(path, options)?;
        let (scene, meshes) = scene::read(&document, options)?;
        let (materials, requests) = Materials::read(&document, &meshes, options)?;
        let images = requests.locate(&document, options.allow_missing_textures)?;
        Ok(Self { document, scene, meshes, materials, images })
    }

    /// The buffer and image files that were found, sorted, each as a path from where the model's own path starts.
    pub fn files(&self) -> Vec<PathBuf> {
        self.document.folder.opened()
    }

    /// About the most memory that it holds until it is dropped: the JSON, the scene, sparse data and decompressed views.
    pub fn resident_bytes(&self) -> u64 {
        self.document.resident_bytes().saturating_add(scene::bytes(&self.scene))
    }

    /// For each image, about the most memory that reading it takes.
    pub fn image_bytes(&self) -> Vec<u64> {
        self.images.working_bytes()
    }

    /// The size of each mesh, by the counts that the file states.
    pub fn mesh_sizes(&self) -> Vec<MeshSize> {
        self.meshes.iter().map(|used| mesh::size::of_mesh(&self.document, used, &self.materials)).collect()
    }

    /// Reads every mesh and image.
    pub fn read_all(self) -> Result<Imported> {
        // Decoding one large image or one Draco mesh is serial, so the two kinds of work run side by side.
        let failed = AtomicBool::new(false);
        let read = |_, used: &MeshUse| mesh::read(&self.document, used, &self.materials);
        let (meshes, images) = rayon::join(
            || try_map(&self.meshes, read).inspect_err(|_| failed.store(true, Ordering::Relaxed)),
            || self.images.convert_all(&self.document, &failed),
        );
        let (mut meshes, images) = (meshes?, images?);
        let rest = self.with_images(images.iter().map(|image| image.as_ref().map(|image| &image.info)));
        meshes.iter_mut().enumerate().for_each(|(index, mesh)| rest.complete(index, mesh));
        meshes.retain(|mesh| !mesh.parts.is_empty());
        let (scene, warnings) = rest.finish();
        Ok(Imported { source: SourceScene { scene, meshes, images: images.into_iter().flatten().collect() }, warnings })
    }

    /// Reads the image at this index in [`Self::image_bytes`]. `None` if it is missing and the options allow that.
    pub fn read_image(&self, index: usize) -> Result<Option<Image>> {
        self.images.convert(&self.document, index)
    }

    /// Takes the shape of each result of [`Self::read_image`], in order. The scene will index those that are `Some`.
    pub fn with_images<'a>(mut self, images: impl IntoIterator<Item = Option<&'a ImageInfo>>) -> Meshes {
        self.materials.set_images(images);
        Meshes { outlines: self.meshes.iter().map(|_| OnceLock::new()).collect(), model: self }
    }
}

/// The rest of an import once the images are known. Meshes have their indices in [`Model::mesh_sizes`].
pub struct Meshes {
    model: Model,
    /// Set for each mesh of which a triangle has been read.
    outlines: Vec<OnceLock<Outline>>,
}

impl Meshes {
    /// The scene's materials.
    pub fn materials(&self) -> &[Material] {
        self.model.materials.all()
    }

    /// A mesh's name, or empty.
    pub fn name(&self, index: usize) -> &str {
        self.model.meshes[index].source(&self.model.document).name.as_deref().unwrap_or_default()
    }

    /// Reads a whole mesh. One without parts has no triangles.
    pub fn read(&self, index: usize) -> Result<SourceMesh> {
        let mut mesh = mesh::read(&self.model.document, &self.model.meshes[index], &self.model.materials)?;
        self.complete(index, &mut mesh);
        Ok(mesh)
    }

    /// A mesh in pieces of at most this many triangles, except that a Draco primitive is one piece. `None` for a mesh
    /// with a skin or morph targets.
    pub fn pieces(&self, index: usize, triangles: usize) -> Option<MeshPieces<'_>> {
        let (document, used) = (&self.model.document, &self.model.meshes[index]);
        let source = used.source(document);
        if used.joint_count.is_some() || mesh::target_count(source) > 0 {
            return None;
        }
        let runs = mesh::surfaces(source).flat_map(|(number, primitive)| {
            mesh::size::runs(document, primitive, triangles.max(1)).map(move |run| (number, run))
        });
        Some(MeshPieces { meshes: self, index, runs: runs.collect() })
    }

    /// The scene and the warnings. The scene indexes, in order, the meshes of which a triangle has been read.
    pub fn finish(self) -> (Scene, Vec<String>) {
        let Model { document, mut scene, materials, .. } = self.model;
        let outlines: Vec<_> = self.outlines.into_iter().map(OnceLock::into_inner).collect();
        scene::drop_empty_meshes(&mut scene, &outlines);
        scene.materials = materials.into_all();
        if outlines.iter().all(Option::is_none) {
            document.warnings.add("the scene has no triangles");
        }
        (scene, document.warnings.into_vec())
    }

    fn complete(&self, index: usize, mesh: &mut SourceMesh) {
        if !mesh.parts.is_empty() {
            self.model.materials.fit(mesh);
            self.outlines[index].get_or_init(|| Outline::of(mesh));
        }
    }
}

/// One mesh, as runs of its primitives' triangles.
pub struct MeshPieces<'a> {
    meshes: &'a Meshes,
    index: usize,
    /// A primitive and some of its triangles.
    runs: Vec<(usize, Range<usize>)>,
}

impl Pieces for MeshPieces<'_> {
    type Error = Error;

    fn sizes(&self) -> Vec<MeshSize> {
        let Model { document, meshes, materials, .. } = &self.meshes.model;
        let primitives = &meshes[self.index].source(document).primitives;
        let size = |(number, run): &(usize, Range<usize>)| {
            mesh::size::of_run(document, &primitives[*number], materials, run.len() as u64)
        };
        self.runs.iter().map(size).collect()
    }

    fn read(&self, piece: usize, detail: Detail) -> Result<SourceMesh> {
        let Model { document, meshes, materials, .. } = &self.meshes.model;
        let (primitive, triangles) = self.runs[piece].clone();
        let mut mesh = mesh::read_piece(document, &meshes[self.index], materials, primitive, triangles, detail)?;
        self.meshes.complete(self.index, &mut mesh);
        Ok(mesh)
    }
}
