//! Colours, materials and assets that change between frames, and picking.

use meshlet_render::glam::{DVec2, DVec3, Vec3, Vec4, vec3};
use meshlet_render::material::{Alpha, Material, Slot};
use meshlet_render::{Error, Settings};

use crate::stage::{on_stage, unlit};
use crate::support::caster::Ray;
use crate::support::looks::{film, matte, one_sided, solid, texture, textured, two_sided};
use crate::support::shapes::quad;
use crate::support::views::{flat_front, front};
use crate::support::world::{World, at, scaled, sized};

/// A square of one colour, which comes from the second of two images.
fn picture_of(color: Vec3) -> World {
    let mut world = World::default();
    world.image(solid([255; 4]));
    let image = world.image(solid((color.extend(1.0) * 255.0).to_array().map(|level| level as u8)));
    world.add(quad(), textured(one_sided(), texture(Slot::BaseColor, image)), sized(1.0));
    world
}

#[test]
fn a_colour_tints_one_instance_and_lasts_through_moves_and_materials() {
    on_stage(|rig| {
        let (own, tint) = (vec3(1.0, 0.5, 0.25), vec3(0.5, 0.25, 1.0));
        let asset = rig.asset(&World::of(quad(), matte(own)));
        let [_, tinted] = [0.0, 2.0].map(|x| rig.scene().add_instance(asset, at(x, 0.0, 0.0)).unwrap());
        rig.assert_row(&[own, own]);
        rig.scene().set_color(tinted, tint.extend(1.0)).unwrap();
        rig.assert_row(&[own, own * tint]);

        let white = rig.scene().add_material(&one_sided(), None).unwrap();
        rig.scene().set_material(tinted, Some(white)).unwrap();
        rig.scene().set_transform(tinted, at(4.0, 0.0, 0.0)).unwrap();
        rig.assert_row(&[own, Vec3::ZERO, tint]);

        rig.scene().remove_instance(tinted).unwrap();
        rig.assert_row(&[own, Vec3::ZERO]);
        rig.scene().add_instance(asset, at(2.0, 0.0, 0.0)).unwrap();
        rig.assert_row(&[own, own]);
    });
}

#[test]
fn a_material_replaces_every_one_of_an_instance_whatever_its_class() {
    // Red at the front, green facing away, and a blended white, all before a blue wall.
    let mut world = World::of(quad(), matte(Vec3::X));
    world.add(quad(), matte(Vec3::Y), at(2.0, 0.0, 0.0) * scaled(-1.0, 1.0, -1.0));
    world.add(quad(), film(), at(4.0, 0.0, 0.0));
    let (white, wall) = (Vec3::ONE, Vec3::Z);
    let own = [Vec3::X, wall, wall.lerp(white, film().base_color.w)];
    let masked = |cutoff| Material { alpha: Alpha::Mask { cutoff }, base_color: white.extend(0.5), ..two_sided() };
    let cases = [
        (one_sided(), [white, wall, white]),
        (two_sided(), [white; 3]),
        (film(), [own[2]; 3]),
        (masked(0.75), [wall; 3]),
        (masked(0.25), [white; 3]),
    ];
    on_stage(|rig| {
        rig.place(&World::of(quad(), matte(wall)), at(0.0, 0.0, -1.0) * sized(9.0));
        let instance = rig.place(&world, sized(1.0));
        rig.assert_row(&own);
        for (material, expected) in cases {
            let material = rig.scene().add_material(&material, None).unwrap();
            rig.scene().set_material(instance, Some(material)).unwrap();
            rig.assert_row(&expected);
        }
        rig.scene().set_color(instance, white.extend(0.25)).unwrap();
        rig.assert_row(&[wall; 3]);
        rig.scene().set_color(instance, Vec4::ONE).unwrap();
        rig.scene().set_material(instance, None).unwrap();
        rig.assert_row(&own);
    });
}

#[test]
fn what_is_in_use_cannot_be_removed() {
    on_stage(|rig| {
        let (plain, red) = (rig.asset(&World::of(quad(), one_sided())), rig.asset(&picture_of(Vec3::X)));
        let scene = rig.scene();
        let instance = scene.add_instance(plain, sized(1.0)).unwrap();
        let pattern = scene.materials(red).unwrap()[0].clone();
        assert!(matches!(scene.add_material(&pattern, Some(plain)), Err(Error::Invalid(_))));
        let material = scene.add_material(&pattern, Some(red)).unwrap();
        scene.set_material(instance, Some(material)).unwrap();
        for result in [scene.remove_asset(plain), scene.remove_asset(red), scene.remove_material(material)] {
            assert!(result.unwrap_err().to_string().contains("still in use"));
        }
        rig.assert_row(&[Vec3::X]);

        let scene = rig.scene();
        scene.remove_instance(instance).unwrap();
        scene.remove_material(material).unwrap();
        [plain, red].into_iter().try_for_each(|asset| scene.remove_asset(asset)).unwrap();
        assert_eq!((scene.geometry_bytes(), scene.texture_bytes(), scene.source_triangles()), (0, 0, 0));
        rig.assert_row(&[Vec3::ZERO]);
    });
}

