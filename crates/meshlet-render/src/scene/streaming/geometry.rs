//! Which pages should be resident, and where in the pool they go.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use meshlet_format::Contents;

use crate::ranges::Ranges;

/// Pages are placed in units of this many bytes.
const UNIT: u64 = 16;
/// A resident page counts as wanted this much more, so that two pages at the limit do not keep swapping.
const STICKINESS: f32 = 1.25;
/// The share of the pool that is planned for. The rest makes up for gaps between pages.
const FILL: f64 = 0.95;
/// One round loads at most this much, so that it is never long out of date.
const ROUND_BYTES: u64 = 32 << 20;

/// A page's place in the pool.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub chunk: usize,
    units: Range<u32>,
}

impl Place {
    pub fn offset(&self) -> u64 {
        u64::from(self.units.start) * UNIT
    }
}

/// An asset, and one of its pages.
pub(super) type PageId = (usize, usize);

#[derive(Clone, Default)]
struct PageState {
    place: Option<Place>,
    /// The error that its absence would cause, as a multiple of the accepted one.
    priority: f32,
    /// The last round that chose it.
    chosen: u64,
}

struct AssetState {
    contents: Arc<Contents>,
    /// The pages before this are always resident.
    fixed: usize,
    pages: Vec<PageState>,
}

/// What one round does: all evictions, then the loads in order.
#[derive(Default)]
pub(super) struct Plan {
    pub evictions: Vec<PageId>,
    pub loads: Vec<PageId>,
    /// The priority of the most wanted page that there is no room for.
    pub shortfall: Option<f32>,
}

pub(super) struct Residency {
    assets: Vec<AssetState>,
    /// Each chunk's runs and its size.
    chunks: Vec<(Ranges, u32)>,
    round: u64,
}

impl Residency {
    /// Takes each asset with the number of its pages that are always resident.
    pub fn new(assets: impl Iterator<Item = (Arc<Contents>, usize)>, chunk_bytes: &[u64]) -> Self {
        let state = |(contents, fixed): (Arc<Contents>, _)| AssetState {
            pages: vec![PageState::default(); contents.pages.len()],
            contents,
            fixed,
        };
        let chunks = chunk_bytes.iter().map(|bytes| (Ranges::default(), (bytes / UNIT) as u32)).collect();
        Self { assets: assets.map(state).collect(), chunks, round: 0 }
    }

    pub fn place(&self, id: PageId) -> Option<&Place> {
        self.state(id).place.as_ref()
    }

    pub fn is_resident(&self, (asset, page): PageId) -> bool {
        page < self.assets[asset].fixed || self.place((asset, page)).is_some()
    }

    pub fn bytes(&self, (asset, page): PageId) -> u64 {
        u64::from(self.assets[asset].contents.pages[page].words) * 4
    }

    /// Plans a round, and takes it as done.
    pub fn plan(&mut self, want: impl Fn(PageId) -> f32) -> Plan {
        self.round += 1;
        self.prioritize(want);
        // A parent has at least its child's priority and an earlier page, so it is chosen before and evicted after.
        let mut wanted = self.pages(|state| state.priority > 0.0);
        wanted.sort_unstable_by_key(|id| (Reverse(self.state(*id).priority.to_bits()), *id));
        let mut room = self.chunks.iter().map(|(_, units)| f64::from(*units)).sum::<f64>() * UNIT as f64 * FILL;
        let fitting = wanted.iter().position(|id| {
            room -= self.bytes(*id) as f64;
            room < 0.0
        });
        let mut plan = Plan { shortfall: fitting.map(|first| self.state(wanted[first]).priority), ..Plan::default() };
        wanted.truncate(fitting.unwrap_or(wanted.len()));
        wanted.iter().for_each(|(asset, page)| self.assets[*asset].pages[*page].chosen = self.round);

        let mut victims = self.pages(|state| state.place.is_some() && state.chosen != self.round);
        victims.sort_unstable_by_key(|id| (Reverse((self.state(*id).priority.to_bits(), self.state(*id).chosen)), *id));
        let mut bytes = 0;
        wanted.retain(|id| !self.is_resident(*id));
        for id in wanted {
            if bytes >= ROUND_BYTES {
                break;
            }
            while !self.admit(id) {
                let Some(victim) = victims.pop() else {
                    return Plan { shortfall: Some(self.state(id).priority), ..plan };
                };
                self.release(victim);
                plan.evictions.push(victim);
            }
            bytes += self.bytes(id);
            plan.loads.push(id);
        }
        plan
    }

