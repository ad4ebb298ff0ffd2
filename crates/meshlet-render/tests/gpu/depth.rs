//! What is drawn where, against the ray caster.

use meshlet_format::source::SourceMesh;
use meshlet_render::glam::{DAffine3, DVec3, Vec3, dvec3};
use meshlet_render::{Camera, Projection, Settings};

use crate::support::caster::Caster;
use crate::support::looks::{one_sided, two_sided};
use crate::support::random::Random;
use crate::support::rig::with_rig;
use crate::support::shapes::{hills, plane, rock};
use crate::support::views::{PERSPECTIVE, flat_front, front, orthographic, plain};
use crate::support::world::{World, at, scaled, sized};

/// Closed and open meshes, one- and two-sided, each mirrored, stretched and sheared about a point.
fn distorted_things(center: DVec3) -> World {
    let (mut world, mut random) = (World::default(), Random::new(1));
    let meshes = [
        world.mesh(rock(10, 0.2), one_sided()),
        world.mesh(hills(20), one_sided()),
        world.mesh(hills(20), two_sided()),
    ];
    for mesh in meshes.repeat(8) {
        world.place(mesh, DAffine3::from_translation(center + random.point(4.0)) * random.distortion());
    }
    world
}

fn assert_matches_rays(world: &World, cameras: &[Camera], sizes: &[[u32; 2]]) {
    let caster = Caster::new(world);
    with_rig(world, |rig| {
        for (camera, size) in cameras.iter().zip(sizes.iter().cycle()) {
            rig.assert_matches_rays(&caster, camera, plain(*size));
        }
    });
}

#[test]
fn mirrored_stretched_and_sheared_instances_match_rays() {
    let cameras = [PERSPECTIVE, orthographic(3.0)].map(|lens| Camera::look_at(dvec3(3.0, 2.0, 7.0), DVec3::X, lens));
    assert_matches_rays(&distorted_things(DVec3::ZERO), &cameras, &[[97, 61], [61, 83]]);
}

#[test]
fn a_scene_far_from_the_origin_keeps_its_precision() {
    let center = dvec3(6.4e6, -3.1e8, 1.234_567e9);
    let cameras =
        [PERSPECTIVE, orthographic(3.0)].map(|lens| Camera::look_at(center + dvec3(-5.3, 2.1, 4.7), center, lens));
    assert_matches_rays(&distorted_things(center), &cameras, &[[80, 60]]);
}

#[test]
fn the_near_and_far_planes_cut_where_the_lens_says() {
    let mut world = distorted_things(DVec3::ZERO);
    world.add(plane(1), one_sided(), at(0.0, -1.0, 0.0) * DAffine3::from_rotation_x(-1.5) * sized(50.0));
    let lenses = [
        Projection::Perspective { fov_y: 1.6, near: 2.0 },
        Projection::Perspective { fov_y: 2.6, near: 1e-3 },
        Projection::Orthographic { half_height: 4.0, near: 1.0, far: 4.0 },
    ];
    let cameras = lenses.map(|lens| Camera::look_at(dvec3(0.5, 0.3, 3.0), DVec3::NEG_Y, lens));
    assert_matches_rays(&world, &cameras, &[[75, 55]]);
}

#[test]
fn any_cluster_limits_draw_the_same_surface() {
    for (vertices, triangles) in [(64, 128), (128, 128), (33, 17), (3, 1)] {
        let world = World::of(rock(9, 0.2), one_sided()).with_clusters(vertices, triangles);
        assert_matches_rays(&world, &[front(2.5)], &[[48, 48]]);
    }
}

#[test]
fn pictures_one_pixel_wide_or_tall_match_rays() {
    assert_matches_rays(&World::of(rock(8, 0.1), one_sided()), &[front(3.0); 3], &[[1, 1], [1, 70], [131, 1]]);
}

#[test]
fn an_instance_scaled_flat_is_still_drawn() {
    let mut world = World::default();
    world.add(hills(16), one_sided(), at(-1.0, 0.0, 0.0) * scaled(1.0, 1.0, 0.0));
    world.add(rock(8, 0.2), one_sided(), at(1.0, 0.0, 0.0) * DAffine3::from_rotation_y(0.5) * scaled(1.0, 1.0, 1e-6));
    assert_matches_rays(&world, &[front(4.0), flat_front(1.3)], &[[64, 40]]);
}

#[test]
fn scenes_with_nothing_to_see_show_the_environment() {
    let mut unseen = World::default();
    unseen.add(rock(2, 0.0), one_sided(), sized(0.0));
    unseen.add(SourceMesh::default(), one_sided(), sized(1.0));
    unseen.mesh(rock(2, 0.0), two_sided());
    with_rig(&World::default(), |rig| {
        rig.surround_evenly(0.3);
        for world in [&World::default(), &unseen] {
            rig.load(world);
            let camera = rig.offscreen.renderer.scene().default_camera([9, 7]);
            for mode in rig.modes(Settings { shadows: true, ..plain([9, 7]) }) {
                let (distances, counts) = rig.frame(&camera, &mode);
                assert_eq!((distances.covered(), counts.drawn().clusters), (0, 0));
                rig.picture(&camera, &mode).assert_shows(1.0, |_| Some(Vec3::splat(0.3)));
            }
        }
    });
}
