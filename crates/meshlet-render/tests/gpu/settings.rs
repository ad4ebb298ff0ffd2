//! Settings, cameras and environments: what is refused, and what is chosen by default.

use std::f32::consts::PI;

use meshlet_format::scene;
use meshlet_render::glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use meshlet_render::gpu::DeviceOptions;
use meshlet_render::{Camera, Environment, Error, Path, Projection, Raster, Settings};

use crate::support::looks::one_sided;
use crate::support::rig::{Rig, with_rig};
use crate::support::shapes::rock;
use crate::support::views::{PERSPECTIVE, front, plain};
use crate::support::world::{World, at, scaled};

/// Each frame is refused with a message that holds a word, and the renderer then draws as before.
fn assert_refused(frames: &[(Camera, Settings, &str)]) {
    with_rig(&World::of(rock(4, 0.1), one_sided()), |rig| {
        let before = rig.frame(&front(3.0), &plain([16, 16])).0;
        for &(camera, settings, word) in frames {
            let errors =
                [rig.offscreen.picture(&camera, &settings).err(), rig.offscreen.distances(&camera, &settings).err()];
            for error in errors {
                let named = matches!(&error, Some(Error::Invalid(message)) if message.contains(word));
                assert!(named, "{camera:?} with {settings:?} gave {error:?}");
            }
        }
        rig.frame(&front(3.0), &plain([16, 16])).0.assert_same(&before);
    });
}

#[test]
fn invalid_settings_are_refused() {
    let good = plain([16, 16]);
    let cases = [
        (plain([0, 16]), "side"),
        (plain([16, 0]), "side"),
        (plain([16385, 1]), "side"),
        (plain([u32::MAX; 2]), "side"),
        (Settings { lod_error: -1.0, ..good }, "error"),
        (Settings { lod_error: f32::NAN, ..good }, "error"),
        (Settings { lod_error: f32::INFINITY, ..good }, "error"),
        (Settings { exposure: f32::NAN, ..good }, "exposure"),
        (Settings { exposure: 200.0, ..good }, "exposure"),
        (Settings { sun: Some(Vec3::ZERO), ..good }, "sun"),
        (Settings { sun: Some(Vec3::NAN), ..good }, "sun"),
        (Settings { software_edge: Some(-1.0), ..good }, "threshold"),
        (Settings { software_edge: Some(f32::NAN), ..good }, "threshold"),
    ];
    assert_refused(&cases.map(|(settings, word)| (front(3.0), settings, word)));
}

#[test]
fn invalid_cameras_are_refused() {
    let good = front(3.0);
    let perspective = |fov_y, near| Camera { projection: Projection::Perspective { fov_y, near }, ..good };
    let parallel =
        |half_height, near, far| Camera { projection: Projection::Orthographic { half_height, near, far }, ..good };
    let cases = [
        (Camera { eye: DVec3::NAN, ..good }, "position"),
        (Camera { eye: DVec3::splat(1e300), ..good }, "position"),
        (Camera { rotation: DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0), ..good }, "rotation"),
        (perspective(0.0, 0.1), "field of view"),
        (perspective(PI, 0.1), "field of view"),
        (perspective(1.0, 0.0), "near"),
        (perspective(1.0, f32::NAN), "near"),
        (parallel(0.0, 0.0, 1.0), "orthographic"),
        (parallel(1.0, 1.0, 1.0), "orthographic"),
        (parallel(1.0, 0.0, f32::INFINITY), "orthographic"),
    ];
    assert_refused(&cases.map(|(camera, word)| (camera, plain([16, 16]), word)));
}

#[test]
fn invalid_environments_are_refused() {
    with_rig(&World::default(), |rig| {
        for (size, texels) in [([0, 0], vec![]), ([2, 1], vec![Vec3::ONE]), ([1, 1], vec![Vec3::INFINITY])] {
            assert!(matches!(Environment::from_panorama(&rig.device, size, texels), Err(Error::Invalid(_))));
        }
    });
}

#[test]
fn the_report_names_the_best_path_and_the_rasterizers_that_drew() {
    with_rig(&World::of(rock(4, 0.1), one_sided()), |rig| {
        let report = rig.offscreen.draw(&front(3.0), &plain([16, 16])).unwrap();
        let raster = if rig.has_software() { Raster::Auto } else { Raster::Hardware };
        assert_eq!((report.path, report.raster, report.counts), (rig.paths()[0], raster, None));
        for mode in rig.modes(Settings { time_passes: true, ..plain([16, 16]) }) {
            let timed = rig.offscreen.draw(&front(3.0), &mode).unwrap();
            assert_eq!((Some(timed.path), timed.raster), (mode.path, mode.raster));
            assert!(timed.frame > report.frame && timed.spans.len() > report.spans.len());
        }
    });
}

#[test]
fn a_device_without_mesh_shaders_has_the_indirect_path_alone() {
    let mut rig = Rig::new(DeviceOptions { without_mesh_shaders: true, ..DeviceOptions::default() });
    assert_eq!(rig.paths(), [Path::Indirect]);
    assert_eq!(Path::best(rig.device.capabilities()), Path::Indirect);
    rig.tear_down();
}

#[test]
fn a_camera_looks_where_it_is_told_whatever_its_up() {
    let ways = [DVec3::X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, dvec3(1.0, 1.0, 0.0), dvec3(1.0, -2.0, 4.0)];
    for (forward, up) in ways.into_iter().flat_map(|forward| ways.map(|up| (forward, up))) {
        let camera = Camera::look_along(DVec3::ZERO, forward, up, PERSPECTIVE);
        let aimed = camera.rotation.is_normalized() && camera.forward().abs_diff_eq(forward.normalize(), 1e-9);
        assert!(aimed, "{forward} with {up} up gives {camera:?}");
    }
}

#[test]
fn the_default_camera_is_the_files_own_or_else_sees_everything() {
    let mut world = World::default();
    world.add(rock(4, 0.1), one_sided(), at(100.0, 5.0, -40.0) * scaled(9.0, 2.0, 4.0));
    with_rig(&world, |rig| {
        let mut world = world.clone();
        for size in [[60, 20], [20, 60]] {
            let camera = rig.offscreen.renderer.scene().default_camera(size);
            let distances = rig.frame(&camera, &plain(size)).0;
            assert!(distances.covered() > 20);
            distances.assert_against(&distances, 0, |at, distance, _| {
                distance == 0.0
                    || (at.min_element() > 1.0 && at.x < (size[0] - 1).into() && at.y < (size[1] - 1).into())
            });
        }

        let rotation = DQuat::from_scaled_axis(dvec3(0.3, -0.8, 0.5));
        let node = world.node(None, DAffine3::from_scale_rotation_translation(DVec3::splat(3.0), rotation, DVec3::ONE));
        world.source.scene.cameras.push(scene::Camera { name: String::new(), node, projection: PERSPECTIVE });
        rig.load(&world);
        let camera = rig.offscreen.renderer.scene().default_camera([9, 9]);
        assert_eq!((camera.eye, camera.projection), (DVec3::ONE, PERSPECTIVE));
        assert!(camera.rotation.angle_between(rotation) < 1e-6);
    });
}
