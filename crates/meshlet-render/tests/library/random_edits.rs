//! After every step of a seeded run of edits, a scene looks like one built afresh and drawn without culling.

use std::collections::BTreeMap;
use std::io::Cursor;

use meshlet_render::glam::{DAffine3, DVec3, Vec3, Vec4};
use meshlet_render::{AssetId, Camera, Counts, InstanceId, Scene, Settings};

use crate::stage::{on_stage, unlit};
use crate::support::distances::Distances;
use crate::support::looks::{matte, one_sided, two_sided};
use crate::support::picture::Picture;
use crate::support::random::Random;
use crate::support::rig::Rig;
use crate::support::shapes::{hills, rock};
use crate::support::views::front;
use crate::support::world::{World, at, sized};

/// What the test believes of an instance.
#[derive(Clone, Copy)]
struct Belief {
    file: usize,
    local: DAffine3,
    parent: Option<InstanceId>,
    color: Vec4,
}

/// A frame, and each instance's file, world transform and colour at the time.
struct Shot {
    camera: Camera,
    instances: Vec<(usize, DAffine3, Vec4)>,
    distances: Distances,
    picture: Picture,
}

struct Run {
    random: Random,
    /// Half the side of the cube that instances are in.
    reach: f64,
    files: Vec<Vec<u8>>,
    assets: Vec<AssetId>,
    beliefs: BTreeMap<InstanceId, Belief>,
    camera: Camera,
    shots: Vec<Shot>,
}

fn settings() -> Settings {
    Settings { lod_error: 1.0, ..unlit([48, 36]) }
}

fn load(scene: &mut Scene, file: &[u8]) -> AssetId {
    scene.load_asset(Cursor::new(file)).unwrap()
}

fn draw(rig: &mut Rig, camera: &Camera, settings: &Settings) -> (Distances, Picture, Counts) {
    let (distances, counts) = rig.frame(camera, settings);
    (distances, Picture::new(settings, rig.offscreen.read_picture().unwrap()), counts)
}

impl Run {
    fn new(scene: &mut Scene, worlds: &[World], reach: f64) -> Self {
        let files: Vec<_> = worlds.iter().map(World::file).collect();
        let assets = files.iter().map(|file| load(scene, file)).collect();
        let (beliefs, shots) = Default::default();
        Self { random: Random::new(7), reach, files, assets, beliefs, camera: front(2.0 * reach), shots }
    }

    fn somewhere(&mut self, is_child: bool) -> DAffine3 {
        let shape = if is_child { DAffine3::from_quat(self.random.rotation()) } else { self.random.distortion() };
        DAffine3::from_translation(self.random.point(if is_child { 2.0 } else { self.reach })) * shape
    }

    fn anyone(&mut self) -> InstanceId {
        *self.beliefs.keys().nth(self.random.below(self.beliefs.len())).unwrap()
    }

    fn world(&self, id: InstanceId) -> DAffine3 {
        let Belief { local, parent, .. } = self.beliefs[&id];
        parent.map_or(local, |parent| self.world(parent) * local)
    }

    fn add(&mut self, scene: &mut Scene) {
        let (file, local) = (self.random.below(self.files.len()), self.somewhere(false));
        let id = scene.add_instance(self.assets[file], local).unwrap();
        self.beliefs.insert(id, Belief { file, local, parent: None, color: Vec4::ONE });
    }

    fn remove(&mut self, scene: &mut Scene, id: InstanceId) {
        let world = self.world(id);
        for child in self.beliefs.values_mut().filter(|it| it.parent == Some(id)) {
            (child.local, child.parent) = (world * child.local, None);
        }
        self.beliefs.remove(&id);
        scene.remove_instance(id).unwrap();
    }

    /// Believes an instance to be somewhere else.
    fn displace(&mut self, id: InstanceId) -> DAffine3 {
        let local = self.somewhere(self.beliefs[&id].parent.is_some());
        self.beliefs.get_mut(&id).unwrap().local = local;
        local
    }

    fn move_all(&mut self, scene: &mut Scene, ids: &[InstanceId]) {
        let transforms: Vec<_> = ids.iter().map(|id| self.displace(*id)).collect();
        scene.set_transforms(ids, &transforms).unwrap();
    }

    fn reparent(&mut self, scene: &mut Scene, id: InstanceId) {
        let parent = self.random.chance(0.7).then(|| self.anyone());
        let is_loop = std::iter::successors(parent, |it| self.beliefs[it].parent).any(|it| it == id);
        assert_eq!(scene.set_parent(id, parent).is_err(), is_loop);
        if !is_loop {
            self.beliefs.get_mut(&id).unwrap().parent = parent;
        }
    }

    /// Replaces an asset, and removes its instances.
    fn reload(&mut self, scene: &mut Scene, file: usize) {
        let users: Vec<_> = self.beliefs.iter().filter(|(_, it)| it.file == file).map(|(id, _)| *id).collect();
        users.into_iter().for_each(|id| self.remove(scene, id));
        scene.remove_asset(self.assets[file]).unwrap();
        self.assets[file] = load(scene, &self.files[file]);
    }

