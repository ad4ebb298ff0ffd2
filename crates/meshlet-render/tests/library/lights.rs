//! Lights that come, move and go.

use meshlet_render::glam::{DVec3, Vec3};
use meshlet_render::{Light, LightKind, Settings};

use crate::stage::on_stage;
use crate::support::looks::one_sided;
use crate::support::shapes::{quad, rock};
use crate::support::views::{front, plain};
use crate::support::world::{World, at, sized};

/// A rock before a wall.
fn room() -> World {
    let mut world = World::default();
    world.add(quad(), one_sided(), sized(4.0));
    world.add(rock(3, 0.1), one_sided(), at(0.0, 0.0, 1.0) * sized(0.5));
    world
}

fn with_lights(mut world: World, lights: &[Light]) -> World {
    for it in lights {
        world.light(it.kind, it.intensity, it.position, it.direction).color = it.color;
    }
    world
}

#[test]
fn a_lamp_that_comes_or_goes_leaves_the_other_lamps_shadows_as_they_are() {
    let lamp = |x| Light { position: DVec3::new(x, 1.0, 3.0), intensity: 5.0, ..Light::default() };
    let (camera, settings) = (front(6.0), Settings { shadows: true, ..plain([40, 30]) });
    on_stage(|rig| {
        rig.place(&room(), sized(1.0));
        let first = rig.scene().add_light(lamp(-2.0)).unwrap();
        rig.picture(&camera, &settings);
        // The atlas grows for the second, with room to spare.
        rig.scene().add_light(lamp(0.0)).unwrap();
        rig.picture(&camera, &settings);
        rig.scene().add_light(lamp(2.0)).unwrap();
        assert_eq!(rig.offscreen.draw(&camera, &settings).unwrap().shadow_views, 6);
        rig.scene().remove_light(first).unwrap();
        assert_eq!(rig.offscreen.draw(&camera, &settings).unwrap().shadow_views, 0);
        let kept = rig.last_picture(&settings);
        kept.assert_close(&rig.next_picture(&camera, &Settings { shadow_cache: false, ..settings }), 0.0);
    });
}

#[test]
fn edited_lights_shine_as_a_file_with_the_same_lights_does() {
    let lamp = Light { position: DVec3::new(1.0, 1.0, 3.0), intensity: 15.0, ..Light::default() };
    let moved = Light { position: DVec3::new(-1.5, 0.0, 2.5), color: Vec3::new(1.0, 0.5, 0.2), ..lamp };
    let cone = LightKind::Spot { inner_angle: 0.4, outer_angle: 0.6 };
    let spot = Light { kind: cone, direction: DVec3::new(-0.3, -0.3, -1.0), ..lamp };
    let (camera, settings) = (front(6.0), Settings { shadows: true, default_sun: false, ..plain([40, 30]) });
    on_stage(|rig| {
        rig.surround_evenly(0.0);
        rig.place(&room(), sized(1.0));
        let mut seen = vec![(vec![], rig.next_picture(&camera, &settings))];
        let first = rig.scene().add_light(lamp).unwrap();
        seen.push((vec![lamp], rig.next_picture(&camera, &settings)));
        rig.scene().set_light(first, moved).unwrap();
        seen.push((vec![moved], rig.next_picture(&camera, &settings)));
        let second = rig.scene().add_light(lamp).unwrap();
        seen.push((vec![moved, lamp], rig.next_picture(&camera, &settings)));
        rig.scene().set_light(second, spot).unwrap();
        seen.push((vec![moved, spot], rig.next_picture(&camera, &settings)));
        rig.scene().remove_light(first).unwrap();
        seen.push((vec![spot], rig.next_picture(&camera, &settings)));
        rig.scene().remove_light(second).unwrap();

        // An instance carries the lights of its asset.
        let lantern = rig.place(&with_lights(World::default(), &[Light { position: DVec3::ZERO, ..lamp }]), sized(1.0));
        for position in [lamp.position, moved.position] {
            rig.scene().set_transform(lantern, at(position.x, position.y, position.z)).unwrap();
            seen.push((vec![Light { position, ..lamp }], rig.next_picture(&camera, &settings)));
        }
        rig.scene().remove_instance(lantern).unwrap();
        seen.push((vec![], rig.next_picture(&camera, &settings)));

        assert!(seen.windows(2).all(|pair| pair[0].1.pixels != pair[1].1.pixels));
        for (lights, picture) in seen {
            rig.load(&with_lights(room(), &lights));
            picture.assert_close(&rig.next_picture(&camera, &settings), 2.0);
        }
    });
}
