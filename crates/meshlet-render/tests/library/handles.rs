//! A handle names its own object or nothing.

use std::io::Cursor;

use meshlet_render::glam::{Vec3, Vec4};
use meshlet_render::{AssetId, Error, InstanceId, Light, LightId, MaterialId, Playback, Scene};

use crate::stage::on_stage;
use crate::support::looks::{matte, one_sided};
use crate::support::shapes::quad;
use crate::support::world::{World, at};

#[derive(Clone, Copy)]
struct Handles {
    asset: AssetId,
    instance: InstanceId,
    light: LightId,
    material: MaterialId,
}

/// One object of each kind, and a white square at the origin.
fn populate(scene: &mut Scene) -> Handles {
    let asset = scene.load_asset(Cursor::new(World::of(quad(), one_sided()).file())).unwrap();
    Handles {
        asset,
        instance: scene.add_instance(asset, at(0.0, 0.0, 0.0)).unwrap(),
        light: scene.add_light(Light::default()).unwrap(),
        material: scene.add_material(&matte(Vec3::X), None).unwrap(),
    }
}

fn remove(scene: &mut Scene, handles: Handles) {
    scene.remove_instance(handles.instance).unwrap();
    scene.remove_asset(handles.asset).unwrap();
    scene.remove_light(handles.light).unwrap();
    scene.remove_material(handles.material).unwrap();
}

fn assert_refused(scene: &mut Scene, bad: Handles, good: Handles) {
    let away = at(9.0, 0.0, 0.0);
    let results = [
        ("asset", scene.add_instance(bad.asset, away).map(drop)),
        ("asset", scene.animations(bad.asset).map(drop)),
        ("asset", scene.materials(bad.asset).map(drop)),
        ("asset", scene.add_material(&one_sided(), Some(bad.asset)).map(drop)),
        ("asset", scene.remove_asset(bad.asset)),
        ("instance", scene.transform(bad.instance).map(drop)),
        ("instance", scene.set_transform(bad.instance, away)),
        ("instance", scene.set_transforms(&[good.instance, bad.instance], &[away; 2])),
        ("instance", scene.set_parent(bad.instance, Some(good.instance))),
        ("instance", scene.set_parent(good.instance, Some(bad.instance))),
        ("instance", scene.set_animation(bad.instance, Some(Playback { animation: 0, seconds: 0.0 }))),
        ("instance", scene.set_color(bad.instance, Vec4::W)),
        ("instance", scene.set_material(bad.instance, Some(good.material))),
        ("instance", scene.remove_instance(bad.instance)),
        ("light", scene.set_light(bad.light, Light::default())),
        ("light", scene.remove_light(bad.light)),
        ("material", scene.set_material(good.instance, Some(bad.material))),
        ("material", scene.remove_material(bad.material)),
    ];
    for (call, (kind, result)) in results.into_iter().enumerate() {
        assert!(matches!(result, Err(Error::Stale(named)) if named == kind), "call {call}: {result:?}");
    }
}

#[test]
fn a_stale_handle_is_refused_though_another_object_has_taken_its_place() {
    on_stage(|rig| {
        let old = populate(rig.scene());
        rig.assert_row(&[Vec3::ONE]);
        remove(rig.scene(), old);
        let new = populate(rig.scene());
        assert_eq!(new.instance.index(), old.instance.index());
        assert_refused(rig.scene(), old, new);
        rig.assert_row(&[Vec3::ONE]);
        remove(rig.scene(), new);
        rig.assert_row(&[Vec3::ZERO]);
    });
}

#[test]
fn a_handle_of_another_scene_is_refused() {
    on_stage(|rig| {
        let mut other = Scene::new(&rig.device).unwrap();
        let (foreign, own) = (populate(&mut other), populate(rig.scene()));
        // With a parent among them, many transforms are set another way.
        let child = rig.scene().add_instance(own.asset, at(2.0, 0.0, 0.0)).unwrap();
        rig.scene().set_parent(child, Some(own.instance)).unwrap();
        assert_refused(rig.scene(), foreign, own);
        rig.assert_row(&[Vec3::ONE; 2]);
    });
}

#[test]
fn values_out_of_range_are_refused_and_change_nothing() {
    on_stage(|rig| {
        let scene = rig.scene();
        let Handles { asset, instance, light, .. } = populate(scene);
        let child = scene.add_instance(asset, at(2.0, 0.0, 0.0)).unwrap();
        scene.set_parent(child, Some(instance)).unwrap();
        let (away, nowhere) = (at(9.0, 0.0, 0.0), at(f64::NAN, 0.0, 0.0));
        let results = [
            scene.add_instance(asset, nowhere).map(drop),
            scene.set_transform(instance, nowhere),
            scene.set_transforms(&[instance, child], &[away, nowhere]),
            scene.set_transforms(&[instance, child], &[away]),
            scene.set_parent(instance, Some(instance)),
            scene.set_parent(instance, Some(child)),
            scene.set_color(instance, Vec4::NAN),
            scene.set_color(instance, Vec4::NEG_ONE),
            scene.set_animation(instance, Some(Playback { animation: 0, seconds: 0.0 })),
            scene.set_light(light, Light { intensity: -1.0, ..Light::default() }),
            scene.add_light(Light { range: Some(0.0), ..Light::default() }).map(drop),
        ];
        for (call, result) in results.into_iter().enumerate() {
            assert!(matches!(result, Err(Error::Invalid(_))), "call {call}: {result:?}");
        }
        rig.assert_row(&[Vec3::ONE; 2]);
    });
}
