//! Full queues: a coarser picture at worst, never a hole, and soon the exact one.

use meshlet_render::glam::DAffine3;
use meshlet_render::{Camera, Capacities, Error, Settings, Show};

use crate::support::distances::Distances;
use crate::support::looks::{film, one_sided, two_sided};
use crate::support::rig::{label, with_rig};
use crate::support::shapes::{plane, rock};
use crate::support::views::{flat_front, front, plain};
use crate::support::world::{World, at, sized};

/// The radius that a rock's root is sure to cover, as a share of the rock's own.
const ROOT_CORE: f64 = 0.4;
const SIZE: [u32; 2] = [72, 48];

/// Three by two rocks of many groups, each 24 pixels across to `flat_front(2.0)`.
fn rocks() -> World {
    let mut world = World::default().with_clusters(16, 16);
    let mesh = world.mesh(rock(10, 0.03), one_sided());
    for index in 0..6 {
        world.place(mesh, at(f64::from(index % 3 * 2 - 2), f64::from(index / 3 * 2 - 1), 0.0));
    }
    world
}

#[track_caller]
fn assert_no_rock_has_a_hole(distances: &Distances) {
    distances
        .assert_against(distances, 0, |center, got, _| got > 0.0 || (center % 24.0 - 12.0).length() > 12.0 * ROOT_CORE);
}

fn cramped() -> [Capacities; 4] {
    let roomy = Capacities::default();
    [
        Capacities { nodes: 0, clusters: 0, triangles: 0, tiles: 0, fragments: 0 },
        Capacities { nodes: 3, ..roomy },
        Capacities { clusters: 5, ..roomy },
        Capacities { clusters: 150, ..roomy },
    ]
}

#[test]
fn full_queues_leave_no_hole_in_the_first_frame_and_then_grow_to_the_exact_picture() {
    let camera = flat_front(2.0);
    with_rig(&rocks(), |rig| {
        for mode in rig.modes(plain(SIZE)) {
            let exact = rig.offscreen.distances(&camera, &Settings { occlusion: false, ..mode }).unwrap();
            for capacities in cramped() {
                rig.offscreen.renderer.set_capacities(capacities);
                let (report, first) = rig.offscreen.draw_distances(&camera, &mode).unwrap();
                assert!(report.overflowed && !rig.offscreen.renderer.is_settled().unwrap(), "{capacities:?}");
                assert_no_rock_has_a_hole(&Distances::new(&mode, first));
                let settled = Distances::new(&mode, rig.offscreen.distances(&camera, &mode).unwrap());
                settled.assert_same(&Distances::new(&mode, exact.clone()));
            }
        }
    });
}

#[test]
fn queues_that_fill_in_the_late_phase_leave_no_hole() {
    let mut world = rocks();
    world.add(plane(1), one_sided(), at(0.0, 0.0, 12.0) * sized(9.0));
    let camera = flat_front(2.0);
    let behind_wall = Camera { eye: camera.eye * 2.0, ..camera };
    with_rig(&world, |rig| {
        for mode in rig.modes(plain(SIZE)) {
            for capacities in cramped() {
                rig.offscreen.renderer.set_capacities(Capacities::default());
                rig.frame(&behind_wall, &mode);
                assert_eq!(rig.frame(&behind_wall, &mode).1.instances.hidden, 6);
                rig.offscreen.renderer.set_capacities(capacities);
                let (report, first) = rig.offscreen.draw_distances(&camera, &mode).unwrap();
                assert!(report.overflowed, "{}, {capacities:?}", label(&mode));
                assert_no_rock_has_a_hole(&Distances::new(&mode, first));
            }
        }
    });
}

#[test]
fn triangles_and_tiles_that_do_not_fit_are_drawn_all_the_same() {
    let mut world = World::of(rock(3, 0.2), one_sided());
    world.add(plane(2), two_sided(), at(0.0, 0.0, -2.0) * DAffine3::from_rotation_y(1.0) * sized(9.0));
    world.add(plane(2), film(), at(0.0, 0.0, 1.5));
    with_rig(&world, |rig| {
        for mode in rig.modes(Settings { show: Show::BaseColor, ..plain([150, 100]) }) {
            rig.offscreen.renderer.set_capacities(Capacities::default());
            let (distances, picture) = (rig.frame(&front(3.0), &mode).0, rig.picture(&front(3.0), &mode));
            for room in [1, 7] {
                let capacities = Capacities { triangles: room, tiles: room, ..Capacities::default() };
                rig.offscreen.renderer.set_capacities(capacities);
                rig.frame(&front(3.0), &mode).0.assert_same(&distances);
                rig.offscreen.renderer.set_capacities(capacities);
                rig.next_picture(&front(3.0), &mode).assert_close(&picture, 0.0);
            }
        }
    });
}

#[test]
fn the_first_frame_of_a_view_has_room_for_many_layers() {
    let mut world = World::default();
    let mesh = world.mesh(plane(1), film());
    for layer in 0..9 {
        world.place(mesh, at(0.0, 0.0, f64::from(layer)) * sized(2.0));
    }
    with_rig(&world, |rig| {
        let settings = Settings { show: Show::BaseColor, ..plain([2, 128]) };
        for _ in 0..3 {
            assert_eq!(rig.next_picture(&flat_front(1.0), &settings).film_layers(), [9; 256]);
        }
    });
}

#[test]
fn a_pixel_with_more_layers_than_the_limit_is_refused() {
    let mut world = World::default();
    let mesh = world.mesh(plane(1), film());
    for layer in 0..16385 {
        world.place(mesh, at(0.3, 0.0, f64::from(layer) * 1e-4));
    }
    with_rig(&world, |rig| {
        let outcome = rig.offscreen.picture(&flat_front(1.0), &Settings { show: Show::BaseColor, ..plain([1, 1]) });
        assert!(matches!(outcome, Err(Error::ViewTooLarge)), "{outcome:?}");
    });
}

#[test]
fn a_full_list_of_blended_fragments_grows_until_every_layer_shows() {
    let mut world = World::default();
    let mesh = world.mesh(plane(1), film());
    for layer in 0..5 {
        world.place(mesh, at(0.0, 0.0, f64::from(layer)) * sized(2.0));
    }
    with_rig(&world, |rig| {
        for mode in rig.modes(Settings { show: Show::BaseColor, ..plain([20, 20]) }) {
            rig.offscreen.renderer.set_capacities(Capacities { fragments: 10, ..Capacities::default() });
            assert!(rig.offscreen.draw(&flat_front(1.0), &mode).unwrap().overflowed);
            assert_eq!(rig.picture(&flat_front(1.0), &mode).film_layers(), [5; 400], "{}", label(&mode));
        }
    });
}
