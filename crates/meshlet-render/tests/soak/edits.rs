//! Random edits of a scene.

use std::io::Cursor;

use meshlet_render::glam::{DAffine3, DVec3, Vec4Swizzles};
use meshlet_render::{AssetId, Error, InstanceId, Light, LightId, MaterialId, Playback, Result, Scene};

use crate::assets;
use crate::disk::Disk;
use crate::support::random::Random;
use crate::support::world::World;

pub struct File {
    bytes: Vec<u8>,
    images: usize,
    triangles: usize,
    lights: usize,
}

impl File {
    pub fn new(world: &World) -> Self {
        let triangles = world.source.meshes.iter().map(|mesh| mesh.indices.len() / 3).sum();
        Self {
            bytes: world.file(),
            images: world.source.images.len(),
            triangles,
            lights: world.source.scene.lights.len(),
        }
    }
}

/// What has been put into a scene.
pub struct Editor {
    files: Vec<File>,
    /// Where things are put, which may be far from the origin.
    pub center: DVec3,
    /// Each with the index of its file.
    assets: Vec<(AssetId, usize)>,
    instances: Vec<(InstanceId, AssetId)>,
    /// Each with the asset whose images it uses.
    materials: Vec<(MaterialId, AssetId)>,
    lights: Vec<LightId>,
}

impl Editor {
    pub fn new(files: Vec<File>, center: DVec3) -> Self {
        Self { files, center, assets: vec![], instances: vec![], materials: vec![], lights: vec![] }
    }

    pub fn edit(&mut self, random: &mut Random, scene: &mut Scene) -> Result<()> {
        if self.instances.is_empty() {
            return if self.assets.is_empty() { self.load(random, scene) } else { self.add_instances(random, scene) };
        }
        let (instance, asset) = random.one_of(&self.instances);
        match random.below(40) {
            0 if self.assets.len() < 4 => self.load(random, scene),
            0 => self.unload(scene, asset),
            1..4 => self.add_instances(random, scene),
            4..6 => {
                self.instances.retain(|(other, _)| *other != instance);
                scene.remove_instance(instance)
            }
            6..8 => {
                let ids: Vec<_> = self.instances.iter().map(|(id, _)| *id).filter(|_| random.chance(0.7)).collect();
                let transforms: Vec<_> = ids.iter().map(|_| self.somewhere(random, ids.len())).collect();
                scene.set_transforms(&ids, &transforms)
            }
            8..10 => match scene.set_parent(instance, random.chance(0.7).then(|| random.one_of(&self.instances).0)) {
                // It would have been its own ancestor.
                Err(Error::Invalid(_)) => Ok(()),
                result => result,
            },
            10..13 => scene.set_color(instance, random.color()),
            13..15 => self.change_material(random, scene, instance),
            15..19 => self.change_lights(random, scene),
            19..29 if !scene.animations(asset)?.is_empty() => {
                let playback = Playback { animation: 0, seconds: 3.0 * random.factor() - 0.5 };
                scene.set_animation(instance, random.chance(0.9).then_some(playback))
            }
            29 => scene.update(),
            _ => scene.set_transform(instance, self.somewhere(random, 1)),
        }
    }

    /// Takes out all that was put in.
    pub fn empty(&mut self, scene: &mut Scene) -> Result<()> {
        self.assets.clone().into_iter().try_for_each(|(asset, _)| self.unload(scene, asset))?;
        self.lights.drain(..).try_for_each(|light| scene.remove_light(light))
    }

    /// With room for a crowd of this size.
    fn somewhere(&self, random: &mut Random, crowd: usize) -> DAffine3 {
        DAffine3::from_translation(self.center) * random.placement(2.0 * (crowd as f64).cbrt())
    }

    fn load(&mut self, random: &mut Random, scene: &mut Scene) -> Result<()> {
        let file = random.below(self.files.len());
        let (bytes, delays) = (&self.files[file].bytes, Random::new(random.below(1000) as u64));
        let loaded = if random.chance(0.7) {
            let disk = Disk::new(bytes);
            scene.stream_asset(disk.clone()).inspect(|_| disk.state().delays = Some(delays))
        } else {
            scene.load_asset(Cursor::new(bytes))
        };
        match loaded {
            Err(Error::OverBudget { .. }) => Ok(()),
            loaded => {
                self.assets.push((loaded?, file));
                self.add_instances(random, scene)
            }
        }
    }

    fn unload(&mut self, scene: &mut Scene, asset: AssetId) -> Result<()> {
        self.instances.extract_if(.., |(_, of)| *of == asset).try_for_each(|(id, _)| scene.remove_instance(id))?;
        self.instances.iter().try_for_each(|(id, _)| scene.set_material(*id, None))?;
        self.materials.extract_if(.., |(_, of)| *of == asset).try_for_each(|(id, _)| scene.remove_material(id))?;
        self.assets.retain(|(other, _)| *other != asset);
        scene.remove_asset(asset)
    }

    /// One, or a crowd as large as a software driver can draw.
    fn add_instances(&mut self, random: &mut Random, scene: &mut Scene) -> Result<()> {
        const CROWD_TRIANGLES: usize = 20_000;
        let (asset, file) = random.one_of(&self.assets);
        let wanted = if self.instances.len() < 100 { random.one_of(&[1, 1, 1, 1, 1, 1, 8, 8, 70, 3000]) } else { 1 };
        let has_lights = self.files[file].lights > 0;
        let count = wanted.min(if has_lights { 2 } else { 1 + CROWD_TRIANGLES / self.files[file].triangles.max(1) });
        for _ in 0..count {
            self.instances.push((scene.add_instance(asset, self.somewhere(random, count))?, asset));
        }
        Ok(())
    }

    fn change_material(&mut self, random: &mut Random, scene: &mut Scene, instance: InstanceId) -> Result<()> {
        if self.materials.len() < 3 {
            let (asset, file) = random.one_of(&self.assets);
            let material = assets::material(random, self.files[file].images);
            self.materials.push((scene.add_material(&material, Some(asset))?, asset));
        }
        scene.set_material(instance, random.chance(0.8).then(|| random.one_of(&self.materials).0))
    }

    fn change_lights(&mut self, random: &mut Random, scene: &mut Scene) -> Result<()> {
        let light = Light {
            kind: random.light_kind(),
            position: self.center + random.point(5.0),
            direction: if random.chance(0.2) { DVec3::NEG_Y } else { random.direction() },
            color: random.color().xyz(),
            intensity: random.one_of(&[0.0, 1.0, 50.0, 1e12]),
            range: random.one_of(&[None, Some(1e-6), Some(4.0), Some(1e9)]),
        };
        if random.below(6) >= self.lights.len() {
            self.lights.push(scene.add_light(light)?);
            Ok(())
        } else if random.chance(0.3) {
            scene.remove_light(self.lights.swap_remove(random.below(self.lights.len())))
        } else {
            scene.set_light(random.one_of(&self.lights), light)
        }
    }
}
