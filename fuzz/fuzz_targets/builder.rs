//! Meshes and options, through the builder.
#![no_main]

use meshlet_fuzz::{builder, engine};

libfuzzer_sys::fuzz_target!(init: engine::use_one_thread(), |input: &[u8]| { builder::build(input); });
