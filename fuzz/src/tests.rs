//! Runs each body on its seeds, and on a few seeded mutations of them.

use std::path::Path;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{Mutate, builder, gltf, mlet, scrambled};

fn files(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(extension));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

#[expect(clippy::ptr_arg, reason = "libFuzzer's scrambling changes the length")]
fn scramble(bytes: &mut Vec<u8>, random: &mut SmallRng) {
    let index = random.random_range(0..bytes.len());
    bytes[index] = *[0, 0x7F, 0xFF, bytes[index] ^ 1, random.random()].choose(random).unwrap();
}

/// Fails too if so few mutations are accepted, or refused, that they cannot be reaching far.
fn exercise(body: fn(&[u8]) -> bool, mutate: Mutate, seeds: &[Vec<u8>], rounds: u64) {
    let accepts = |round: &u64| {
        let random = &mut SmallRng::seed_from_u64(*round);
        let seed = seeds.choose(random).unwrap().clone();
        let input = (0..random.random_range(1..4)).fold(seed, |input, _| mutate(&input, random, scramble));
        std::panic::catch_unwind(|| body(&input)).unwrap_or_else(|_| panic!("round {round} panics"))
    };
    let accepted = (0..rounds).filter(accepts).count() as u64;
    assert!((rounds / 20..rounds - rounds / 20).contains(&accepted), "{accepted} of {rounds} were accepted");
}

fn exercise_files(body: fn(&[u8]) -> bool, mutate: Mutate, seeds: &[Vec<u8>], rounds: u64) {
    assert_eq!(seeds.iter().position(|seed| !body(seed)), None, "this seed is refused");
    exercise(body, mutate, seeds, rounds);
}

#[test]
fn damaged_gltf_files_convert_or_give_an_error() {
    exercise_files(gltf::convert, gltf::mutate, &files("seeds/gltf", ""), 4000);
}

#[test]
fn damaged_images_import_or_give_an_error() {
    exercise_files(gltf::import_image, scrambled, &files("seeds/image", ""), 1000);
}

#[test]
fn damaged_draco_streams_import_or_give_an_error() {
    exercise_files(gltf::import_draco, scrambled, &files("seeds/draco", ""), 1000);
}

#[test]
fn crafted_mlet_files_load_or_give_an_error() {
    exercise_files(mlet::read, mlet::mutate, &files("../crates/meshlet-render/tests/gpu/format_1", ".mlet"), 200);
}

#[test]
fn odd_meshes_build_or_give_an_error() {
    let random = &mut SmallRng::seed_from_u64(0);
    let seeds: Vec<_> = (0..200).map(|_| (0..400).map(|_| random.random()).collect()).collect();
    exercise(builder::build, scrambled, &seeds, 200);
}
