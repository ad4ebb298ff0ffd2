//! Image files, through the importer.
#![no_main]

use meshlet_fuzz::{engine, gltf};

libfuzzer_sys::fuzz_target!(init: engine::use_one_thread(), |input: &[u8]| { gltf::import_image(input); });
