//! The cut through the levels of detail, and the views that show it.

use std::collections::HashSet;
use std::io::Cursor;

use meshlet_format::{Reader, tree};
use meshlet_render::glam::{DAffine3, DVec3, Vec3, dvec3};
use meshlet_render::{Camera, Projection, Settings, Show};

use crate::support::caster::{Caster, pixel_centers};
use crate::support::distances::Distances;
use crate::support::looks::{film, one_sided};
use crate::support::picture::Picture;
use crate::support::random::Random;
use crate::support::rig::{Rig, label, with_rig};
use crate::support::shapes::{hills, rock};
use crate::support::views::{PERSPECTIVE, flat_front, front, plain};
use crate::support::world::{World, sized};

const ERRORS: [f32; 4] = [0.25, 1.0, 3.0, 8.0];

/// Small clusters give a small mesh many groups, and so many borders between levels.
fn detailed(world: World) -> World {
    world.with_clusters(24, 24)
}

fn triangles(rig: &mut Rig, camera: &Camera, settings: Settings) -> u32 {
    rig.frame(camera, &Settings { culling: false, ..settings }).1.drawn().triangles
}

fn colors(picture: &Picture) -> HashSet<[u32; 3]> {
    picture.pixels.iter().map(|pixel| pixel.as_uvec3().into()).collect()
}

/// Close to a unit rock and looking along its surface, which spreads it over several levels.
fn grazing() -> Camera {
    Camera::look_at(dvec3(0.3, 0.2, 1.35), dvec3(0.0, 0.5, 0.0), Projection::Perspective { fov_y: 1.5, near: 0.01 })
}

/// A ray crosses a closed surface an even number of times. A crack, or two levels in one place, makes it odd.
#[test]
fn every_cut_of_a_closed_mesh_is_crossed_an_even_number_of_times() {
    with_rig(&detailed(World::of(rock(28, 0.08), film())), |rig| {
        for (lod_error, camera) in ERRORS.into_iter().flat_map(|error| [(error, grazing()), (error, flat_front(1.2))]) {
            for mode in rig.modes(Settings { lod_error, show: Show::BaseColor, ..plain([96, 80]) }) {
                let layers = rig.picture(&camera, &mode).film_layers();
                assert_eq!(layers.iter().filter(|layers| *layers % 2 == 1).count(), 0, "{}", label(&mode));
                assert!(layers.iter().filter(|layers| **layers > 0).count() > 1500, "{}", label(&mode));
            }
        }
    });
}

#[test]
fn no_cut_of_an_opaque_mesh_has_a_hole_or_strays_far_beyond_its_error() {
    let mut random = Random::new(6);
    let mut world = detailed(World::default());
    world.add(rock(28, 0.08), one_sided(), random.distortion() * sized(1.2));
    let caster = Caster::new(&world);
    with_rig(&world, |rig| {
        for (lod_error, camera) in ERRORS.into_iter().zip([front(3.5), flat_front(1.5)].repeat(2)) {
            let settings = Settings { lod_error, ..plain([96, 80]) };
            let source = Distances::cast(&caster, &camera, &settings);
            let reach = 2.0 * f64::from(lod_error) + 1.0;
            for mode in rig.modes(settings) {
                rig.frame(&camera, &mode).0.assert_against(&source, 0, |center, got, _| {
                    let nearby = pixel_centers([9, 9]).map(|step| source.at(center + (step - 4.5) / 4.0 * reach));
                    nearby.chain([source.at(center)]).any(|expected| (expected > 0.0) == (got > 0.0))
                });
            }
        }
    });
}

#[test]
fn an_error_of_zero_draws_exactly_the_source_triangles() {
    with_rig(&detailed(World::of(rock(16, 0.08), one_sided())), |rig| {
        assert_eq!(rig.offscreen.renderer.scene().source_triangles(), 12 * 16 * 16);
        for mode in rig.modes(plain([24, 24])) {
            for camera in [grazing(), front(1e6), flat_front(1e4)] {
                assert_eq!(triangles(rig, &camera, mode), 12 * 16 * 16, "{}", label(&mode));
            }
        }
    });
}

