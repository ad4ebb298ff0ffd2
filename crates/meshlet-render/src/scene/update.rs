//! From a scene's edits to what the next frame sends.

use meshlet_shaders::layout::Move;
use rayon::prelude::*;

use super::asset::Asset;
use super::cells::Site;
use super::handle::Arena;
use super::moves::hide;
use super::objects::Objects;
use super::pose::Pose;
use super::shard::{Object, Shard};
use super::streaming::{Sink, Streamer};
use super::{Bounds, Scene};
use crate::Result;

/// More boxes than this are merged, so that testing them against the shadow views stays cheap.
const MAX_BOXES: usize = 512;

/// What has changed since the last frame.
#[derive(Default)]
pub(crate) struct Changes {
    /// Whether instances have changed at all.
    pub instances: bool,
    /// Where shadows may have changed.
    pub boxes: Vec<Bounds>,
    pub lights: bool,
    /// Whether streaming has brought or taken anything.
    pub detail: bool,
    /// Whether it has brought pages that shadow views asked for.
    pub shadow_detail: bool,
}

impl Changes {
    pub(super) fn add(&mut self, bounds: Bounds) {
        self.instances = true;
        self.boxes.extend(Some(bounds).filter(|bounds| !bounds.is_empty()));
        if self.boxes.len() > MAX_BOXES {
            self.boxes =
                self.boxes.chunks(4).map(|boxes| boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union)).collect();
        }
    }
}

impl Scene {
    /// Works out what the edits so far come to. Every frame starts with this, so call it only to have
    /// [`Self::bounds`] and [`Self::cameras`] up to date sooner.
    pub fn update(&mut self) -> Result<()> {
        self.family.place_moved(&mut self.objects)?;
        let count = self.tables.parts.len();
        if self.moves.reserve(count, &mut self.uploads, &mut self.addresses)? {
            self.objects.edit_all();
        }
        let moved = self.send_moves().inspect_err(|_| self.objects.edit_all())?;
        let sites = || list_sites(&self.objects, &self.assets, &mut self.bounds);
        self.moves.refits_all |= self.cells.update(count, moved, &mut self.tables, sites);
        if self.fixtures_changed {
            self.gather_fixtures()?;
            self.fixtures_changed = false;
        }
        if let Some((streamer, mut sink)) = self.streaming() {
            streamer.update(&mut sink)?;
        }
        self.textures.flush()?;
        self.tables.flush(&mut self.uploads, &mut self.addresses)
    }

    /// Says that a frame which has recorded everything pending will be submitted.
    pub(crate) fn finish_frame(&mut self, frame: u64) {
        self.uploads.finish(frame);
        self.moves.finish();
        self.changes = Changes::default();
    }

    /// The streamer, if there is one, and all that it changes.
    pub(super) fn streaming(&mut self) -> Option<(&mut Streamer, Sink<'_>)> {
        let Self { streamer, tables, textures, uploads, changes, addresses, .. } = self;
        Some((streamer.as_mut()?, Sink { tables, textures, uploads, changes, addresses }))
    }

    /// Returns how many parts have moved.
    fn send_moves(&mut self) -> Result<u32> {
        let earlier = self.send_outcomes(&[])?;
        self.objects.commit(&self.assets);
        let moved = self.send_outcomes(&self.removed.iter().cloned().flatten().map(hide).collect::<Vec<_>>())?;
        self.removed.drain(..).for_each(|parts| self.tables.parts.give_back(parts));
        Ok(earlier + moved)
    }

    fn send_outcomes(&mut self, hidden: &[Move]) -> Result<u32> {
        let mut shards = self.objects.take_outcomes();
        let poses =
            shards.iter().flat_map(|shard| shard.outcome.posed.iter().flat_map(|index| &shard.objects[*index].pose));
        Pose::write_all(poses.map(|pose| &**pose), &mut self.tables);
        for Shard { outcome, .. } in &shards {
            outcome.changes.iter().for_each(|bounds| self.changes.add(*bounds));
            self.bounds = self.bounds.union(outcome.bounds);
            self.fixtures_changed |= outcome.moves_fixtures;
        }
        let lists: Vec<_> = shards.iter().map(|shard| &shard.outcome.moves[..]).chain([hidden]).collect();
        let moved = self.moves.send(&lists, &mut self.uploads)?;
        // One instance of a huge asset must not leave its list behind for good.
        shards
            .iter_mut()
            .filter(|shard| shard.outcome.moves.len() > 1 << 16)
            .for_each(|shard| shard.outcome.moves = Vec::new());
        Ok(moved)
    }
}

/// Where every part is. Also makes the scene's bounds tight again.
fn list_sites(objects: &Objects, assets: &Arena<Asset>, bounds: &mut Bounds) -> Vec<Site> {
    let all = objects.shards.par_iter().flat_map_iter(|shard| &shard.objects);
    *bounds = all.clone().map(|object| object.shown).reduce(|| Bounds::EMPTY, Bounds::union);
    let origin = bounds.center();
    let live = all.filter_map(|object| Some((object, assets.get(object.asset).ok()?)));
    let site = |object: &Object, asset: &Asset, part: usize| {
        // A mesh's grid has its origin near the mesh's centre.
        let center = object.world.transform_point3(object.local(asset, part).translation) - origin;
        (center.as_vec3().to_array(), object.first_part + part as u32)
    };
    live.flat_map_iter(|(object, asset)| (0..asset.layout.placements.len()).map(move |part| site(object, asset, part)))
        .collect()
}
