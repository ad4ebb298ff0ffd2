//! Instances as the CPU keeps them: in shards, so that many can be edited and sent at once on every core.

use glam::DAffine3;
use meshlet_shaders::layout::Move;
use rayon::prelude::*;

use super::Bounds;
use super::asset::Asset;
use super::handle::{Arena, Key, MAX_OBJECTS};
use super::moves::{is_placeable, to_move};
use super::pose::Pose;
use crate::{Error, Result};

const SHARD_SIZE: usize = 512;
/// Fewer edits than this are not worth waking other threads for.
pub(super) const FEW: usize = 256;

/// [`Object::edits`]: every part must be sent again.
pub(super) const MOVED: u8 = 1;
/// [`Object::edits`]: the pose must be worked out again.
pub(super) const POSED: u8 = 2;

/// One instance of an asset.
#[derive(Default)]
pub(super) struct Object {
    /// The default if this place is free.
    pub key: Key,
    pub asset: Key,
    /// Its GPU instances follow one another, one for each of the asset's placements.
    pub first_part: u32,
    pub edits: u8,
    pub world: DAffine3,
    /// Its bounds as last sent.
    pub shown: Bounds,
    pub pose: Option<Box<Pose>>,
}

impl Object {
    /// A part's transform, from its object space to the asset's.
    pub fn local<'a>(&'a self, asset: &'a Asset, part: usize) -> &'a DAffine3 {
        match (part.checked_sub(asset.still_count), &self.pose) {
            (Some(posed), Some(pose)) => &pose.transforms[posed],
            _ => &asset.placements[part].transform,
        }
    }
}

/// What the edits of one shard come to.
#[derive(Default)]
pub(super) struct Outcome {
    pub moves: Vec<Move>,
    /// Where anything was or now is.
    pub changes: Vec<Bounds>,
    /// Round the edited objects.
    pub bounds: Bounds,
    /// The objects whose pose is new.
    pub posed: Vec<usize>,
    pub moves_fixtures: bool,
}

#[derive(Default)]
pub(super) struct Shard {
    pub objects: Vec<Object>,
    edited: Vec<usize>,
    pub outcome: Outcome,
}

impl Shard {
    fn edit(&mut self, index: usize, edits: u8) -> &mut Object {
        let object = &mut self.objects[index];
        if object.edits == 0 {
            self.edited.push(index);
        }
        object.edits |= edits;
        object
    }

    /// With `merges`, all changes become one box.
    fn commit(&mut self, assets: &Arena<Asset>, merges: bool) {
        let outcome = &mut self.outcome;
        outcome.moves.clear();
        outcome.changes.clear();
        outcome.posed.clear();
        (outcome.bounds, outcome.moves_fixtures) = (Bounds::EMPTY, false);
        for index in self.edited.drain(..) {
            let object = &mut self.objects[index];
            let edits = std::mem::take(&mut object.edits);
            let Ok(asset) = assets.get(object.asset) else { continue };
            let posed_bounds = |object: &Object| object.pose.as_ref().map_or(Bounds::EMPTY, |pose| pose.bounds);
            let before =
                if edits & MOVED != 0 { object.shown } else { posed_bounds(object).transformed(&object.world) };
            if let Some(pose) = object.pose.as_mut().filter(|_| edits & POSED != 0) {
                pose.work_out(asset);
                outcome.posed.push(index);
            }
            object.shown = asset.still_bounds.union(posed_bounds(object)).transformed(&object.world);
            let after = if edits & MOVED != 0 { object.shown } else { posed_bounds(object).transformed(&object.world) };

            let parts = if edits & MOVED != 0 { 0 } else { asset.still_count }..asset.placements.len();
            let object = &*object;
            let part_move =
                |part: usize| to_move(object.first_part + part as u32, &(object.world * *object.local(asset, part)));
            if parts.len() > 16 * FEW {
                outcome.moves.par_extend(parts.into_par_iter().map(part_move));
            } else {
                outcome.moves.extend(parts.map(part_move));
            }
            match outcome.changes.first_mut().filter(|_| merges) {
                Some(all) => *all = all.union(before).union(after),
                None => outcome.changes.extend([before, after]),
            }
            outcome.bounds = outcome.bounds.union(object.shown);
            outcome.moves_fixtures |= asset.has_fixtures();
        }
    }
}

