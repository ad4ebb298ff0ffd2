//! Instances as the CPU keeps them: in shards, so that many can be edited and sent at once on every core.

use std::ops::Range;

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
    /// Each object's key again, so that checking a handle touches little memory, and where in the log it last stood.
    keys: Vec<(Key, u32)>,
    /// World transforms that have been set but not yet written to their objects. Writing many at once is far faster.
    logged: (Vec<InstanceId>, Vec<DAffine3>),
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
            self.keys.push(Default::default());
            self.shards.resize_with(self.keys.len().div_ceil(SHARD_SIZE), Shard::default);
            self.shards[index / SHARD_SIZE].objects.push(Object::default());
        }
        let key = Key::new(index);
        self.keys[index].0 = key;
        let place = self.edit_at(index, MOVED | POSED);
        *place = Object { key, edits: place.edits, ..object };
        Ok(key)
    }

    pub fn remove(&mut self, key: Key) -> Result<Object> {
        let place = self.edit(key, MOVED)?;
        let object = std::mem::replace(place, Object { edits: MOVED, ..Object::default() });
        self.keys[key.index()] = Default::default();
        self.free.push(key.index());
        Ok(object)
    }

    pub fn at(&self, index: usize) -> Option<&Object> {
        self.shards.get(index / SHARD_SIZE)?.objects.get(index % SHARD_SIZE)
    }

    fn check(&self, key: Key) -> Result<usize> {
        if self.keys.get(key.index()).is_some_and(|(held, _)| *held == key) {
            Ok(key.index())
        } else {
            Err(Error::Stale("instance"))
        }
    }

    /// Its `world` may be out of date until the next commit: see [`Self::world`].
    pub fn get(&self, key: Key) -> Result<&Object> {
        self.check(key).map(|index| &self.shards[index / SHARD_SIZE].objects[index % SHARD_SIZE])
    }

    pub fn world(&self, key: Key) -> Result<DAffine3> {
        let entry = self.keys[self.check(key)?].1 as usize;
        if self.logged.0.get(entry) == Some(&InstanceId(key)) {
            Ok(self.logged.1[entry])
        } else {
            Ok(self.get(key)?.world)
        }
    }

    pub fn set_world(&mut self, key: Key, world: DAffine3) -> Result<()> {
        let index = self.check(key)?;
        let (entry, (instances, worlds)) = (&mut self.keys[index].1, &mut self.logged);
        if instances.get(*entry as usize) == Some(&InstanceId(key)) {
            worlds[*entry as usize] = world;
        } else {
            *entry = instances.len() as u32;
            instances.push(InstanceId(key));
            worlds.push(world);
        }
        Ok(())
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

    /// Sets world transforms on every core, or none if any is wrong.
    pub fn move_many(&mut self, instances: &[InstanceId], worlds: &[DAffine3], assets: &Arena<Asset>) -> Result<()> {
        let check =
            |this: &Self, (instance, world): (&InstanceId, _)| this.check(instance.0).and_then(|_| is_placeable(world));
        if instances.len() < FEW {
            instances.iter().zip(worlds).try_for_each(|pair| check(self, pair))?;
            return instances.iter().zip(worlds).try_for_each(|(instance, world)| self.set_world(instance.0, *world));
        }
        self.write_log(assets);
        // Staying on the pool's threads throughout saves waking them twice.
        rayon::scope(|_| {
            let check_all =
                || instances.par_iter().zip(worlds).with_min_len(4 * FEW).try_for_each(|pair| check(self, pair));
            let (runs, checked) = rayon::join(|| self.runs_by_shard(instances), check_all);
            checked.map(|()| self.write_many(runs, instances, worlds, assets))
        })
    }

    fn write_log(&mut self, assets: &Arena<Asset>) {
        let (mut instances, mut worlds) = std::mem::take(&mut self.logged);
        if instances.len() >= FEW {
            self.write_many(self.runs_by_shard(&instances), &instances, &worlds, assets);
        } else {
            // An object that has been removed since is no longer wanted.
            instances
                .iter()
                .zip(&worlds)
                .for_each(|(it, world)| _ = self.edit(it.0, MOVED).map(|object| object.world = *world));
        }
        instances.clear();
        worlds.clear();
        self.logged = (instances, worlds);
    }

    /// For each shard, the runs of a list that name its objects.
    fn runs_by_shard(&self, instances: &[InstanceId]) -> Vec<Vec<Range<usize>>> {
        let (mut runs, mut next) = (vec![Vec::new(); self.shards.len()], 0);
        let shard = |instance: &InstanceId| instance.0.index() / SHARD_SIZE;
        for run in instances.chunk_by(|a, b| shard(a) == shard(b)) {
            runs.get_mut(shard(&run[0])).into_iter().for_each(|runs| runs.push(next..next + run.len()));
            next += run.len();
        }
        runs
    }

    /// Commits each shard straight away if it can, while its objects are in the cache.
    fn write_many(
        &mut self,
        runs: Vec<Vec<Range<usize>>>,
        instances: &[InstanceId],
        worlds: &[DAffine3],
        assets: &Arena<Asset>,
    ) {
        let commits = !std::mem::replace(&mut self.has_outcomes, true);
        self.edits += if commits { 0 } else { instances.len() };
        self.shards.par_iter_mut().zip(runs).with_max_len(2).filter(|(_, runs)| !runs.is_empty()).for_each(
            |(shard, runs)| {
                for item in runs.into_iter().flatten() {
                    let InstanceId(key) = instances[item];
                    if shard.objects[key.index() % SHARD_SIZE].key == key {
                        shard.edit(key.index() % SHARD_SIZE, MOVED).world = worlds[item];
                    }
                }
                if commits {
                    shard.commit(assets, true);
                }
            },
        );
    }

    /// Works out the outcome of every edit so far. Earlier outcomes must have been taken.
    pub fn commit(&mut self, assets: &Arena<Asset>) {
        self.write_log(assets);
        let is_edited = |shard: &&mut Shard| !shard.edited.is_empty();
        match std::mem::take(&mut self.edits) {
            0 => return,
            1..FEW => self.shards.iter_mut().filter(is_edited).for_each(|shard| shard.commit(assets, false)),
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