    fn edit(&mut self, scene: &mut Scene, population: usize) {
        while self.beliefs.len() < population {
            self.add(scene);
        }
        let id = self.anyone();
        match self.random.below(8) {
            0 | 1 => self.remove(scene, id),
            2 | 3 => scene.set_transform(id, self.displace(id)).unwrap(),
            4 => self.reparent(scene, id),
            5 => {
                let ids = [(); 5].map(|()| self.anyone());
                self.move_all(scene, &ids);
            }
            6 => {
                let color = (self.random.point(0.5) + 0.5).as_vec3().extend(1.0);
                scene.set_color(id, color).unwrap();
                self.beliefs.get_mut(&id).unwrap().color = color;
            }
            _ => scene.update().unwrap(),
        }
    }

    fn move_camera(&mut self) {
        self.camera.eye += self.random.point(0.5);
        if self.random.chance(0.3) {
            let distance = self.random.between(0.5, 2.5) * self.reach;
            self.camera = self.random.camera(distance, self.reach / 2.0);
        }
    }

    fn shoot(&mut self, rig: &mut Rig) -> Counts {
        let (distances, picture, counts) = draw(rig, &self.camera, &settings());
        let instances = self.beliefs.iter().map(|(id, it)| (it.file, self.world(*id), it.color)).collect();
        self.shots.push(Shot { camera: self.camera, instances, distances, picture });
        counts
    }

    fn assert_like_fresh_scenes(self, rig: &mut Rig) {
        assert!(self.shots.iter().filter(|shot| shot.distances.covered() > 100).count() > self.shots.len() / 2);
        for (step, shot) in self.shots.iter().enumerate() {
            println!("step {step}");
            rig.clear();
            let scene = rig.scene();
            let assets: Vec<_> = self.files.iter().map(|file| load(scene, file)).collect();
            for (file, transform, color) in &shot.instances {
                let id = scene.add_instance(assets[*file], *transform).unwrap();
                scene.set_color(id, *color).unwrap();
            }
            let (distances, picture, _) = draw(rig, &shot.camera, &Settings { culling: false, ..settings() });
            shot.distances.assert_same(&distances);
            shot.picture.assert_close(&picture, 0.0);
        }
    }
}

#[test]
fn a_small_scene_follows_random_edits_in_steady_memory() {
    const POPULATION: usize = 40;
    let mut pair = World::of(hills(8), two_sided());
    pair.add(rock(3, 0.2), matte(Vec3::X), at(0.0, 0.0, 1.5) * sized(0.7));
    let worlds = [World::of(rock(8, 0.15), matte(Vec3::Y)).with_clusters(32, 32), pair, World::default()];
    on_stage(|rig| {
        let mut run = Run::new(rig.scene(), &worlds, 5.0);
        // Tables keep their greatest size, so that comes first.
        run.edit(rig.scene(), 3 * POPULATION);
        run.shoot(rig);
        let laps = [(); 3].map(|()| {
            for step in 0..20 {
                if step % 10 == 0 {
                    (0..worlds.len()).skip(step / 5).for_each(|file| run.reload(rig.scene(), file));
                }
                (0..1 + run.random.below(12)).for_each(|_| run.edit(rig.scene(), POPULATION));
                run.move_camera();
                run.shoot(rig);
            }
            // Staging buffers are freed after some idle frames.
            (0..worlds.len()).for_each(|file| run.reload(rig.scene(), file));
            (0..20).for_each(|_| _ = rig.offscreen.draw(&run.camera, &settings()).unwrap());
            rig.device.allocated_bytes()
        });
        assert_eq!(laps, [laps[0]; 3]);
        run.assert_like_fresh_scenes(rig);
    });
}

#[test]
fn a_large_scene_follows_random_edits_while_its_cells_are_sorted_again() {
    const POPULATION: usize = 9000;
    let corner = Camera::look_at(DVec3::splat(25.0), DVec3::splat(40.0), front(1.0).projection);
    on_stage(|rig| {
        let mut run = Run::new(rig.scene(), &[World::of(rock(1, 0.0), one_sided())], 40.0);
        run.camera = corner;
        (0..POPULATION).for_each(|_| run.add(rig.scene()));
        let cells = POPULATION as u32 / 32;
        assert!(run.shoot(rig).cells.outside > cells / 2);

        let everyone: Vec<_> = run.beliefs.keys().copied().collect();
        run.move_all(rig.scene(), &everyone);
        assert!(run.shoot(rig).cells.outside < cells / 2, "the cells are scattered now");

        // The population grows, so that some instances are younger than the sort.
        let is_sorted_again = (0..200).any(|step| {
            for _ in 0..30 {
                (0..5).for_each(|_| run.edit(rig.scene(), POPULATION + 20 * step));
                rig.scene().update().unwrap();
            }
            run.shoot(rig).cells.outside > cells / 2
        });
        assert!(is_sorted_again);
        for _ in 0..5 {
            (0..300).for_each(|_| run.edit(rig.scene(), POPULATION));
            run.move_camera();
            run.shoot(rig);
        }
        run.assert_like_fresh_scenes(rig);
    });
}
