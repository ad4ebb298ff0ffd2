//! Instances as the CPU keeps them: in shards, so that many can be edited and sent at once on every core.

use glam::DAffine3;
use meshlet_shaders::layout::Move;
use rayon::prelude::*;

use super::asset::Asset;
use super::handle::{Arena, Key, MAX_OBJECTS};
use super::moves::{is_placeable, to_move};
use super::pose::Pose;
use super::{Bounds, InstanceId};
use crate::{Error, Result};

const SHARD_SIZE: usize = 4096;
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
    fn posed_bounds(&self) -> Bounds {
        self.pose.as_ref().map_or(Bounds::EMPTY, |pose| pose.bounds)
    }

    /// Round what its edits change.
    fn edited_bounds(&self) -> Bounds {
        if self.edits & MOVED != 0 { self.shown } else { self.posed_bounds().transformed(&self.world) }
    }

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
    /// Whether it has yet to be sent.
    is_new: bool,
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

    /// Works out the outcome of its edits. With `merges`, all changes become one box.
    fn commit(&mut self, assets: &Arena<Asset>, merges: bool) {
        let Self { objects, edited, outcome } = self;
        outcome.moves.clear();
        outcome.changes.clear();
        outcome.posed.clear();
        (outcome.bounds, outcome.moves_fixtures, outcome.is_new) = (Bounds::EMPTY, false, true);
        let mut note = |bounds: Bounds| match outcome.changes.first_mut().filter(|_| merges) {
            Some(all) => *all = all.union(bounds),
            None => outcome.changes.push(bounds),
        };
        edited.iter().for_each(|index| note(objects[*index].edited_bounds()));

        let is_posed = |object: &Object| object.edits & POSED != 0 && object.pose.is_some();
        let work_out =
            |object: &mut Object| object.pose.iter_mut().for_each(|pose| pose.work_out(&assets[object.asset]));
        outcome.posed.extend(edited.iter().filter(|index| is_posed(&objects[**index])));
        if merges && !outcome.posed.is_empty() {
            objects.par_iter_mut().filter(|object| is_posed(object)).for_each(work_out);
        } else {
            outcome.posed.iter().for_each(|index| work_out(&mut objects[*index]));
        }

        for index in edited.drain(..) {
            let object = &mut objects[index];
            if let Ok(asset) = assets.get(object.asset) {
                object.shown = asset.still_bounds.union(object.posed_bounds()).transformed(&object.world);
                note(object.edited_bounds());
                list_moves(object, asset, &mut outcome.moves);
                outcome.bounds = outcome.bounds.union(object.shown);
                outcome.moves_fixtures |= asset.has_fixtures();
            }
            object.edits = 0;
        }
    }
}

fn list_moves(object: &Object, asset: &Asset, moves: &mut Vec<Move>) {
    let parts = if object.edits & MOVED != 0 { 0 } else { asset.still_count }..asset.placements.len();
    let part_move =
        |part: usize| to_move(object.first_part + part as u32, &(object.world * *object.local(asset, part)));
    if parts.len() > 16 * FEW {
        moves.par_extend(parts.into_par_iter().map(part_move));
    } else {
        moves.extend(parts.map(part_move));
    }
}

#[derive(Default)]
pub(super) struct Objects {
    pub shards: Vec<Shard>,
    /// Each object's key again, so that checking a handle touches little memory.
    keys: Vec<Key>,
    free: Vec<usize>,
    /// At least as many as there are edited objects.
    edits: usize,
    has_outcomes: bool,
}

impl Objects {
    /// Makes an object with its key, to be sent whole.
    pub fn insert(&mut self, object: Object) -> Result<Key> {
        let index = self.free.pop().unwrap_or(self.keys.len());
        if index == self.keys.len() {
            Error::check_limit("instances", index + 1, MAX_OBJECTS)?;
            self.keys.push(Key::default());
            self.shards.resize_with(self.keys.len().div_ceil(SHARD_SIZE), Shard::default);
            self.shards[index / SHARD_SIZE].objects.push(Object::default());
        }
        let key = Key::new(index);
        self.keys[index] = key;
        let place = self.edit_at(index, MOVED | POSED);
        *place = Object { key, edits: place.edits, ..object };
        Ok(key)
    }

