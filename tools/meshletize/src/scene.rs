//! Builds every mesh of a scene and writes the result.

use std::io::{Seek, Write};

use meshlet_build::{BuiltMesh, Options, build_mesh};
use meshlet_format::material::Material;
use meshlet_format::source::{SourceMesh, SourceScene};
use meshlet_format::{EncodedMesh, Summary, encode_group, write_file};
use rayon::prelude::*;

use crate::Error;

/// Builds a scene's meshes in parallel, and writes the whole `.mlet` file from the start of `out`.
///
/// `progress` is called from many threads, as by [`build_mesh`].
pub fn write_scene(
    source: SourceScene,
    options: &Options,
    out: impl Write + Seek,
    progress: impl Fn(u64) + Sync,
) -> Result<Summary, Error> {
    let meshes = build_meshes(source.meshes, &source.scene.materials, options, progress)?;
    Ok(write_file(out, source.scene, meshes, &source.images)?)
}

pub(crate) fn build_meshes(
    meshes: Vec<SourceMesh>,
    materials: &[Material],
    options: &Options,
    progress: impl Fn(u64) + Sync,
) -> Result<Vec<EncodedMesh>, Error> {
    let classes: Vec<_> = materials.iter().map(Material::raster_class).collect();
    let build = |(index, mesh): (usize, SourceMesh)| {
        let name = mesh.name.clone();
        match build_mesh(mesh, &classes, options, encode_group, &progress) {
            Ok(BuiltMesh { mesh, groups, packed }) => Ok(EncodedMesh { mesh, groups, encoded: packed }),
            Err(cause) => Err(Error::Build { index, name, cause }),
        }
    };
    // Collecting every result first reports the same bad mesh at any thread count.
    let results: Vec<_> = meshes.into_par_iter().enumerate().map(build).collect();
    results.into_iter().collect()
}
