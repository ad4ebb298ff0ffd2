//! The compute rasterizer against the hardware, and both against the ray caster.

use meshlet_render::glam::{DAffine3, DVec3, Vec3, dvec3};
use meshlet_render::{Camera, Projection, Raster, Settings, Show, measure_software_edge, software_edge};

use crate::support::caster::Caster;
use crate::support::looks::{film, one_sided, two_sided};
use crate::support::random::Random;
use crate::support::rig::{Rig, label, with_rig};
use crate::support::shapes::{hills, plane, rock, sheet, soup};
use crate::support::views::{PERSPECTIVE, flat_front, front, plain};
use crate::support::world::{World, at, sized};

/// The hardware alone first, then each threshold on each path. Without a compute rasterizer, one shows that
/// they change nothing.
fn thresholds(rig: &mut Rig, settings: Settings) -> Vec<Settings> {
    let paths = rig.paths();
    let edges: &[f32] =
        if rig.has_software() { &[0.0, 2.0, 5.0, 12.0, 40.0, 1e6, f32::INFINITY] } else { &[f32::INFINITY] };
    let edges = edges.iter().copied().zip(paths.into_iter().cycle());
    let modes = edges.map(|(edge, path)| Settings { software_edge: Some(edge), path: Some(path), ..settings });
    [Settings { raster: Raster::Hardware, ..settings }].into_iter().chain(modes).collect()
}

/// One- and two-sided triangles, each a cluster.
fn loose_triangles(count: usize, mut triangle: impl FnMut() -> [DVec3; 3]) -> World {
    let mut world = World::default().with_clusters(3, 1);
    world.options.lod = false;
    for material in [one_sided(), two_sided()] {
        world.add(soup((0..count).map(|_| triangle().map(DVec3::as_vec3))), material, DAffine3::IDENTITY);
    }
    world
}

/// Every threshold draws what the hardware does, in all but `allowed` pixels.
fn assert_like_hardware(world: &World, cameras: &[Camera], size: [u32; 2], allowed: usize) {
    with_rig(world, |rig| {
        for camera in cameras {
            let modes = thresholds(rig, plain(size));
            let hardware = rig.frame(camera, &modes[0]).0;
            assert!(hardware.covered() > 100);
            modes[1..].iter().for_each(|mode| rig.frame(camera, mode).0.assert_close(&hardware, allowed));
        }
    });
}

#[test]
fn corners_and_edges_exactly_on_pixel_centres_follow_the_hardwares_fill_rule() {
    let (mut random, mut z) = (Random::new(10), 0.0);
    let world = loose_triangles(150, || {
        let (center, reach) = (random.point(20.0), if random.chance(0.1) { 11.0 } else { 2.5 });
        z += 0.01;
        [(); 3].map(|()| ((center + random.point(reach)).round() + 0.5).with_z(z))
    });
    assert_like_hardware(&world, &[flat_front(32.0)], [64, 64], 0);
}

#[test]
fn tiny_triangles_and_slivers_cover_the_hardwares_pixels() {
    let mut random = Random::new(11);
    let world = loose_triangles(900, || {
        let (start, reach) = (random.point(1.0), if random.chance(0.1) { 0.9 } else { 0.05 });
        [start, start + random.point(reach), start + random.point(0.03)]
    });
    assert_like_hardware(&world, &[front(5.5), flat_front(2.0)], [150, 140], 3);
}

#[test]
fn slivers_many_tiles_long_cover_the_hardwares_pixels_at_every_slope() {
    let (mut random, mut z) = (Random::new(13), 0.0);
    let world = loose_triangles(100, || {
        // All on the screen, since clipping would move the hardware's edges.
        let start = random.point(120.0);
        let axis = [DVec3::X, DVec3::Y, DVec3::ONE, DVec3::ONE][random.below(4)];
        z += 0.01;
        [start, start + (random.point(120.0) - start) * axis, start + random.point(4.0)]
            .map(|at| (at.round() + 0.5).with_z(z))
    });
    assert_like_hardware(&world, &[flat_front(128.0)], [256, 256], 0);
}

