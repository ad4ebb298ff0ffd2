//! Reads and builds a model within a budget: all at once if it fits, and otherwise a few images or meshes at a time.

use std::path::Path;

use meshlet_build::{LargeError, Workspace, build_large, build_mesh, memory_for, table_bytes};
use meshlet_format::cluster::Cluster;
use meshlet_format::material::{Material, RasterClass};
use meshlet_format::scene::Scene;
use meshlet_format::source::{MeshSize, SourceMesh, SourceScene};
use meshlet_format::texture::Image;
use meshlet_format::{EncodedImage, EncodedMesh, Spool, encode_group};
use meshlet_import::{Imported, Meshes, Model};
use rayon::prelude::*;

use crate::budget::Budget;
use crate::{BuildOptions, Error, Event};

/// A large mesh is read in pieces with one triangle for each this many bytes of free memory, within the limits below.
const BYTES_PER_PIECE_TRIANGLE: u64 = 2048;
/// Pieces repeat the vertices that they share, so smaller ones cost more disk. Larger ones leave the cache.
const PIECE_TRIANGLES: [u64; 2] = [1 << 12, 1 << 19];
/// What stays in memory until the end.
const HELD: &str = "its JSON, compressed buffers and tables";

/// A scene that is ready to be written.
pub(crate) struct Encoded {
    pub scene: Scene,
    pub meshes: Vec<EncodedMesh>,
    pub images: Vec<EncodedImage>,
}

/// Turns source meshes and images into their stored forms.
pub(crate) struct Encoder<'a> {
    pub options: &'a BuildOptions,
    /// Where temporary files go.
    pub folder: &'a Path,
    pub spool: Spool,
    pub report: &'a (dyn Fn(Event) + Sync),
}

