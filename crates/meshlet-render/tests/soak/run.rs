//! The run of episodes, and the memory that it leaves behind.

use std::alloc::System;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::time::Instant;

use meshlet_render::gpu::DeviceOptions;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::episode::{Episode, SHADER};
use crate::faults::turn;
use crate::support::rig::Rig;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const EPISODE_FRAMES: u64 = 40;
/// What tables of pipelines, reports and dropped objects may add to the heap, however long the run.
const HEAP_SLACK: usize = 1 << 20;

fn variable(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// The bytes of the GPU's memory and of the heap, once nothing is left of an episode.
fn at_rest(rig: &mut Rig) -> (u64, usize) {
    rig.offscreen.renderer.set_surface_shader(None).unwrap();
    // The first restores the queues' sizes, and the second draws with them.
    (0..2).for_each(|_| rig.reset());
    let heap = HEAP.stats();
    (rig.device.allocated_bytes(), heap.bytes_allocated - heap.bytes_deallocated)
}

#[test]
fn random_frames_are_silent_and_leak_nothing() {
    // The heap is the whole program's.
    let _turn = turn();
    let (first, frames, side) = (variable("SOAK_SEED", 1), variable("SOAK_FRAMES", 80), variable("SOAK_SIDE", 48));
    LazyLock::force(&SHADER);
    let lesser = DeviceOptions { without_atomics_64: true, without_block_compression: true, ..Default::default() };
    let mut rigs = [DeviceOptions::default(), lesser].map(|options| (Rig::new(options), 0));
    let heap = rigs.iter_mut().fold(0, |_, (rig, bytes)| {
        let heap;
        (*bytes, heap) = at_rest(rig);
        heap
    });
    for seed in (first..).take(frames.div_ceil(EPISODE_FRAMES) as usize) {
        // Two devices that can do the same would only compile each pipeline twice.
        let is_lesser = seed % 4 == 0 && rigs[0].0.device.capabilities().atomics_64;
        let ((rig, bytes), start) = (&mut rigs[usize::from(is_lesser)], Instant::now());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut episode = Episode::new(rig, seed, side as u32).unwrap();
            if !matches!(catch_unwind(AssertUnwindSafe(|| episode.play(EPISODE_FRAMES).unwrap())), Ok(())) {
                panic!("in frame {}, with {:?} and {:?}", episode.frames, episode.camera, episode.settings);
            }
            drop(episode);
            let left = at_rest(rig);
            rig.assert_silent();
            println!("episode {seed}: {:.1?}; GPU and heap bytes at rest: {left:?}", start.elapsed());
            // Each frame that was in flight keeps its few bytes for reports.
            assert!(left.0 <= *bytes + (64 << 10) && left.1 <= heap + HEAP_SLACK, "{left:?}, from {bytes} and {heap}");
        }));
        assert!(outcome.is_ok(), "to repeat: SOAK_SEED={seed} SOAK_FRAMES={EPISODE_FRAMES} SOAK_SIDE={side}");
    }
    rigs.into_iter().for_each(|(rig, _)| rig.tear_down());
}