    pub fn remove(&mut self, key: Key) -> Result<Object> {
        let place = self.edit(key, MOVED)?;
        let object = std::mem::replace(place, Object { edits: MOVED, ..Object::default() });
        self.keys[key.index()] = Key::default();
        self.free.push(key.index());
        Ok(object)
    }

    pub fn at(&self, index: usize) -> Option<&Object> {
        self.shards.get(index / SHARD_SIZE)?.objects.get(index % SHARD_SIZE)
    }

    fn check(&self, key: Key) -> Result<usize> {
        if self.keys.get(key.index()) == Some(&key) { Ok(key.index()) } else { Err(Error::Stale("instance")) }
    }

    pub fn get(&self, key: Key) -> Result<&Object> {
        self.check(key).map(|index| &self.shards[index / SHARD_SIZE].objects[index % SHARD_SIZE])
    }

    pub fn edit(&mut self, key: Key, edits: u8) -> Result<&mut Object> {
        Ok(self.edit_at(self.check(key)?, edits))
    }

    fn edit_at(&mut self, index: usize, edits: u8) -> &mut Object {
        self.edits += 1;
        self.shards[index / SHARD_SIZE].edit(index % SHARD_SIZE, edits)
    }

    pub fn edit_all(&mut self) {
        (0..self.keys.len()).for_each(|index| _ = self.edit_at(index, MOVED));
    }

    /// Sets world transforms on every core, or none if any is wrong. Each shard is committed straight away, while
    /// its objects are in the cache.
    pub fn move_many(
        &mut self,
        instances: &[InstanceId],
        transforms: &[DAffine3],
        assets: &Arena<Asset>,
    ) -> Result<()> {
        let check =
            |(instance, transform): (&InstanceId, _)| self.check(instance.0).and_then(|_| is_placeable(transform));
        instances.par_iter().zip(transforms).with_min_len(16 * FEW).try_for_each(check)?;
        if instances.len() < FEW {
            instances
                .iter()
                .zip(transforms)
                .for_each(|(it, transform)| self.edit_at(it.0.index(), MOVED).world = *transform);
            return Ok(());
        }
        let mut items = vec![Vec::new(); self.shards.len()];
        let mut next = 0;
        for run in instances.chunk_by(|a, b| a.0.index() / SHARD_SIZE == b.0.index() / SHARD_SIZE) {
            items[run[0].0.index() / SHARD_SIZE].push(next..next + run.len());
            next += run.len();
        }
        let commits = !std::mem::replace(&mut self.has_outcomes, true);
        self.edits += if commits { 0 } else { instances.len() };
        self.shards.par_iter_mut().zip(items).filter(|(_, runs)| !runs.is_empty()).for_each(|(shard, runs)| {
            for item in runs.into_iter().flatten() {
                shard.edit(instances[item].0.index() % SHARD_SIZE, MOVED).world = transforms[item];
            }
            if commits {
                shard.commit(assets, true);
            }
        });
        Ok(())
    }

    /// Works out the outcome of every edit so far. Earlier outcomes must have been taken.
    pub fn commit(&mut self, assets: &Arena<Asset>) {
        let is_edited = |shard: &&mut Shard| !shard.edited.is_empty();
        match std::mem::take(&mut self.edits) {
            0 => return,
            ..FEW => self.shards.iter_mut().filter(is_edited).for_each(|shard| shard.commit(assets, false)),
            _ => self.shards.par_iter_mut().filter(is_edited).for_each(|shard| shard.commit(assets, true)),
        }
        self.has_outcomes = true;
    }

    /// The shards whose outcome has yet to be sent.
    pub fn take_outcomes(&mut self) -> Vec<&mut Shard> {
        let count = if std::mem::take(&mut self.has_outcomes) { self.shards.len() } else { 0 };
        self.shards[..count]
            .iter_mut()
            .filter_map(|shard| std::mem::take(&mut shard.outcome.is_new).then_some(shard))
            .collect()
    }
}
