//! Running out of memory and losing the device, at every call where that can happen.

use std::io::Cursor;
use std::sync::Arc;

use meshlet_render::glam::{DAffine3, Vec3};
use meshlet_render::gpu::{self, Buffer, Device, Memory, Queue, ValidationLog, Work};
use meshlet_render::material::Slot;
use meshlet_render::{Budgets, Error, Result, Scene, Settings, Show};

use crate::faults::{self, Fault};
use crate::run::variable;
use crate::support::looks::{image, matte, one_sided, texture, textured};
use crate::support::rig::Rig;
use crate::support::shapes::{quad, rock};
use crate::support::views::{front, plain};
use crate::support::world::{World, at, sized};

/// One file to load whole, and one that streams both pages and mip levels within these budgets.
struct Files {
    whole: Vec<u8>,
    streamed: Vec<u8>,
    budgets: Budgets,
}

impl Files {
    fn new() -> Self {
        let mut streamed = World::of(rock(24, 0.2), matte(Vec3::Y)).with_clusters(8, 4);
        let pattern = streamed.image(image([128; 2], true, |level, x, _| [40 * level as u8, 2 * x as u8, 0, 255]));
        streamed.add(
            quad(),
            textured(one_sided(), texture(Slot::BaseColor, pattern)),
            at(0.0, 0.0, -1.0) * sized(40.0),
        );
        let (whole, streamed) = (World::of(rock(2, 0.1), matte(Vec3::X)).file(), streamed.file());
        Self { whole, streamed, budgets: Budgets { geometry: 700_000, textures: 100_000 } }
    }
}

fn settings(size: [u32; 2]) -> Settings {
    Settings { show: Show::BaseColor, occlusion: false, ..plain(size) }
}

/// Calls again if memory has run out, as a program would after freeing some.
fn twice<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    match call() {
        Err(Error::Gpu(error)) if error.is_out_of_memory() => {
            assert!(error.to_string().starts_with("out of GPU memory"), "{error}");
            call()
        }
        result => result,
    }
}

/// Loads, draws, edits, streams and resizes. Returns the last picture.
fn load_and_draw(rig: &mut Rig, files: &Files) -> Result<Vec<u8>> {
    let scene = twice(|| Scene::with_budgets(&rig.device, files.budgets))?;
    rig.offscreen.renderer.set_scene(scene)?;
    let whole = twice(|| rig.scene().load_asset(Cursor::new(&files.whole)))?;
    let first = twice(|| rig.scene().add_instance(whole, DAffine3::IDENTITY))?;
    twice(|| rig.offscreen.submit(&front(4.0), &settings([9, 7])))?;

    let streamed = twice(|| rig.scene().stream_asset(Cursor::new(files.streamed.clone())))?;
    twice(|| rig.scene().add_instance(streamed, DAffine3::IDENTITY))?;
    rig.scene().set_transform(first, at(1.5, 1.0, 1.0) * sized(0.5))?;
    for step in 0..40 {
        twice(|| rig.scene().add_instance(whole, at(-2.0 + 0.1 * f64::from(step), -1.5, 0.0) * sized(0.1)))?;
    }
    twice(|| rig.offscreen.picture(&front(4.0), &settings([24, 18])))
}

fn bytes_at_rest(rig: &mut Rig) -> u64 {
    rig.reset();
    rig.assert_silent();
    rig.device.allocated_bytes()
}

/// One renderer goes through all of it, since a software driver takes seconds to make its pipelines.
#[test]
fn shortages_are_survived_and_a_lost_device_can_be_dropped() {
    let (_turn, mut rig, files) = (faults::turn(), faults::rig(), Files::new());
    whichever_allocation_fails_the_next_try_gives_the_same_picture(&mut rig, &files);
    what_does_not_fit_the_memory_limit_leaves_room_for_what_does(&mut rig, &files);
    lose(rig, &files, Fault::Loss, 7);
}

#[test]
#[ignore = "it makes the pipelines again for each loss"]
fn a_renderer_can_be_lost_at_any_call() {
    let (_turn, files) = (faults::turn(), Files::new());
    for (fault, calls) in (0..9).map(|calls| (Fault::Loss, calls)).chain((0..4).map(|calls| (Fault::Refusal, calls))) {
        lose(faults::rig(), &files, fault, calls);
    }
}

