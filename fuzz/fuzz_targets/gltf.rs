//! glTF files, through the importer, the builder and the writer.
#![no_main]

use meshlet_fuzz::{engine, gltf};

libfuzzer_sys::fuzz_target!(init: engine::use_one_thread(), |input: &[u8]| { gltf::convert(input); });
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, _most: usize, seed: u32| {
    engine::apply(gltf::mutate, data, size, seed)
});
