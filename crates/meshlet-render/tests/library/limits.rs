//! Loads and edits that fail change nothing, and many small things take little.

use std::io::Cursor;

use meshlet_format::Reader;
use meshlet_render::glam::{DVec3, Vec3};
use meshlet_render::material::Slot;
use meshlet_render::{Error, Light, LightKind};

use crate::stage::on_stage;
use crate::support::looks::{image, matte, one_sided, texture, textured};
use crate::support::shapes::quad;
use crate::support::world::{World, at};

/// A red square, with its colour in a texture.
fn poster() -> World {
    let mut world = World::default();
    let red = texture(Slot::BaseColor, world.image(image([4; 2], true, |_, _, _| [255, 0, 0, 255])));
    world.add(quad(), textured(one_sided(), red), at(0.0, 0.0, 0.0));
    world
}

#[test]
fn a_file_with_a_damaged_page_or_image_leaves_nothing_behind() {
    let file = poster().file();
    on_stage(|rig| {
        rig.place(&World::of(quad(), one_sided()), at(0.0, 0.0, 0.0));
        rig.assert_row(&[Vec3::ONE]);
        let before = (rig.scene().geometry_bytes(), rig.scene().texture_bytes());
        let damage = |index: usize| {
            let mut file = file.clone();
            file[index] ^= 1;
            Cursor::new(file)
        };
        let damaged: Vec<_> = (0..file.len()).map(damage).filter(|file| Reader::open(file.clone()).is_ok()).collect();
        assert!(damaged.len() > 64, "the pages and texels are read only on loading");
        for file in damaged {
            assert!(matches!(rig.scene().load_asset(file), Err(Error::File(_))));
        }
        assert_eq!((rig.scene().geometry_bytes(), rig.scene().texture_bytes()), before);
        rig.place(&poster(), at(2.0, 0.0, 0.0));
        rig.assert_row(&[Vec3::ONE, Vec3::X]);
    });
}

#[test]
fn a_light_too_many_is_refused_when_it_is_added() {
    let mut lamp = World::of(quad(), one_sided());
    lamp.light(LightKind::Point, 1.0, DVec3::Z, DVec3::X);
    on_stage(|rig| {
        let asset = rig.asset(&lamp);
        let scene = rig.scene();
        let first = scene.add_instance(asset, at(0.0, 0.0, 0.0)).unwrap();
        let lights: Vec<_> = std::iter::from_fn(|| scene.add_light(Light::default()).ok()).take(20_000).collect();
        assert_eq!(lights.len(), 16_382);
        let refused = scene.add_instance(asset, at(2.0, 0.0, 0.0));
        assert!(matches!(refused, Err(Error::SceneTooLarge { what: "lights", .. })));
        scene.update().unwrap();
        scene.remove_instance(first).unwrap();
        scene.add_instance(asset, at(4.0, 0.0, 0.0)).unwrap();
        lights.into_iter().for_each(|light| scene.remove_light(light).unwrap());
        rig.assert_row(&[Vec3::ZERO, Vec3::ZERO, Vec3::ONE]);
    });
}

#[test]
fn materials_share_their_bindless_textures() {
    on_stage(|rig| {
        let (asset, square) = (rig.asset(&poster()), rig.place(&World::of(quad(), one_sided()), at(0.0, 0.0, 0.0)));
        let scene = rig.scene();
        let pattern = scene.materials(asset).unwrap()[0].clone();
        let mut materials: Vec<_> = (0..20_000).map(|_| scene.add_material(&pattern, Some(asset)).unwrap()).collect();
        scene.set_material(square, materials.pop()).unwrap();
        materials.into_iter().for_each(|material| scene.remove_material(material).unwrap());
        rig.assert_row(&[Vec3::X]);
    });
}

#[test]
fn thousands_of_tiny_assets_take_little_memory_and_keep_their_own_pages() {
    let files = [Vec3::X, Vec3::Y].map(|color| {
        let mut square = quad();
        square.positions.iter_mut().for_each(|point| point[0] += 2.0 * color.y);
        World::of(square, matte(color)).file()
    });
    on_stage(|rig| {
        let before = rig.device.allocated_bytes();
        let scene = rig.scene();
        let mut assets: Vec<_> = (0..2000).map(|_| scene.load_asset(Cursor::new(&files[0])).unwrap()).collect();
        scene.add_instance(assets.swap_remove(1000), at(0.0, 0.0, 0.0)).unwrap();
        assert!(rig.device.allocated_bytes() < before + (4 << 20));
        // This one is copied over another, in the same frame.
        let scene = rig.scene();
        assets.into_iter().for_each(|asset| scene.remove_asset(asset).unwrap());
        let green = scene.load_asset(Cursor::new(&files[1])).unwrap();
        scene.add_instance(green, at(0.0, 0.0, 0.0)).unwrap();
        rig.assert_row(&[Vec3::X, Vec3::Y]);
    });
}
