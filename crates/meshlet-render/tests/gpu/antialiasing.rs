//! Temporal anti-aliasing.

use meshlet_render::glam::{DAffine3, DVec2, DVec3, Vec3, vec3};
use meshlet_render::{Camera, Settings, Show};

use crate::support::caster::{Caster, Ray, pixel_centers};
use crate::support::looks::glowing;
use crate::support::picture::{Picture, decode_srgb, displayed};
use crate::support::rig::{label, with_rig};
use crate::support::shapes::{plane, soup};
use crate::support::views::{flat_front, front, plain};
use crate::support::world::World;

const SIZE: [u32; 2] = [32, 32];
const GLOW: Vec3 = Vec3::splat(0.7);

fn smoothed() -> Settings {
    Settings { antialiasing: true, ..plain(SIZE) }
}

fn tilted_square() -> World {
    let mut world = World::default().without_sun();
    world.add(plane(1), glowing(GLOW), DAffine3::from_rotation_z(0.2));
    world
}

/// The share of a pixel that glows.
fn share(picture: &Picture, center: DVec2) -> f32 {
    decode_srgb(picture.at(center).x) / decode_srgb(displayed(Show::Shaded, GLOW).x)
}

/// Over the pixels that an edge crosses, the mean difference between the share that glows and the share covered.
fn edge_error(picture: &Picture, caster: &Caster, camera: &Camera) -> f32 {
    let covered = |center: DVec2| {
        let rays = pixel_centers([8, 8]).map(|step| Ray::through(camera, SIZE, center + step / 8.0 - 0.5));
        rays.filter_map(|ray| caster.hit(&ray)).count() as f32 / 64.0
    };
    let error =
        |center| Some(covered(center)).filter(|it| it.fract() > 0.0).map(|it| (share(picture, center) - it).abs());
    let errors: Vec<_> = pixel_centers(SIZE).filter_map(error).collect();
    errors.iter().sum::<f32>() / errors.len() as f32
}

#[test]
fn a_settled_edge_shows_the_share_of_each_pixel_that_is_covered() {
    let world = tilted_square();
    let caster = Caster::new(&world);
    with_rig(&world, |rig| {
        rig.surround_evenly(0.0);
        for (mode, camera) in
            rig.modes(smoothed()).into_iter().flat_map(|mode| [(mode, front(3.0)), (mode, flat_front(1.5))])
        {
            let jagged = edge_error(&rig.picture(&camera, &Settings { antialiasing: false, ..mode }), &caster, &camera);
            let smooth = edge_error(&rig.picture(&camera, &mode), &caster, &camera);
            assert!(smooth < jagged / 3.0, "{}: {smooth}, from {jagged}", label(&mode));
        }
    });
}

#[test]
fn triangles_smaller_than_a_pixel_blend_to_grey_and_hold_still() {
    // Half of each cell of a grid that is a little finer than the pixels.
    let corner = |index: u32| vec3((index % 45) as f32, (index / 45) as f32, 0.0);
    let triangle = |index| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|offset| (corner(index) + offset) / 20.0 - 1.125);
    with_rig(&World::of(soup((0..45 * 45).map(triangle)), glowing(GLOW)).without_sun(), |rig| {
        rig.surround_evenly(0.0);
        let (camera, settings) = (flat_front(1.0), smoothed());
        let settled = rig.picture(&camera, &settings);
        let error: f32 = pixel_centers(SIZE).map(|center| (share(&settled, center) - 0.5).abs()).sum();
        assert!(error / 1024.0 < 0.2, "{}", error / 1024.0);
        for _ in 0..9 {
            rig.next_picture(&camera, &settings).assert_close(&settled, 0.0);
        }
        rig.picture(&camera, &settings).assert_close(&settled, 0.0);
    });
}

#[test]
fn a_moving_camera_keeps_edges_smooth_and_leaves_no_trail() {
    let world = tilted_square();
    let caster = Caster::new(&world);
    with_rig(&world, |rig| {
        rig.surround_evenly(0.0);
        for mut camera in [front(4.0), flat_front(2.2)] {
            let mut picture = rig.picture(&camera, &smoothed());
            for _ in 0..6 {
                camera.eye += DVec3::new(0.11, 0.05, 0.0);
                picture = rig.next_picture(&camera, &smoothed());
            }
            let sharp = rig.picture(&camera, &plain(SIZE));
            let [smooth, jagged] = [&picture, &sharp].map(|picture| edge_error(picture, &caster, &camera));
            assert!(smooth < jagged * 2.0 / 3.0, "{smooth}, from {jagged}");
            picture.assert_pixels(1.0, |center| {
                let mut nearby = pixel_centers([5, 5]).map(|step| sharp.at(center + step - 2.5));
                nearby.all(|pixel| pixel == sharp.at(center)).then(|| sharp.at(center))
            });
        }
    });
}

#[test]
fn nothing_of_the_last_frame_shows_after_a_cut_or_a_new_scene() {
    with_rig(&tilted_square(), |rig| {
        rig.surround_evenly(0.0);
        let first = rig.next_picture(&front(3.0), &smoothed());
        rig.picture(&front(5.0), &smoothed());
        rig.offscreen.renderer.cut();
        rig.next_picture(&front(3.0), &smoothed()).assert_close(&first, 0.0);
        rig.load(&World::default());
        rig.next_picture(&front(3.0), &smoothed()).assert_shows(0.0, |_| Some(Vec3::ZERO));
    });
}

#[test]
fn a_still_picture_settles_though_only_some_frames_catch_a_distant_speck() {
    let settings = Settings { shadows: true, ..smoothed() };
    for offset in [0.0, 0.4] {
        let mut world = World::default();
        world.add(plane(1), glowing(GLOW), DAffine3::IDENTITY);
        // Half a pixel wide, beside the square and a hundred times as far.
        let speck = DAffine3::from_translation(DVec3::new(120.0 + 10.0 * offset, 5.0, -300.0));
        world.add(plane(1), glowing(GLOW), speck * DAffine3::from_scale(DVec3::new(2.5, 20.0, 1.0)));
        with_rig(&world, |rig| {
            let frames = (1..100).find(|_| {
                rig.offscreen.draw(&front(3.0), &settings).unwrap();
                rig.offscreen.renderer.is_settled().unwrap()
            });
            assert!(frames.is_some_and(|frames| frames <= 24), "{frames:?} frames at an offset of {offset}");
        });
    }
}
