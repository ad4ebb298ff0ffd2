//! Instances as the CPU keeps them: in shards, so that many can be edited and sent at once on every core.

use std::ops::Range;

use glam::DAffine3;
use rayon::prelude::*;

use super::InstanceId;
use super::asset::Asset;
use super::handle::{Arena, Key, MAX_OBJECTS};
use super::moves::is_placeable;
use super::shard::{FEW, MOVED, Object, POSED, Shard};
use crate::{Error, Result};

const SHARD_SIZE: usize = 4096;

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
    pub fn check_room(&self) -> Result<()> {
        Error::check_limit("instances", self.keys.len() - self.free.len() + 1, MAX_OBJECTS)
    }

    /// Makes an object with its key, to be sent whole. There must be room.
    pub fn insert(&mut self, object: Object) -> Key {
        let index = self.free.pop().unwrap_or(self.keys.len());
        if index == self.keys.len() {
            self.keys.push(Default::default());
            self.shards.resize_with(self.keys.len().div_ceil(SHARD_SIZE), Shard::default);
            self.shards[index / SHARD_SIZE].objects.push(Object::default());
        }
        let key = Key::new(index);
        self.keys[index].0 = key;
        let place = self.edit_at(index, MOVED | POSED);
        *place = Object { key, edits: place.edits, ..object };
        key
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

    #[inline]
    pub fn check(&self, key: Key) -> Result<usize> {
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

    #[inline]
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
        let is_edited = |shard: &&mut Shard| shard.is_edited();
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
