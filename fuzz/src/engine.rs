//! What joins the bodies and mutators to libFuzzer.

use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::Mutate;

/// The most bytes that one mutation adds.
const GROWTH: usize = 64;

/// Keeps all work on the fuzzer's thread, so that an input always has the same coverage.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is no pool yet");
}

/// Applies a mutator to the first `size` bytes of `data`, and returns their new number.
pub fn apply(mutate: Mutate, data: &mut [u8], size: usize, seed: u32) -> usize {
    let mutated = mutate(&data[..size], &mut SmallRng::seed_from_u64(seed.into()), |bytes, _| {
        let size = bytes.len();
        bytes.resize(size + GROWTH, 0);
        let size = libfuzzer_sys::fuzzer_mutate(bytes, size, size + GROWTH);
        bytes.truncate(size);
    });
    data.get_mut(..mutated.len()).map_or(size, |room| {
        room.copy_from_slice(&mutated);
        mutated.len()
    })
}