#[test]
fn triangles_fall_with_size_on_screen_down_to_a_small_root() {
    with_rig(&World::of(rock(32, 0.08), one_sided()), |rig| {
        let cameras: [fn(f32) -> Camera; 2] = [|size| front(2.0 * f64::from(size)), flat_front];
        for camera in cameras {
            let modes = rig.modes(Settings { lod_error: 0.5, ..plain([64, 64]) });
            let mut counts = |mode| [1.0, 4.0, 16.0, 1000.0].map(|size| triangles(rig, &camera(size), mode));
            let first = counts(modes[0]);
            assert!(first.is_sorted_by(|near, far| near > far) && (1..=32).contains(&first[3]), "{first:?}");
            modes[1..].iter().for_each(|mode| assert_eq!(counts(*mode), first, "{}", label(mode)));
        }
    });
}

#[test]
fn the_cut_depends_on_size_on_screen_and_not_on_the_units() {
    with_rig(&World::default(), |rig| {
        let counts = [1.0, 1.0 / 1024.0, 4096.0].map(|scale| {
            let mut world = detailed(World::default());
            world.add(rock(16, 0.08), one_sided(), sized(scale));
            rig.load(&world);
            let projection = Projection::Perspective { fov_y: 1.0, near: 0.01 * scale as f32 };
            triangles(rig, &Camera { projection, ..front(3.0 * scale) }, Settings { lod_error: 1.0, ..plain([48, 48]) })
        });
        assert!(counts == [counts[0]; 3] && counts[0] < 12 * 16 * 16, "{counts:?}");
    });
}

#[test]
fn a_level_with_two_layers_of_nodes_is_drawn_whole() {
    let world = World::of(hills(80), one_sided()).with_clusters(3, 1);
    let contents = Reader::open(Cursor::new(world.file())).unwrap().contents().clone();
    let widest = tree::levels(&contents.groups).map(<[_]>::len).max().unwrap();
    assert_eq!(tree::layers(widest).count(), 2, "the widest level has {widest} groups");
    let (caster, camera) = (Caster::new(&world), Camera::look_at(dvec3(0.2, -0.9, 0.8), DVec3::X * 0.3, PERSPECTIVE));
    with_rig(&world, |rig| {
        assert_eq!(triangles(rig, &camera, plain([48, 40])), 2 * 80 * 80);
        rig.assert_matches_rays(&caster, &camera, plain([48, 40]));
        assert!(rig.frame(&camera, &plain([48, 40])).1.nodes.outside > 0);
    });
}

#[test]
fn the_debug_views_tell_clusters_triangles_and_levels_apart() {
    // A flat mesh seen head-on is evenly lit, so each colour is one cluster, triangle or level.
    let mut world = World::default().with_clusters(16, 16);
    world.add(hills(12), one_sided(), DAffine3::from_scale(dvec3(1.0, 1.0, 0.0)));
    let camera = flat_front(1.0);
    with_rig(&world, |rig| {
        let settings = plain([96, 96]);
        let drawn = rig.frame(&camera, &settings).1.drawn();
        let views = [(Show::Clusters, drawn.clusters), (Show::Triangles, drawn.triangles), (Show::Lod, 1)];
        for (show, count) in views {
            let first = rig.picture(&camera, &Settings { show, ..settings });
            assert_eq!(colors(&first).len() as u32, count, "{show:?}");
            // Slots differ from path to path and from frame to frame, and colours must not.
            for mode in rig.modes(Settings { show, ..settings }) {
                assert_eq!(colors(&rig.picture(&camera, &mode)), colors(&first), "{show:?}, {}", label(&mode));
            }
        }
        let mut level =
            |lod_error| rig.picture(&camera, &Settings { show: Show::Lod, lod_error, ..settings }).pixels[4656];
        let is_red = |color: Vec3| color.x > 1.5 * color.y.max(color.z);
        assert!(is_red(level(0.0)) && !is_red(level(1e5)));
    });
}