    /// Takes a page out of the pool.
    pub fn release(&mut self, (asset, page): PageId) {
        if let Some(Place { chunk, units }) = self.assets[asset].pages[page].place.take() {
            self.chunks[chunk].0.give_back(units);
        }
    }

    fn admit(&mut self, id: PageId) -> bool {
        let length = self.bytes(id).div_ceil(UNIT) as u32;
        let take = |(chunk, (runs, limit)): (usize, &mut (Ranges, u32))| {
            Some(Place { chunk, units: runs.take(length, *limit)? })
        };
        let place = &mut self.assets[id.0].pages[id.1].place;
        *place = self.chunks.iter_mut().enumerate().find_map(take);
        place.is_some()
    }

    /// A page is needed as badly as any that depends on it, whether or not it can be seen itself.
    fn prioritize(&mut self, want: impl Fn(PageId) -> f32) {
        for (asset, AssetState { contents, pages, .. }) in self.assets.iter_mut().enumerate() {
            for (page, state) in pages.iter_mut().enumerate() {
                state.priority = want((asset, page)) * if state.place.is_some() { STICKINESS } else { 1.0 };
            }
            for (page, info) in contents.pages.iter().enumerate().rev() {
                for parent in &info.parents {
                    pages[*parent as usize].priority = pages[*parent as usize].priority.max(pages[page].priority);
                }
            }
        }
    }

    fn pages(&self, keep: impl Fn(&PageState) -> bool) -> Vec<PageId> {
        let all = self
            .assets
            .iter()
            .enumerate()
            .flat_map(|(asset, state)| (state.fixed..state.pages.len()).map(move |page| (asset, page)));
        all.filter(|id| keep(self.state(*id))).collect()
    }

    fn state(&self, (asset, page): PageId) -> &PageState {
        &self.assets[asset].pages[page]
    }
}

/// For each of these meshes, its first group and the greatest error of its groups that are not resident.
pub(super) fn missing_errors(
    contents: &Contents,
    meshes: impl IntoIterator<Item = usize>,
    is_resident: impl Fn(usize) -> bool,
) -> Vec<(u32, f32)> {
    let meshes = meshes.into_iter().map(|mesh| &contents.meshes[mesh]).filter(|mesh| !mesh.groups.is_empty());
    let error = |mesh| {
        let absent = contents.groups_of(mesh).iter().filter(|group| !is_resident(group.page as usize));
        absent.map(|group| group.error).fold(0.0, f32::max)
    };
    meshes.map(|mesh| (mesh.groups.start, error(mesh))).collect()
}

#[cfg(test)]
mod tests {
    use meshlet_format::PageInfo;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn after_every_step_parents_are_resident_and_steady_wants_come_to_rest() {
        let mut random = rand::rngs::SmallRng::seed_from_u64(3);
        let page = |index: u32| PageInfo {
            words: 4 * random.random_range(50..100),
            parents: (0..index.min(2)).map(|_| random.random_range(index / 4..=index / 2).min(index - 1)).collect(),
            ..PageInfo::default()
        };
        let contents = Arc::new(Contents { pages: (0..300).map(page).collect(), ..Contents::default() });
        let mut residency = Residency::new([(contents.clone(), 1)].into_iter(), &[30_000, 30_000]);
        let mut resident = [false; 300];
        resident[0] = true;
        for _ in 0..50 {
            let wants = [(); 300].map(|()| if random.random_bool(0.2) { random.random_range(1.0..50.0) } else { 0.0 });
            let rounds = (0..6).map(|_| {
                let plan = residency.plan(|(_, page)| wants[page]);
                for (page, comes) in
                    plan.evictions.iter().map(|id| (id.1, false)).chain(plan.loads.iter().map(|id| (id.1, true)))
                {
                    assert_ne!(std::mem::replace(&mut resident[page], comes), comes);
                    let is_whole = |(page, info): (usize, &PageInfo)| {
                        !resident[page] || info.parents.iter().all(|it| resident[*it as usize])
                    };
                    assert!(contents.pages.iter().enumerate().all(is_whole));
                }
                plan
            });
            let last = rounds.fold(Plan::default(), |_, plan| plan);
            assert!(last.loads.is_empty() && last.evictions.is_empty());
            assert!((0..300).all(|page| resident[page] || wants[page] <= last.shortfall.unwrap()));
        }
    }
}
