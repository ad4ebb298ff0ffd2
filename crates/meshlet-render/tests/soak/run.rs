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

/// One whose episode has much to draw, as the run checks.
const DEFAULT_SEED: u64 = 5;
const EPISODE_FRAMES: u64 = 40;
/// What tables of pipelines, reports and dropped objects may add to the heap, however long the run.
const HEAP_SLACK: usize = 1 << 20;

pub fn variable(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn heap_bytes() -> usize {
    let heap = HEAP.stats();
    heap.bytes_allocated - heap.bytes_deallocated
}

/// The bytes of the GPU's memory, once nothing is left of an episode.
fn at_rest(rig: &mut Rig) -> u64 {
    rig.offscreen.renderer.set_surface_shader(None).unwrap();
    // The first restores the queues' sizes, and the second draws with them.
    (0..2).for_each(|_| rig.reset());
    rig.device.allocated_bytes()
}

/// A renderer, and its bytes before any episode.
struct Rested {
    rig: Rig,
    bytes: u64,
}

impl Rested {
    fn new(options: DeviceOptions) -> Self {
        let mut rig = Rig::new(options);
        Self { bytes: at_rest(&mut rig), rig }
    }
}

#[test]
fn random_frames_are_silent_and_leak_nothing() {
    // The heap is the whole program's.
    let _turn = turn();
    let (first, frames, side) =
        (variable("SOAK_SEED", DEFAULT_SEED), variable("SOAK_FRAMES", 40), variable("SOAK_SIDE", 48));
    LazyLock::force(&SHADER);
    let mut rigs = vec![Rested::new(DeviceOptions::default())];
    let (mut heap, mut shown) = (heap_bytes(), 0);
    for seed in (first..).take(frames.div_ceil(EPISODE_FRAMES) as usize) {
        let is_lesser = seed % 4 == 0 && rigs[0].rig.device.capabilities().atomics_64;
        if is_lesser && rigs.len() == 1 {
            let before = heap_bytes();
            let lesser =
                DeviceOptions { without_atomics_64: true, without_block_compression: true, ..Default::default() };
            rigs.push(Rested::new(lesser));
            heap += heap_bytes() - before;
        }
        let (Rested { rig, bytes }, start) = (&mut rigs[usize::from(is_lesser)], Instant::now());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut episode = Episode::new(rig, seed, side as u32).unwrap();
            if !matches!(catch_unwind(AssertUnwindSafe(|| episode.play(EPISODE_FRAMES).unwrap())), Ok(())) {
                panic!("in frame {}, with {:?} and {:?}", episode.frames, episode.camera, episode.settings);
            }
            shown += episode.shown;
            drop(episode);
            let left = (at_rest(rig), heap_bytes());
            rig.assert_silent();
            println!("episode {seed}: {:.1?}; GPU and heap bytes at rest: {left:?}", start.elapsed());
            // Each frame that was in flight keeps its few bytes for reports.
            assert!(left.0 <= *bytes + (64 << 10) && left.1 <= heap + HEAP_SLACK, "{left:?}, from {bytes} and {heap}");
        }));
        assert!(outcome.is_ok(), "to repeat: SOAK_SEED={seed} SOAK_FRAMES={EPISODE_FRAMES} SOAK_SIDE={side}");
    }
    println!("{shown} frames that counted had clusters to draw");
    assert!(shown > 0 || frames <= EPISODE_FRAMES && first != DEFAULT_SEED, "the run shows nothing");
    rigs.into_iter().for_each(|it| it.rig.tear_down());
}
