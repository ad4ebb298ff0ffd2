//! Adding, changing and removing a scene's instances.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec4};
use meshlet_shaders::layout::{INSTANCE_CLASS_SHIFT, INSTANCE_OVERRIDDEN, Part};

use super::handle::MAX_OBJECTS;
use super::moves::is_placeable;
use super::pose::Pose;
use super::rig::find_deformation;
use super::shard::{MOVED, Object, POSED};
use super::{AssetId, Bounds, InstanceId, Key, MaterialId, Playback, Scene};
use crate::{Error, Result};

/// What is under a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    /// The instance.
    pub instance: InstanceId,
    /// The name of the glTF node within its asset, or empty.
    pub node_name: String,
    /// A box round that node's mesh.
    pub bounds: Bounds,
    /// The point of the surface.
    pub position: DVec3,
}

impl Scene {
    /// Places an asset, with all its nodes, lights and cameras.
    pub fn add_instance(&mut self, asset: AssetId, transform: DAffine3) -> Result<InstanceId> {
        is_placeable(&transform)?;
        let source = self.assets.get(asset.0)?;
        let (scene, count) = (&source.contents.scene, source.layout.placements.len());
        Error::check_limit("placed meshes", self.load.instances as usize + count, MAX_OBJECTS)?;
        self.objects.check_room()?;
        let light_count = self.lights_with(scene.lights.len())?;
        let parts = self.tables.parts.take(count)?;
        let is_posed = !source.layout.posed().is_empty() || !scene.animations.is_empty();
        let pose = is_posed.then(|| Pose::new(source, &mut self.tables).map(Box::new)).transpose();
        let pose = pose.inspect_err(|_| self.tables.parts.give_back(parts.clone()))?;
        let mut deformed = pose.as_ref().map_or(0..0, |pose| pose.mesh_run.clone());
        let object = Object { asset: asset.0, first_part: parts.start, world: transform, pose, ..Object::default() };
        let key = self.objects.insert(object);

        let (material, owner) = (source.share.materials.first(), InstanceId(key).index());
        for (part, placement) in self.tables.parts.edit(parts).iter_mut().zip(&source.layout.placements) {
            let own = find_deformation(scene, placement.node).and_then(|_| deformed.next());
            *part = Part {
                mesh: own.unwrap_or(source.share.meshes.start + placement.mesh),
                material,
                flags: 0,
                owner,
                color: Vec4::ONE,
            };
        }
        if source.has_fixtures() {
            self.fixture_owners.insert(key);
        }
        (self.load, self.light_count) = (self.load.plus(&source.layout.load), light_count);
        self.assets.get_mut(asset.0)?.users += 1;
        Ok(InstanceId(key))
    }