#[test]
fn a_queue_can_be_lost_at_any_call() {
    let _turn = faults::turn();
    for (fault, calls) in (0..7).flat_map(|calls| [(Fault::Loss, calls), (Fault::Refusal, calls)]) {
        let log = ValidationLog::default();
        let device = Device::new(&faults::instance(&log), Default::default()).unwrap();
        let mut queue = Queue::new(&device).unwrap();
        let mut frame = || {
            queue.submit(|commands| {
                commands.fill(&Buffer::new(&device, "a test", 64, Memory::Device)?, 0);
                commands.split();
                commands.barrier(Work::Any);
                Ok::<_, gpu::Error>(())
            })
        };
        faults::arm(fault, calls);
        assert!((0..4).any(|_| frame().is_err()));
        assert!(matches!(frame(), Err(gpu::Error::DeviceLost)), "{fault:?} after {calls} calls");
        drop(queue);
        assert!(Arc::into_inner(device).is_some(), "something still holds the device");
        assert_eq!(log.take(), Vec::<String>::new());
    }
}

fn whichever_allocation_fails_the_next_try_gives_the_same_picture(rig: &mut Rig, files: &Files) {
    // The first run makes the pipelines, and fails to make one.
    faults::arm(Fault::NoShader, 2);
    let expected = load_and_draw(rig, files).unwrap();
    assert!(faults::disarm());
    assert!(2 * rig.scene().geometry_bytes() > files.budgets.geometry, "it streams: {}", rig.scene().geometry_bytes());
    let bytes = bytes_at_rest(rig);
    for calls in (0..).step_by(variable("SOAK_STEP", 13) as usize) {
        faults::arm(Fault::Shortage, calls);
        let picture = load_and_draw(rig, files).unwrap();
        if !faults::disarm() {
            assert!(calls > 60, "only {calls} calls could fail");
            return println!("about {calls} calls could fail");
        }
        assert!(picture == expected, "the picture differs after call {calls} failed");
        assert_eq!(bytes_at_rest(rig), bytes, "after call {calls} failed");
    }
}

fn what_does_not_fit_the_memory_limit_leaves_room_for_what_does(rig: &mut Rig, files: &Files) {
    let is_short = |error: Error| matches!(error, Error::Gpu(gpu::Error::OutOfMemory { .. }));
    rig.clear_with(Budgets { geometry: 1 << 30, textures: 1 << 30 });
    let asset = rig.scene().load_asset(Cursor::new(&files.whole)).unwrap();
    rig.scene().add_instance(asset, DAffine3::IDENTITY).unwrap();
    let small = rig.offscreen.picture(&front(4.0), &settings([24, 18])).unwrap();
    rig.offscreen.draw(&front(4.0), &settings([256; 2])).unwrap();
    // There is room for a second picture, but not for two of every target.
    rig.device.set_memory_limit(rig.device.allocated_bytes() + 5 * 256 * 256);
    rig.offscreen.draw(&front(4.0), &settings([255; 2])).unwrap();
    assert!(is_short(rig.offscreen.draw(&front(4.0), &settings([2048; 2])).unwrap_err()));
    assert!(rig.offscreen.picture(&front(4.0), &settings([24, 18])).unwrap() == small);

    let mut large = World::of(rock(2, 0.1), one_sided());
    (0..8).for_each(|_| _ = large.image(image([512; 2], false, |_, _, _| [0; 4])));
    assert!(is_short(rig.scene().load_asset(Cursor::new(large.file())).unwrap_err()));
    rig.offscreen.draw(&front(4.0), &settings([256; 2])).unwrap();
    rig.device.set_memory_limit(u64::MAX);
}

fn lose(mut rig: Rig, files: &Files, fault: Fault, calls: i64) {
    faults::arm(fault, calls);
    let first = load_and_draw(&mut rig, files).unwrap_err();
    for error in [first, rig.offscreen.draw(&front(4.0), &settings([9, 7])).unwrap_err()] {
        assert!(error.to_string().starts_with("the GPU was lost"), "{fault:?} after {calls} calls: {error}");
    }
    rig.tear_down();
}