impl Encoder<'_> {
    pub fn model(&self, model: Model, mut budget: Budget) -> Result<Encoded, Error> {
        let (images, sizes) = (model.image_bytes(), model.mesh_sizes());
        let meshes: Vec<_> = sizes.iter().map(|size| memory_for(size, self.options)).collect();
        budget.require(model.resident_bytes().saturating_add(self.tables(&sizes)), || HELD.into())?;
        budget.hold(model.resident_bytes(), HELD)?;
        if images.iter().chain(&meshes).copied().fold(0, u64::saturating_add) <= budget.free() {
            let Imported { source, warnings } = model.read_all()?;
            self.warn(&warnings);
            return self.scene(source);
        }

        let images = self.images_in_batches(&model, &images, &budget)?;
        let source = model.with_images(images.iter().map(|image| image.as_ref().map(EncodedImage::info)));
        (self.report)(Event::Building { triangles: sizes.iter().map(|size| size.triangles).sum() });
        let mut meshes = self.meshes_in_batches(&source, &sizes, &meshes, budget)?;
        meshes.retain(|mesh| mesh.mesh.source_triangles > 0);
        let (scene, warnings) = source.finish();
        self.warn(&warnings);
        Ok(Encoded { scene, meshes, images: images.into_iter().flatten().collect() })
    }

    /// Builds all meshes at once.
    pub fn scene(&self, SourceScene { scene, meshes, images }: SourceScene) -> Result<Encoded, Error> {
        (self.report)(Event::Building { triangles: meshes.iter().map(|mesh| mesh.indices.len() as u64 / 3).sum() });
        let classes = classes(&scene.materials);
        let meshes =
            in_order(meshes.into_par_iter().enumerate().map(|(index, mesh)| self.mesh(index, mesh, &classes)))?;
        Ok(Encoded { scene, meshes, images: in_order(images.into_par_iter().map(|image| self.image(image)))? })
    }

    /// `needs` is the memory for each.
    fn images_in_batches(
        &self,
        model: &Model,
        needs: &[u64],
        budget: &Budget,
    ) -> Result<Vec<Option<EncodedImage>>, Error> {
        budget.require(needs.iter().copied().max().unwrap_or(0), || "its largest image".into())?;
        let mut images = Vec::new();
        while images.len() < needs.len() {
            let encode = |index| model.read_image(index)?.map(|image| self.image(image)).transpose();
            images.extend(in_order(budget.batch(needs, images.len()).into_par_iter().map(encode))?);
        }
        Ok(images)
    }

    fn meshes_in_batches(
        &self,
        source: &Meshes,
        sizes: &[MeshSize],
        needs: &[u64],
        mut budget: Budget,
    ) -> Result<Vec<EncodedMesh>, Error> {
        if needs.iter().any(|&whole| whole > budget.free()) {
            // What fits whole is still built whole, and what has to be decoded whole still can be.
            let least = |(size, &whole): (&MeshSize, &u64)| {
                if whole <= budget.free() { whole } else { size.scratch_bytes.saturating_mul(3) }
            };
            let least = sizes.iter().zip(needs).map(least).fold(0, u64::max);
            self.spool.allow(budget.spare(least.saturating_add(self.tables(sizes))));
        }
        let (classes, mut meshes) = (classes(source.materials()), Vec::with_capacity(sizes.len()));
        while meshes.len() < sizes.len() {
            let batch = budget.batch(needs, meshes.len());
            if needs[batch.start] > budget.free() {
                meshes.push(self.large_mesh(source, batch.start, needs[batch.start], &classes, &budget)?);
            } else {
                let build = |index| self.mesh(index, source.read(index)?, &classes);
                meshes.extend(in_order(batch.clone().into_par_iter().map(build))?);
            }
            budget.hold(self.tables(&sizes[batch]), HELD)?;
        }
        Ok(meshes)
    }

    fn tables(&self, sizes: &[MeshSize]) -> u64 {
        sizes.iter().map(|size| table_bytes(size, self.options)).fold(0, u64::saturating_add)
    }

    fn image(&self, image: Image) -> Result<EncodedImage, Error> {
        EncodedImage::new(image)?.spool(&self.spool).map_err(|cause| self.cannot_spool(cause))
    }

    fn mesh(&self, index: usize, mesh: SourceMesh, classes: &[RasterClass]) -> Result<EncodedMesh, Error> {
        let name = mesh.name.clone();
        let pack = |clusters: &[Cluster]| encode_group(clusters).spool(&self.spool);
        let built = build_mesh(mesh, classes, self.options, pack, |triangles| self.progress(triangles));
        let built = built.map_err(|cause| Error::Build { index, name, cause })?;
        let encoded = built.packed.into_iter().collect::<Result<_, _>>().map_err(|cause| self.cannot_spool(cause))?;
        Ok(EncodedMesh { mesh: built.mesh, groups: built.groups, encoded })
    }

    /// `whole` is the memory that building it in one piece would take.
    fn large_mesh(
        &self,
        source: &Meshes,
        index: usize,
        whole: u64,
        classes: &[RasterClass],
        budget: &Budget,
    ) -> Result<EncodedMesh, Error> {
        let name = source.name(index).to_owned();
        let triangles = (budget.free() / BYTES_PER_PIECE_TRIANGLE).clamp(PIECE_TRIANGLES[0], PIECE_TRIANGLES[1]);
        let Some(pieces) = source.pieces(index, triangles as usize) else {
            return Err(budget.too_small(whole, format!("mesh {index}, which deforms and so is built whole")));
        };
        let workspace = Workspace { memory: budget.free(), spool: &self.spool };
        let built = build_large(&pieces, classes, self.options, workspace, |triangles| self.progress(triangles));
        let mut built = built.map_err(|error| match error {
            LargeError::Source(cause) => cause.into(),
            LargeError::Mesh(cause) => Error::Build { index, name: name.clone(), cause },
            LargeError::Io(cause) => self.cannot_spool(cause),
            // Later steps may need more than the one that failed, and each attempt can take minutes.
            LargeError::Memory { needed } => {
                budget.too_small(needed.saturating_mul(2).min(whole), format!("mesh {index}"))
            }
        })?;
        built.mesh.name = name;
        Ok(built)
    }

    fn warn(&self, warnings: &[String]) {
        warnings.iter().for_each(|warning| (self.report)(Event::Warning(warning)));
    }

    fn progress(&self, triangles: u64) {
        (self.report)(Event::Built { triangles });
    }

    fn cannot_spool(&self, cause: std::io::Error) -> Error {
        Error::Temporary { folder: self.folder.to_owned(), cause }
    }
}

fn classes(materials: &[Material]) -> Vec<RasterClass> {
    materials.iter().map(Material::raster_class).collect()
}

/// Collecting every result first reports the same failure at any thread count.
fn in_order<T: Send>(results: impl IndexedParallelIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}
