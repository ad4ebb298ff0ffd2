//! `.mlet` files with valid checksums, through the reader.
#![no_main]

use meshlet_fuzz::{engine, mlet};

libfuzzer_sys::fuzz_target!(init: engine::use_one_thread(), |input: &[u8]| { mlet::read(input); });
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, _most: usize, seed: u32| {
    engine::apply(mlet::mutate, data, size, seed)
});
