//! The bodies of the fuzz targets, and their mutators. `README.md` says how to run them.
//!
//! A body panics on a fault. Otherwise it says whether its input was accepted.

pub mod builder;
pub mod gltf;
pub mod mlet;

#[cfg(feature = "libfuzzer")]
pub mod engine;
#[cfg(test)]
mod tests;

use std::io::Cursor;

use meshlet_format::scene::Scene;
use meshlet_format::texture::Image;
use meshlet_format::{EncodedMesh, Reader, write_file};
use rand::rngs::SmallRng;

/// Changes bytes with no knowledge of their format.
pub type Scramble = fn(&mut Vec<u8>, &mut SmallRng);
/// Changes a file so that it still passes the outermost checks.
pub type Mutate = fn(&[u8], &mut SmallRng, Scramble) -> Vec<u8>;

/// What the builder has accepted must make a file that passes every check.
fn assert_verifies(scene: Scene, meshes: Vec<EncodedMesh>, images: &[Image]) {
    let mut file = Cursor::new(Vec::new());
    write_file(&mut file, scene, meshes, images).expect("a built scene can be written");
    Reader::open(file).and_then(|mut reader| reader.verify()).expect("a written file is valid");
}

fn scrambled(bytes: &[u8], random: &mut SmallRng, scramble: Scramble) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    scramble(&mut bytes, random);
    bytes
}
