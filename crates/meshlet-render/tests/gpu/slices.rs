//! Frames that are cut into short submissions: the same picture, however they are cut.

use meshlet_format::material::{Alpha, Material, Slot};
use meshlet_format::scene::LightKind;
use meshlet_render::glam::{DAffine3, DVec3, Vec3};
use meshlet_render::{Capacities, Settings};

use crate::support::looks::{film, image, one_sided, texture, textured, two_sided};
use crate::support::random::Random;
use crate::support::rig::{label, with_rig};
use crate::support::shapes::{plane, rock};
use crate::support::views::{front, plain};
use crate::support::world::{World, at, sized};

/// Small and large triangles of every coverage, some of them hidden, under a sun and enough lamps to be binned.
fn everything() -> World {
    let (mut world, mut random) = (World::default().with_clusters(16, 16), Random::new(20));
    let stripes = world.image(image([8, 8], true, |_, x, _| [255, 255, 255, x as u8 % 2 * 255]));
    let masked = Material { alpha: Alpha::Mask { cutoff: 0.5 }, ..two_sided() };
    let meshes = [
        world.mesh(rock(4, 0.1), one_sided()),
        world.mesh(rock(3, 0.1), film()),
        world.mesh(plane(2), textured(masked, texture(Slot::BaseColor, stripes))),
    ];
    for index in 0..90 {
        world.place(meshes[index % 3], DAffine3::from_translation(random.point(2.0)) * sized(random.between(0.1, 0.6)));
    }
    world.add(plane(1), one_sided(), at(0.0, 0.0, -1.0) * sized(3.0));
    world.add(plane(1), film(), at(0.0, 0.0, 2.5) * sized(2.0));
    world.light(LightKind::Directional, 1.0, DVec3::ZERO, Vec3::NEG_ONE.into());
    for _ in 0..3 {
        let cone = LightKind::Spot { inner_angle: 0.3, outer_angle: 0.6 };
        world.light(cone, 3.0, random.point(2.0).with_z(3.0), DVec3::NEG_Z).range = Some(5.0);
    }
    world
}

#[test]
fn slices_and_bands_change_neither_the_picture_nor_the_counts_nor_the_pick() {
    let settings = Settings { shadows: true, shadow_cache: false, pick: Some([30, 50]), ..plain([61, 75]) };
    with_rig(&everything(), |rig| {
        for (index, mode) in rig.modes(settings).into_iter().enumerate() {
            let mut outcome = |slices, room| {
                let mode = Settings { slices: Some(slices), ..mode };
                rig.offscreen.settle(&front(6.0), &mode).unwrap();
                rig.offscreen.renderer.set_capacities(Capacities {
                    triangles: room,
                    tiles: room,
                    ..Default::default()
                });
                let report = rig.offscreen.draw(&front(6.0), &Settings { count: true, ..mode }).unwrap();
                (rig.last_picture(&mode), report.counts.unwrap().drawn(), report.pick.unwrap().position)
            };
            let (whole, cut) = (outcome(1, 1 << 16), outcome(3 + index as u32 % 3, 50));
            cut.0.assert_close(&whole.0, 0.0);
            assert_eq!((cut.1, cut.2), (whole.1, whole.2), "{}", label(&mode));
        }
    });
}
