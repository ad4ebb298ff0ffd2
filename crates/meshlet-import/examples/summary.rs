//! Imports a glTF file and prints what it holds: `cargo run --release -p meshlet-import --example summary -- FILE`.
//!
//! With `--bounds` after the file, it also prints the box around every unposed vertex of every instance.

use std::error::Error;
use std::time::Instant;

use glam::{DVec3, Vec3};
use meshlet_format::source::SourceScene;
use meshlet_import::{Imported, Options, import};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().ok_or("usage: summary FILE [--bounds]")?;
    let start = Instant::now();
    let Imported { source, warnings } = import(path.as_ref(), &Options::default())?;
    eprintln!("imported in {:.3} s", start.elapsed().as_secs_f64());

    let drawn = source.scene.nodes.iter().filter_map(|node| node.mesh);
    let triangles: usize = drawn.map(|mesh| source.meshes[mesh as usize].indices.len() / 3).sum();
    println!("{triangles} triangles, {} meshes, {} nodes", source.meshes.len(), source.scene.nodes.len());
    if arguments.any(|argument| argument == "--bounds") {
        let (low, high) = bounds(&source);
        println!("bounds {low} {high}");
    }
    for info in source.images.iter().map(|image| &image.info) {
        println!("image {}x{} {:?} {}", info.width, info.height, info.encoding, info.name);
    }
    warnings.iter().for_each(|warning| println!("warning: {warning}"));
    Ok(())
}

fn bounds(source: &SourceScene) -> (DVec3, DVec3) {
    let placed = source.scene.nodes.iter().zip(source.scene.world_transforms());
    placed
        .filter_map(|(node, world)| Some((&source.meshes[node.mesh? as usize].positions, world)))
        .flat_map(|(positions, world)| positions.iter().map(move |&p| world.transform_point3(Vec3::from(p).into())))
        .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
}
