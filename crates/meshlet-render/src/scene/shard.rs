//! A run of instances as the CPU keeps them, and what their edits come to.

use glam::DAffine3;
use meshlet_shaders::layout::Move;
use rayon::prelude::*;

use super::Bounds;
use super::asset::Asset;
use super::handle::{Arena, Key};
use super::moves::to_move;
use super::pose::Pose;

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
        match (part.checked_sub(asset.layout.still.len()), &self.pose) {
            (Some(posed), Some(pose)) => &pose.transforms[posed],
            _ => &asset.layout.still[part],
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
    pub is_new: bool,
}

#[derive(Default)]
pub(super) struct Shard {
    pub objects: Vec<Object>,
    edited: Vec<usize>,
    pub outcome: Outcome,
}

impl Shard {
    pub fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    pub fn edit(&mut self, index: usize, edits: u8) -> &mut Object {
        let object = &mut self.objects[index];
        if object.edits == 0 {
            self.edited.push(index);
        }
        object.edits |= edits;
        object
    }

    /// Works out the outcome of its edits. With `merges`, all changes become one box.
    pub fn commit(&mut self, assets: &Arena<Asset>, merges: bool) {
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
                object.shown = asset.layout.still_bounds.union(object.posed_bounds()).transformed(&object.world);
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
    let parts = if object.edits & MOVED != 0 { 0 } else { asset.layout.still.len() }..asset.layout.placements.len();
    let part_move =
        |part: usize| to_move(object.first_part + part as u32, &(object.world * *object.local(asset, part)));
    if parts.len() > 16 * FEW {
        moves.par_extend(parts.into_par_iter().map(part_move));
    } else {
        moves.extend(parts.map(part_move));
    }
}
