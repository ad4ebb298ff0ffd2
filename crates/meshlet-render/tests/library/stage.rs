//! The shared renderer, with a scene that tests edit.

use std::io::Cursor;

use meshlet_render::glam::{DAffine3, DVec2, Vec3};
use meshlet_render::{AssetId, Budgets, Camera, InstanceId, Scene, Settings, Show};

use crate::support::caster::Caster;
use crate::support::distances::Distances;
use crate::support::rig::{Rig, with_rig};
use crate::support::views::{flat_front, plain};
use crate::support::world::World;

/// Runs a test on the shared renderer, starting from an empty scene. Only the device as it is takes part.
pub fn on_stage(test: impl FnOnce(&mut Rig)) {
    let mut test = Some(test);
    with_rig(&World::default(), |rig| {
        if let Some(test) = test.take() {
            rig.clear();
            test(rig);
        }
    });
}

/// Base colours of source triangles.
pub fn unlit(size: [u32; 2]) -> Settings {
    Settings { show: Show::BaseColor, ..plain(size) }
}

impl Rig {
    pub fn scene(&mut self) -> &mut Scene {
        self.offscreen.renderer.scene_mut()
    }

    pub fn clear(&mut self) {
        self.clear_with(Budgets::for_device(&self.device));
    }

    pub fn clear_with(&mut self, budgets: Budgets) {
        self.offscreen.renderer.set_scene(Scene::with_budgets(&self.device, budgets).unwrap()).unwrap();
    }

    /// Replaces the scene with all of one file.
    pub fn show_whole(&mut self, file: &[u8]) {
        self.offscreen.renderer.set_scene(Scene::load(&self.device, Cursor::new(file)).unwrap()).unwrap();
    }

    pub fn asset(&mut self, world: &World) -> AssetId {
        self.scene().load_asset(Cursor::new(world.file())).unwrap()
    }

    /// An instance of a new asset.
    pub fn place(&mut self, world: &World, transform: DAffine3) -> InstanceId {
        let asset = self.asset(world);
        self.scene().add_instance(asset, transform).unwrap()
    }

    /// The very next frame shows this world, as rays find it. So does the one after, which trusts its depth.
    #[track_caller]
    pub fn assert_shows_world(&mut self, world: &World, camera: &Camera) {
        let (caster, settings) = (Caster::new(world), unlit([48, 36]));
        let expected = Distances::cast(&caster, camera, &settings);
        assert!(expected.covered() > 0, "the camera sees nothing");
        for _ in 0..2 {
            self.frame(camera, &settings).0.assert_matches_rays(&expected, &caster, camera);
        }
    }

    /// The very next frame has these base colours, in squares of side 2 whose centres are at X = 0, 2, 4 and so on.
    #[track_caller]
    pub fn assert_row(&mut self, colors: &[Vec3]) {
        const SIDE: u32 = 4;
        let mut camera = flat_front(1.0);
        camera.eye.x = colors.len() as f64 - 1.0;
        let picture = self.next_picture(&camera, &unlit([SIDE * colors.len() as u32, SIDE]));
        picture.assert_shows(1.0, |center: DVec2| Some(colors[center.x as usize / SIDE as usize]));
    }
}