    /// Removes an instance. Its children stay where they are in the world, without a parent.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        self.set_material(instance, None)?;
        self.removed.push(self.parts_of(instance)?);
        self.family.forget(&mut self.objects, instance.0)?;
        let object = self.objects.remove(instance.0)?;
        let asset = self.assets.get_mut(object.asset)?;
        asset.users -= 1;
        self.load = self.load.minus(&asset.layout.load);
        self.light_count -= asset.contents.scene.lights.len();
        self.fixtures_changed |= self.fixture_owners.remove(&instance.0);
        self.changes.add(object.shown);
        if let Some(pose) = object.pose {
            pose.remove(&mut self.tables);
        }
        Ok(())
    }

    /// An instance's transform, in its parent's space if it has one.
    pub fn transform(&self, instance: InstanceId) -> Result<DAffine3> {
        self.family.local(&self.objects, instance.0)
    }

    /// Moves an instance, in its parent's space if it has one. Any affine transform will do.
    #[inline]
    pub fn set_transform(&mut self, instance: InstanceId, transform: DAffine3) -> Result<()> {
        is_placeable(&transform)?;
        self.family.set_local(&mut self.objects, instance.0, transform)
    }

    /// As [`Self::set_transform`] for many instances, on the current rayon pool if none of them has a parent or a child.
    pub fn set_transforms(&mut self, instances: &[InstanceId], transforms: &[DAffine3]) -> Result<()> {
        Error::check(instances.len() == transforms.len(), "each instance needs one transform")?;
        if !self.family.has_any(instances) {
            return self.objects.move_many(instances, transforms, &self.assets);
        }
        let mut pairs = instances.iter().zip(transforms);
        pairs
            .clone()
            .try_for_each(|(instance, transform)| self.objects.check(instance.0).and(is_placeable(transform)))?;
        pairs.try_for_each(|(instance, transform)| self.set_transform(*instance, *transform))
    }

    /// Makes an instance move with another, or with none. Its transform stays as set, and now counts from there.
    pub fn set_parent(&mut self, instance: InstanceId, parent: Option<InstanceId>) -> Result<()> {
        self.family.set_parent(&mut self.objects, instance.0, parent.map(|parent| parent.0))
    }

    /// Poses an instance by one of its asset's animations, or at rest.
    pub fn set_animation(&mut self, instance: InstanceId, playback: Option<Playback>) -> Result<()> {
        let object = self.objects.get(instance.0)?;
        let count = self.assets[object.asset].contents.scene.animations.len();
        Error::check(playback.is_none_or(|it| it.animation < count), "the asset has no such animation")?;
        Error::check(playback.is_none_or(|it| it.seconds.is_finite()), "the time must be finite")?;
        if object.pose.as_ref().is_some_and(|pose| pose.playback != playback) {
            self.objects.edit(instance.0, POSED)?.pose.iter_mut().for_each(|pose| pose.playback = playback);
        }
        Ok(())
    }

    /// Multiplies the base colours of an instance by a linear RGBA colour. Only masked and blended materials use alpha.
    pub fn set_color(&mut self, instance: InstanceId, color: Vec4) -> Result<()> {
        Error::check(color.is_finite() && color.min_element() >= 0.0, "a colour must be finite and not negative")?;
        let parts = self.parts_of(instance)?;
        let mut changes_alpha = false;
        for part in self.tables.parts.edit(parts) {
            changes_alpha |= std::mem::replace(&mut part.color, color).w != color.w;
        }
        self.changes.add(if changes_alpha { self.objects.get(instance.0)?.shown } else { Bounds::EMPTY });
        Ok(())
    }

    /// Draws all of an instance with one material, or with its own again.
    pub fn set_material(&mut self, instance: InstanceId, material: Option<MaterialId>) -> Result<()> {
        let parts = self.parts_of(instance)?;
        if self.overridden.get(&instance.0) == material.as_ref().map(|material| &material.0) {
            return Ok(());
        }
        let (first, flags) = match material {
            Some(MaterialId(key)) => {
                let new = self.overrides.get_mut(key)?;
                new.users += 1;
                (new.set.first(), INSTANCE_OVERRIDDEN | new.class << INSTANCE_CLASS_SHIFT)
            }
            None => (self.assets[self.objects.get(instance.0)?.asset].share.materials.first(), 0),
        };
        if let Some(old) = self.overridden.remove(&instance.0) {
            self.overrides.get_mut(old)?.users -= 1;
        }
        self.overridden.extend(material.map(|material| (instance.0, material.0)));
        self.tables.parts.edit(parts).iter_mut().for_each(|part| (part.material, part.flags) = (first, flags));
        self.objects.edit(instance.0, MOVED).map(drop)
    }

    fn parts_of(&self, instance: InstanceId) -> Result<Range<u32>> {
        let object = self.objects.get(instance.0)?;
        Ok(object.first_part..object.first_part + self.assets[object.asset].layout.placements.len() as u32)
    }

    /// Names the part that a frame found, unless its instance has gone since. `horizon` is [`Key::next`] of that frame.
    pub(crate) fn identify(&self, part: u32, horizon: Key, position: DVec3) -> Option<Pick> {
        let record = (part < self.tables.parts.len()).then(|| self.tables.parts.get(part))?;
        let object = self.objects.at(record.owner as usize).filter(|object| object.key < horizon)?;
        let asset = self.assets.get(object.asset).ok()?;
        let index = part.checked_sub(object.first_part)? as usize;
        let node_name = asset.contents.scene.nodes[asset.layout.placements.get(index)?.node as usize].name.to_string();
        let bounds =
            Bounds::of_mesh(self.tables.meshes.get(record.mesh), &(object.world * *object.local(asset, index)));
        Some(Pick { instance: InstanceId(object.key), node_name, bounds, position })
    }
}
