//! Occlusion culling hides much, and never anything that shows.

use meshlet_format::material::{Alpha, Material};
use meshlet_render::glam::{DAffine3, DQuat, DVec3, Vec3, Vec4, dvec3, vec3};
use meshlet_render::{Camera, Counts, Projection, Settings};

use crate::support::looks::{one_sided, two_sided, veil};
use crate::support::random::Random;
use crate::support::rig::{Rig, label, with_rig};
use crate::support::shapes::{hills, plane, rock, soup};
use crate::support::views::{PERSPECTIVE, flat_front, front, plain};
use crate::support::world::{World, at, scaled, sized};

/// Odd, even, thin, and on both sides of the 64 pixels that one workgroup reduces.
const SIZES: [[u32; 2]; 7] = [[67, 45], [64, 64], [129, 33], [31, 131], [3, 2], [257, 19], [95, 65]];
/// With more instances than this, cells get a pass of their own.
const FEW_INSTANCES: usize = 256 * 32;

/// Walls, and rocks with levels of detail.
fn maze(random: &mut Random) -> World {
    let mut world = World::default().with_clusters(32, 32);
    let (wall, boulder) = (world.mesh(plane(1), two_sided()), world.mesh(rock(10, 0.15), one_sided()));
    for (mesh, size) in [(wall, 2.5), (boulder, 0.7), (boulder, 0.3), (boulder, 0.1)].repeat(14) {
        world.place(mesh, DAffine3::from_translation(random.point(6.0)) * random.distortion() * sized(size));
    }
    world
}

fn scatter_specks(world: &mut World, random: &mut Random, place: DAffine3) {
    let speck = world.mesh(soup([[Vec3::X, Vec3::Y, Vec3::Z]]), two_sided());
    for _ in 0..FEW_INSTANCES + 77 {
        let position = place.transform_point3(random.point(1.0));
        world.place(speck, DAffine3::from_rotation_translation(random.rotation(), position) * sized(0.12));
    }
}

/// Steps, cuts and changes of size. The unculled frames are drawn first, so that they do not break the chain.
fn assert_random_walks_match(rig: &mut Rig, random: &mut Random, frames: usize) {
    let (modes, mut hidden) = (rig.modes(Settings { lod_error: 1.0, ..plain(SIZES[0]) }), 0);
    for mut settings in modes.iter().copied() {
        let mut camera = random.camera(8.0, 3.0);
        let step = |frame: usize| {
            if frame.is_multiple_of(5) {
                settings.size = SIZES[random.below(SIZES.len())];
            }
            if frame % 5 == 3 {
                let distance = random.between(1.0, 10.0);
                camera = random.camera(distance, 3.0);
            }
            camera.eye += random.point(0.4);
            camera.rotation *= DQuat::from_scaled_axis(random.point(0.1));
            (camera, settings)
        };
        let walk: Vec<_> = (0..frames.div_ceil(5 * modes.len()) * 5).map(step).collect();
        let unculled =
            |(camera, settings): &(Camera, Settings)| rig.frame(camera, &Settings { culling: false, ..*settings }).0;
        let expected: Vec<_> = walk.iter().map(unculled).collect();
        for ((camera, settings), expected) in walk.iter().zip(&expected) {
            let (distances, counts) = rig.frame(camera, settings);
            distances.assert_same(expected);
            hidden += counts.instances.hidden;
        }
    }
    assert!(hidden > 20, "only {hidden} instances were ever hidden");
}

/// A still camera's counts in each mode, once there is a previous frame to trust.
fn assert_still_counts(world: &World, camera: &Camera, check: impl Fn(&Counts) -> bool) {
    with_rig(world, |rig| {
        for mode in rig.modes(plain([101, 75])) {
            let (expected, plenty) = rig.frame(camera, &Settings { occlusion: false, ..mode });
            rig.frame(camera, &mode).0.assert_same(&expected);
            let (distances, counts) = rig.frame(camera, &mode);
            distances.assert_same(&expected);
            assert!(check(&counts) && !check(&plenty), "{}: {counts:?}", label(&mode));
        }
    });
}

#[test]
fn each_frame_of_a_random_walk_matches_the_unculled_frame() {
    let mut random = Random::new(7);
    with_rig(&maze(&mut random), |rig| assert_random_walks_match(rig, &mut random, 40));
}

#[test]
fn each_frame_of_a_random_walk_among_many_cells_matches_the_unculled_frame() {
    let mut random = Random::new(8);
    let mut world = maze(&mut random);
    scatter_specks(&mut world, &mut random, sized(7.0));
    with_rig(&world, |rig| assert_random_walks_match(rig, &mut random, 10));
}