#[test]
fn huge_off_screen_and_near_crossing_triangles_match_rays() {
    let mut random = Random::new(12);
    let world = loose_triangles(12, || {
        let (start, reach) = (random.point(6.0), 10f64.powf(random.between(0.3, 3.0)));
        [start, start + random.point(reach), start + random.point(reach)]
    });
    let (caster, cameras) = (Caster::new(&world), [(); 5].map(|()| random.camera(4.0, 2.0)));
    with_rig(&world, |rig| {
        cameras.iter().for_each(|camera| rig.assert_matches_rays(&caster, camera, plain([141, 77])));
    });
}

#[test]
fn a_sheet_shared_by_both_rasterizers_covers_each_pixel_exactly_once() {
    // Its quads grow from the centre outwards, from well under a pixel to dozens.
    let graded = sheet(40, |at| (at * (0.1 + at * at) * 3.0).extend(0.0));
    let cameras = [Camera::look_at(dvec3(0.3, -0.5, 2.0), DVec3::ZERO, PERSPECTIVE), flat_front(1.7)];
    let mut world = World::default().with_clusters(12, 12);
    world.add(graded, film(), DAffine3::from_rotation_z(0.3));
    with_rig(&world, |rig| {
        let mut shared = 0;
        for camera in cameras {
            for mode in thresholds(rig, Settings { show: Show::BaseColor, ..plain([131, 111]) }) {
                let counts = rig.frame(&camera, &mode).1;
                shared += u32::from(counts.hardware.clusters > 0 && counts.software.clusters > 0);
                let layers = rig.picture(&camera, &mode).film_layers();
                let wrong: Vec<_> = layers.iter().enumerate().filter(|(_, layers)| **layers != 1).collect();
                assert!(wrong.is_empty(), "{}: (pixel, layers) {wrong:?}", label(&mode));
            }
        }
        assert_eq!(shared >= 4, rig.has_software(), "{shared} frames used both");
    });
}

#[test]
fn a_closed_room_has_no_hole_where_its_walls_pass_the_camera() {
    let mut random = Random::new(13);
    let mut world = World::default().with_clusters(8, 8);
    world.add(rock(5, 0.1), two_sided(), sized(3.0));
    with_rig(&world, |rig| {
        for _ in 0..4 {
            let projection = Projection::Perspective { fov_y: 2.8, near: 1e-4 };
            let camera = Camera { eye: random.direction() * 2.5, rotation: random.rotation(), projection };
            for mode in thresholds(rig, plain([140, 90])) {
                assert_eq!(rig.frame(&camera, &mode).0.covered(), 140 * 90, "{}", label(&mode));
            }
        }
    });
}

#[test]
fn the_threshold_decides_which_rasterizer_draws() {
    let mut world = World::of(hills(24), one_sided());
    world.add(plane(1), one_sided(), at(0.0, -1.0, 0.0) * DAffine3::from_rotation_x(-1.57) * sized(9.0));
    with_rig(&world, |rig| {
        for mode in thresholds(rig, Settings { occlusion: false, ..plain([64, 64]) }) {
            let counts = rig.frame(&front(4.0), &mode).1;
            let (hardware, all) = (counts.hardware.clusters, counts.drawn().clusters);
            let expected = match mode.software_edge.filter(|_| rig.has_software()) {
                None | Some(0.0) => all..=all,
                Some(f32::INFINITY) => 0..=0,
                // The floor crosses the near plane, which leaves it to the hardware however large the threshold.
                Some(12.0..) => 1..=1,
                Some(_) => 1..=all,
            };
            assert!(expected.contains(&hardware), "{}: {counts:?}", label(&mode));
        }
    });
}

#[test]
fn the_devices_threshold_is_zero_without_a_compute_rasterizer() {
    with_rig(&World::default(), |rig| {
        assert_eq!(software_edge(&rig.device, None).unwrap() > 0.0, rig.has_software());
        if !rig.has_software() {
            assert_eq!(measure_software_edge(&rig.device).unwrap(), 0.0);
        }
    });
}

#[test]
#[ignore = "seventy frames of a million pixels take minutes on a software driver"]
fn measuring_the_threshold_gives_one_that_can_be_drawn_with() {
    with_rig(&World::of(soup([[Vec3::X, Vec3::Y, Vec3::ZERO]]), one_sided()), |rig| {
        let software_edge = Some(measure_software_edge(&rig.device).unwrap());
        println!("the threshold is {software_edge:?}");
        assert!(rig.frame(&front(2.0), &Settings { software_edge, ..plain([16, 16]) }).0.covered() > 0);
    });
}
