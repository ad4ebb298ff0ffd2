//! Times a whole conversion against meshoptimizer's `clod_build` alone, on the same meshes.
//!
//!     cargo run --release -p meshletize --example versus_clod -- SCENE.glb [THREADS]
//!
//! The conversion reads, builds, compresses and writes, on two threads unless told otherwise. `clod_build` has one
//! thread, gets its meshes in memory with normals weighted 0.5, and its output is only counted.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use meshlet_format::source::SourceMesh;
use meshopt::{ClodMesh, VertexDataAdapter, clod_build, clod_default_config};

const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let input = PathBuf::from(arguments.next().context("usage: versus_clod SCENE.glb [THREADS]")?);
    let threads = arguments.next().map_or(Ok(2), |text| text.parse()).context("THREADS must be a number")?;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;

    let (mut ours, mut theirs) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        ours = ours.min(time_conversion(&input)?);
        let meshes = meshlet_import::import(&input, &meshlet_import::Options::default())?.source.meshes;
        theirs = theirs.min(meshes.iter().map(time_clod_build).sum::<Result<_>>()?);
    }
    println!("best of {ROUNDS}");
    println!("meshletize, whole run, {threads} threads: {ours:.2?}");
    println!("clod_build alone: {theirs:.2?}");
    println!("ratio: {:.2}", ours.as_secs_f64() / theirs.as_secs_f64());
    Ok(())
}

fn time_conversion(input: &Path) -> Result<Duration> {
    let folder = tempfile::tempdir()?;
    let start = Instant::now();
    meshletize::convert(input, &folder.path().join("scene.mlet"), &meshletize::Options::default(), |_| {})?;
    Ok(start.elapsed())
}

fn time_clod_build(source: &SourceMesh) -> Result<Duration> {
    const STRIDE: usize = size_of::<[f32; 3]>();
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&source.positions), STRIDE, 0)?;
    let mut mesh = ClodMesh::new(&source.indices, &positions);
    if !source.normals.is_empty() {
        mesh.vertex_attributes = source.normals.as_flattened();
        mesh.vertex_attributes_stride = STRIDE;
        mesh.attribute_weights = &[0.5; 3];
    }
    let (start, mut groups) = (Instant::now(), 0);
    clod_build(clod_default_config(128), &mesh, |_, _| {
        groups += 1;
        groups - 1
    });
    Ok(start.elapsed())
}