#[test]
fn each_asset_keeps_its_textures_as_others_come_and_go() {
    on_stage(|rig| {
        let mut colors = [Vec3::X, Vec3::Y, Vec3::Z];
        let mut shown = Vec::new();
        for (column, color) in (0..).zip(colors) {
            let asset = rig.asset(&picture_of(color));
            shown.push((asset, rig.scene().add_instance(asset, at(2.0 * f64::from(column), 0.0, 0.0)).unwrap()));
        }
        rig.assert_row(&colors);
        for (column, color) in [(1, vec3(1.0, 1.0, 0.0)), (0, vec3(0.0, 1.0, 1.0)), (2, vec3(1.0, 0.0, 1.0))] {
            // A frame that uses the old asset is still in flight.
            rig.offscreen.submit(&front(5.0), &unlit([12, 4])).unwrap();
            let (asset, instance) = shown[column];
            rig.scene().remove_instance(instance).unwrap();
            rig.scene().remove_asset(asset).unwrap();
            rig.place(&picture_of(color), at(2.0 * column as f64, 0.0, 0.0));
            colors[column] = color;
            rig.assert_row(&colors);
        }
    });
}

fn signpost() -> World {
    let mut world = World::default();
    for (name, material, x) in [("left", one_sided(), -1.0), ("right", film(), 1.0)] {
        let node = world.add(quad(), material, at(x, 0.0, 0.0) * sized(0.8));
        world.source.scene.nodes[node as usize].name = name.into();
    }
    world
}

#[test]
fn a_pick_names_the_instance_the_node_and_the_point() {
    on_stage(|rig| {
        let asset = rig.asset(&signpost());
        let [top, bottom] = [1.0, -1.0].map(|y| rig.scene().add_instance(asset, at(0.0, y, 0.0)).unwrap());
        let settings = unlit([32, 32]);
        let cases = [
            ([9, 9], top, "left", DVec3::new(-1.0, 1.0, 0.0)),
            ([24, 7], top, "right", DVec3::new(1.0, 1.0, 0.0)),
            ([7, 23], bottom, "left", DVec3::new(-1.0, -1.0, 0.0)),
        ];
        for camera in [front(4.0), flat_front(2.0)] {
            for (pixel, instance, name, center) in cases {
                let pick = rig.offscreen.pick(&camera, &settings, pixel).unwrap().unwrap();
                assert_eq!((pick.instance, &*pick.node_name), (instance, name));
                let ray = Ray::through(&camera, settings.size, DVec2::from(pixel.map(f64::from)) + 0.5);
                assert!(pick.position.abs_diff_eq(ray.at(camera.eye.z), 1e-3), "{pick:?}");
                assert!(pick.bounds.center().abs_diff_eq(center, 1e-3) && pick.bounds.radius() < 1.2, "{pick:?}");
            }
            for nothing in [[16, 16], [32, 9]] {
                assert_eq!(rig.offscreen.pick(&camera, &settings, nothing).unwrap(), None);
            }
        }
    });
}

#[test]
fn a_pick_in_flight_never_names_the_successor_of_a_removed_instance() {
    on_stage(|rig| {
        let asset = rig.asset(&signpost());
        let old = rig.scene().add_instance(asset, sized(1.0)).unwrap();
        rig.offscreen.submit(&front(4.0), &Settings { pick: Some([9, 16]), ..unlit([32, 32]) }).unwrap();
        rig.scene().remove_instance(old).unwrap();
        rig.scene().update().unwrap();
        let new = rig.scene().add_instance(asset, sized(1.0)).unwrap();
        rig.offscreen.queue.wait_idle().unwrap();
        assert_eq!(rig.offscreen.renderer.take_report().unwrap().unwrap().pick, None);
        assert_eq!(rig.offscreen.pick(&front(4.0), &unlit([32, 32]), [9, 16]).unwrap().unwrap().instance, new);
    });
}
