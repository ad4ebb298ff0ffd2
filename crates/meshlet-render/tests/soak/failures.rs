//! Running out of memory and losing the device, at every call where that can happen.

use std::io::Cursor;

use meshlet_render::glam::{DAffine3, Vec3};
use meshlet_render::gpu::{self, Queue};
use meshlet_render::material::Slot;
use meshlet_render::{Budgets, Error, Result, Scene, Settings, Show};

use crate::faults::{self, Fault};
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

#[test]
fn whichever_allocation_fails_the_next_try_gives_the_same_picture_and_nothing_leaks() {
    let (_turn, mut rig, files) = (faults::turn(), faults::rig(), Files::new());
    // The first run makes the pipelines, and fails to make one.
    faults::arm(Fault::Shortage, 60);
    load_and_draw(&mut rig, &files).unwrap();
    assert!(faults::disarm());
    let expected = load_and_draw(&mut rig, &files).unwrap();
    assert!(2 * rig.scene().geometry_bytes() > files.budgets.geometry, "it streams: {}", rig.scene().geometry_bytes());
    let bytes = bytes_at_rest(&mut rig);
    for calls in 0.. {
        faults::arm(Fault::Shortage, calls);
        let picture = load_and_draw(&mut rig, &files).unwrap();
        if !faults::disarm() {
            assert!(calls > 60, "only {calls} calls could fail");
            break;
        }
        assert!(picture == expected, "the picture differs after call {calls} failed");
        assert_eq!(bytes_at_rest(&mut rig), bytes, "after call {calls} failed");
    }
    rig.tear_down();
}

#[test]
fn what_does_not_fit_the_memory_limit_leaves_room_for_what_does() {
    let (_turn, mut rig, files) = (faults::turn(), faults::rig(), Files::new());
    let is_short = |error: Error| matches!(error, Error::Gpu(gpu::Error::OutOfMemory { .. }));
    rig.show_whole(&files.whole);
    let mut held = |size| {
        let picture = rig.offscreen.picture(&front(4.0), &settings(size)).unwrap();
        (picture, rig.device.allocated_bytes())
    };
    let ((small, _), (_, most)) = (held([24, 18]), held([512, 512]));
    // There is room for a second picture, but not for two of every target.
    rig.device.set_memory_limit(most + 5 * 512 * 512);
    rig.offscreen.draw(&front(4.0), &settings([511, 511])).unwrap();
    assert!(is_short(rig.offscreen.draw(&front(4.0), &settings([2048, 2048])).unwrap_err()));
    assert!(rig.offscreen.picture(&front(4.0), &settings([24, 18])).unwrap() == small);

    let mut large = World::of(rock(2, 0.1), one_sided());
    (0..8).for_each(|_| _ = large.image(image([512; 2], false, |_, _, _| [0; 4])));
    assert!(is_short(rig.scene().load_asset(Cursor::new(large.file())).unwrap_err()));
    rig.offscreen.draw(&front(4.0), &settings([512, 512])).unwrap();
    rig.tear_down();
}

#[test]
fn a_lost_device_or_a_refused_frame_ends_in_an_error_and_everything_can_be_dropped() {
    let (_turn, files) = (faults::turn(), Files::new());
    // Between them these strike each kind of call, with and without a frame in flight and a stream under way.
    for (fault, calls) in [(Fault::Loss, 0), (Fault::Loss, 2), (Fault::Loss, 4), (Fault::Loss, 7), (Fault::Refusal, 3)]
    {
        let mut rig = faults::rig();
        faults::arm(fault, calls);
        let errors = [
            load_and_draw(&mut rig, &files).unwrap_err(),
            rig.offscreen.draw(&front(4.0), &settings([9, 7])).unwrap_err(),
            Queue::new(&rig.device).and_then(|mut queue| queue.submit(|_| Ok(()))).unwrap_err().into(),
        ];
        for error in errors {
            assert!(error.to_string().starts_with("the GPU was lost"), "{fault:?} after {calls} calls: {error}");
        }
        rig.tear_down();
    }
}