#[test]
fn a_wall_hides_cells_and_instances() {
    let mut world = World::of(plane(1), one_sided());
    scatter_specks(&mut world, &mut Random::new(9), at(0.0, 0.0, -6.0) * scaled(9.0, 3.0, 3.0));
    assert_still_counts(&world, &front(2.5), |counts| {
        counts.cells.hidden > 50 && counts.cells.outside > 5 && counts.instances.hidden > 100
    });
}

#[test]
fn a_wall_hides_the_nodes_and_clusters_of_a_mesh_that_partly_shows() {
    let mut world = World::of(hills(48), one_sided()).with_clusters(16, 16);
    world.add(plane(1), one_sided(), at(-0.7, 0.0, 1.0));
    for camera in [front(3.0), flat_front(1.0)] {
        assert_still_counts(&world, &camera, |counts| {
            counts.nodes.hidden > 2 && counts.clusters.hidden + counts.task.hidden > 5
        });
    }
}

/// The pyramid must keep a hole of one pixel at every level, also in the last row and column of an odd size.
#[test]
fn what_is_behind_a_hole_of_one_pixel_stays() {
    with_rig(&World::default(), |rig| {
        for ([width, height], [x, y]) in
            [([131, 67], [130, 66]), ([131, 67], [64, 0]), ([259, 5], [0, 4]), ([65, 65], [31, 32])]
        {
            let [right, bottom, x, y] = [width, height, x, y].map(f64::from);
            let mut world = World::default();
            let wall = world.mesh(plane(1), one_sided());
            let mut cover = |[left, top, right, bottom]: [f64; 4], z| {
                world.place(
                    wall,
                    at((left + right) / 2.0, -(top + bottom) / 2.0, z)
                        * scaled((right - left) / 2.0, (bottom - top) / 2.0, 1e-3),
                );
            };
            cover([-1.0, -1.0, x, bottom + 1.0], 0.0);
            cover([x + 1.0, -1.0, right + 1.0, bottom + 1.0], 0.0);
            cover([x, -1.0, x + 1.0, y], 0.0);
            cover([x, y + 1.0, x + 1.0, bottom + 1.0], 0.0);
            cover([0.0, 0.0, right, bottom], -900.0);
            rig.load(&world);
            let projection = Projection::Orthographic { half_height: height as f32 / 2.0, near: 0.0, far: 2000.0 };
            let camera = Camera { eye: dvec3(right / 2.0, -bottom / 2.0, 100.0), projection, ..front(1.0) };
            for mode in rig.modes(plain([width, height])) {
                for _ in 0..3 {
                    assert_eq!(rig.frame(&camera, &mode).0.covered() as u32, width * height, "{}", label(&mode));
                }
            }
        }
    });
}

#[test]
fn cut_out_and_blended_walls_hide_nothing() {
    let mut world = World::of(rock(6, 0.1), one_sided());
    let cut_out = Material { alpha: Alpha::Mask { cutoff: 0.5 }, base_color: Vec4::ZERO, ..one_sided() };
    world.add(plane(1), cut_out, at(0.0, 0.0, 2.0) * sized(5.0));
    world.add(plane(1), veil(vec3(1.0, 0.0, 0.0), 0.9), at(0.0, 0.0, 3.0) * sized(5.0));
    with_rig(&world, |rig| {
        for mode in rig.modes(plain([40, 30])) {
            let expected = rig.frame(&front(6.0), &Settings { occlusion: false, ..mode }).0;
            assert!((30..300).contains(&expected.covered()));
            (0..2).for_each(|_| rig.frame(&front(6.0), &mode).0.assert_same(&expected));
        }
    });
}

#[test]
fn bounds_that_cross_the_near_plane_are_never_hidden() {
    let mut world = World::of(plane(1), one_sided());
    world.add(plane(1), one_sided(), at(0.0, -0.05, 0.0) * DAffine3::from_rotation_x(-1.57) * scaled(0.1, 30.0, 1.0));
    let camera = Camera::look_at(DVec3::Z, DVec3::ZERO, PERSPECTIVE);
    with_rig(&world, |rig| {
        for mode in rig.modes(plain([40, 30])) {
            let expected = rig.frame(&camera, &Settings { culling: false, ..mode }).0;
            assert!(expected.values.iter().any(|distance| *distance < 0.5));
            (0..3).for_each(|_| rig.frame(&camera, &mode).0.assert_same(&expected));
        }
    });
}