#[derive(Default)]
pub(super) struct Objects {
    pub shards: Vec<Shard>,
    free: Vec<usize>,
    len: usize,
    /// At least as many as there are edited objects.
    edits: usize,
}

impl Objects {
    /// Makes an object with its key, to be sent whole.
    pub fn insert(&mut self, object: Object) -> Result<Key> {
        let index = self.free.pop().unwrap_or(self.len);
        if index == self.len {
            Error::check_limit("instances", index + 1, MAX_OBJECTS)?;
            self.len += 1;
            self.shards.resize_with(self.len.div_ceil(SHARD_SIZE), Shard::default);
            self.shards[index / SHARD_SIZE].objects.push(Object::default());
        }
        let place = self.edit_at(index, MOVED | POSED);
        *place = Object { key: Key::new(index), edits: place.edits, ..object };
        Ok(place.key)
    }

    pub fn remove(&mut self, key: Key) -> Result<Object> {
        let place = self.edit(key, MOVED)?;
        let object = std::mem::replace(place, Object { edits: MOVED, ..Object::default() });
        self.free.push(key.index());
        Ok(object)
    }

    pub fn at(&self, index: usize) -> Option<&Object> {
        self.shards.get(index / SHARD_SIZE)?.objects.get(index % SHARD_SIZE)
    }

    pub fn get(&self, key: Key) -> Result<&Object> {
        self.at(key.index()).filter(|object| object.key == key).ok_or(Error::Stale("instance"))
    }

    pub fn edit(&mut self, key: Key, edits: u8) -> Result<&mut Object> {
        self.get(key)?;
        Ok(self.edit_at(key.index(), edits))
    }

    fn edit_at(&mut self, index: usize, edits: u8) -> &mut Object {
        self.edits += 1;
        self.shards[index / SHARD_SIZE].edit(index % SHARD_SIZE, edits)
    }

    pub fn edit_all(&mut self) {
        (0..self.len).for_each(|index| _ = self.edit_at(index, MOVED));
    }

    /// Sets world transforms on every core, or none if any is wrong.
    pub fn move_many(&mut self, keys: impl Fn(usize) -> Key + Sync, transforms: &[DAffine3]) -> Result<()> {
        let check = |(index, transform)| self.get(keys(index)).and_then(|_| is_placeable(transform));
        transforms.par_iter().enumerate().with_min_len(16 * FEW).try_for_each(check)?;
        self.edits += transforms.len();
        let workers = rayon::current_num_threads().min(transforms.len().div_ceil(16 * FEW)).max(1);
        let shards_each = self.shards.len().div_ceil(workers).max(1);
        self.shards.par_chunks_mut(shards_each).enumerate().for_each(|(worker, shards)| {
            for (index, transform) in transforms.iter().enumerate() {
                let place = keys(index).index();
                if let Some(shard) = shards.get_mut((place / SHARD_SIZE).wrapping_sub(worker * shards_each)) {
                    shard.edit(place % SHARD_SIZE, MOVED).world = *transform;
                }
            }
        });
        Ok(())
    }

    /// Works out the outcome of every edit since the last call. Returns the shards that had any.
    pub fn commit(&mut self, assets: &Arena<Asset>) -> Vec<&mut Shard> {
        let edits = std::mem::take(&mut self.edits);
        if edits == 0 {
            return Vec::new();
        }
        let mut edited: Vec<_> = self.shards.iter_mut().filter(|shard| !shard.edited.is_empty()).collect();
        if edits < FEW {
            edited.iter_mut().for_each(|shard| shard.commit(assets, false));
        } else {
            edited.par_iter_mut().for_each(|shard| shard.commit(assets, true));
        }
        edited
    }
}
