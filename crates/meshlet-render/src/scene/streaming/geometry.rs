//! Which pages should be resident, and where in the pool they go. Pages have the indices of the scene's table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use meshlet_format::Contents;

use super::missing::MissingErrors;
use crate::scene::Key;
use crate::scene::pages::page_bytes;
use crate::scene::pool::{Place, Pool};

/// A resident page counts as wanted this much more, so that two pages at the limit do not keep swapping.
const STICKINESS: f32 = 1.25;
/// The share of the room that is planned for. The rest makes up for gaps between pages.
const FILL: f64 = 0.95;
/// One round loads at most this much, so that it is never long out of date.
const ROUND_BYTES: u64 = 32 << 20;

#[derive(Clone, Default)]
pub(super) struct PageState {
    pub asset: Key,
    pub bytes: u64,
    /// It has one from when it is planned.
    pub place: Option<Place>,
    has_arrived: bool,
    /// The error that its absence would cause, as a multiple of the accepted one.
    priority: f32,
    /// The last round that chose it.
    chosen: u64,
}

struct AssetState {
    contents: Arc<Contents>,
    first_page: usize,
    /// Those before are always resident.
    streamed: Range<usize>,
    missing: MissingErrors,
}

/// Pages that have left the pool. A frame must see all of this or none.
#[derive(Default)]
pub(super) struct Eviction {
    pub pages: Vec<usize>,
    pub bytes: u64,
    /// The new entries of the table of missing errors.
    pub missing: Vec<(u32, f32)>,
}

/// What one round does: the eviction, then the loads in order.
#[derive(Default)]
pub(super) struct Plan {
    pub eviction: Eviction,
    pub loads: Vec<usize>,
    /// The priority of the most wanted page that there is no room for.
    pub shortfall: Option<f32>,
}

#[derive(Default)]
pub(super) struct Residency {
    pub pool: Pool,
    /// The most bytes that the pool may have.
    pub room: u64,
    pub pages: Vec<PageState>,
    assets: BTreeMap<Key, AssetState>,
    /// Of all pages that stream.
    bytes: u64,
    on_the_way: Vec<usize>,
    round: u64,
}

impl Residency {
    /// Adds an asset whose pages start at `first_page`, and of which only the first `fixed` are resident.
    pub fn add(
        &mut self,
        asset: Key,
        contents: &Arc<Contents>,
        first_page: usize,
        fixed: usize,
        missing: MissingErrors,
    ) {
        let streamed = first_page + fixed..first_page + contents.pages.len();
        self.pages.resize(self.pages.len().max(streamed.end), PageState::default());
        for page in streamed.clone() {
            self.pages[page] =
                PageState { asset, bytes: page_bytes(contents, page - first_page), ..PageState::default() };
            self.bytes += self.pages[page].bytes;
        }
        self.assets.insert(asset, AssetState { contents: contents.clone(), first_page, streamed, missing });
    }

    /// Returns the bytes of its pages that had arrived.
    pub fn remove(&mut self, asset: Key) -> u64 {
        let pages = self.assets.remove(&asset).map_or(0..0, |asset| asset.streamed);
        self.bytes -= pages.clone().map(|page| self.pages[page].bytes).sum::<u64>();
        let freed = pages.map(|page| self.release(page)).sum();
        self.pool.trim();
        freed
    }

    /// Plans a round. Its eviction counts as done, and its loads as on the way.
    pub fn plan(&mut self, want: impl Fn(usize) -> f32) -> Plan {
        self.round += 1;
        self.prioritize(want);
        // A parent has at least its child's priority and an earlier page, so it is chosen before and evicted after.
        let mut wanted = self.select(|state| state.priority > 0.0);
        wanted.sort_unstable_by_key(|page| (Reverse(self.pages[*page].priority.to_bits()), *page));
        let mut room = self.room as f64 * FILL;
        let fitting = wanted.iter().position(|page| {
            room -= self.pages[*page].bytes as f64;
            room < 0.0
        });
        let mut plan = Plan { shortfall: fitting.map(|first| self.pages[wanted[first]].priority), ..Plan::default() };
        wanted.truncate(fitting.unwrap_or(wanted.len()));
        wanted.iter().for_each(|page| self.pages[*page].chosen = self.round);
        wanted.retain(|page| self.pages[*page].place.is_none());

        let mut victims = self.select(|state| state.place.is_some() && state.chosen != self.round);
        victims.sort_unstable_by_key(|&page| {
            (Reverse((self.pages[page].priority.to_bits(), self.pages[page].chosen)), page)
        });
        let mut bytes = 0;
        'loads: for page in wanted {
            if bytes >= ROUND_BYTES {
                break;
            }
            while !self.admit(page) {
                let Some(victim) = victims.pop() else {
                    plan.shortfall = Some(self.pages[page].priority);
                    break 'loads;
                };
                self.evict(victim, &mut plan.eviction);
            }
            bytes += self.pages[page].bytes;
            plan.loads.push(page);
        }
        plan.eviction.missing = self.missing_errors(&plan.eviction.pages);
        self.on_the_way.clone_from(&plan.loads);
        plan
    }

    /// Takes these pages as sent, and returns the new entries of the table of missing errors.
    pub fn arrive(&mut self, pages: &[usize]) -> Vec<(u32, f32)> {
        pages.iter().for_each(|page| self.pages[*page].has_arrived = true);
        self.missing_errors(pages)
    }

    /// Gives up the loads that have not arrived.
    pub fn abandon(&mut self) {
        for page in std::mem::take(&mut self.on_the_way) {
            if !self.pages[page].has_arrived {
                self.release(page);
            }
        }
    }

    /// Frees the newest chunks until the pool fits its room. Their pages go, and those that depend on them.
    pub fn shrink(&mut self) -> Eviction {
        let mut eviction = Eviction::default();
        self.pool.trim();
        while self.pool.capacity() > self.room {
            let last = self.pool.last_chunk();
            for page in self.select(|state| state.place.is_some()) {
                let AssetState { contents, first_page, streamed, .. } = &self.assets[&self.pages[page].asset];
                let mut parents = contents.pages[page - first_page].parents.iter().map(|it| first_page + *it as usize);
                let is_orphan = parents.any(|parent| streamed.contains(&parent) && self.pages[parent].place.is_none());
                if is_orphan || self.pages[page].place.as_ref().map(|place| place.chunk) == last {
                    self.evict(page, &mut eviction);
                }
            }
            self.pool.trim();
        }
        Eviction { missing: self.missing_errors(&eviction.pages), ..eviction }
    }

    fn evict(&mut self, page: usize, eviction: &mut Eviction) {
        eviction.bytes += self.release(page);
        eviction.pages.push(page);
    }

    /// Takes a page out of the pool, and returns its bytes if it had arrived.
    fn release(&mut self, page: usize) -> u64 {
        let state = &mut self.pages[page];
        state.place.take().into_iter().for_each(|place| self.pool.give_back(place));
        if std::mem::take(&mut state.has_arrived) { state.bytes } else { 0 }
    }

    /// Finds a page a place, in a new chunk if there is room for one.
    fn admit(&mut self, page: usize) -> bool {
        let PageState { bytes, place, .. } = &mut self.pages[page];
        *place = self.pool.take(*bytes).or_else(|| {
            let capacity = self.pool.capacity();
            let spare = Some(self.room.saturating_sub(capacity)).filter(|spare| spare >= bytes)?;
            // Losing a chunk should cost little of the picture, and the gap at its end little of the chunk.
            let usual = (self.room / 16).clamp(4 << 20, 64 << 20);
            Some(self.pool.take_new(*bytes, usual.min(spare).min(self.bytes.saturating_sub(capacity))))
        });
        place.is_some()
    }

    /// A page is needed as badly as any that depends on it, whether or not it can be seen itself.
    fn prioritize(&mut self, want: impl Fn(usize) -> f32) {
        for AssetState { contents, first_page, streamed, .. } in self.assets.values() {
            for page in streamed.clone() {
                self.pages[page].priority =
                    want(page) * if self.pages[page].place.is_some() { STICKINESS } else { 1.0 };
            }
            for page in streamed.clone().rev() {
                for parent in contents.pages[page - first_page].parents.iter().map(|it| first_page + *it as usize) {
                    self.pages[parent].priority = self.pages[parent].priority.max(self.pages[page].priority);
                }
            }
        }
    }

    /// Of the pages that stream, each asset's in order.
    fn select(&self, keep: impl Fn(&PageState) -> bool) -> Vec<usize> {
        let all = self.assets.values().flat_map(|asset| asset.streamed.clone());
        all.filter(|page| keep(&self.pages[*page])).collect()
    }

    /// The entries for the meshes in these pages.
    fn missing_errors(&self, pages: &[usize]) -> Vec<(u32, f32)> {
        let meshes = pages.iter().flat_map(|&page| {
            let key = self.pages[page].asset;
            let AssetState { contents, first_page, .. } = &self.assets[&key];
            contents.pages[page - first_page].groups.iter().map(move |group| (key, contents.mesh_of(*group)))
        });
        let entry = |(key, mesh)| {
            let AssetState { contents, first_page, missing, .. } = &self.assets[&key];
            missing.entry(contents, mesh, |page| self.pages[first_page + page].has_arrived)
        };
        BTreeSet::from_iter(meshes).into_iter().map(entry).collect()
    }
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
            words: 512 * random.random_range(50..100),
            parents: (0..index.min(2)).map(|_| random.random_range(index / 4..=index / 2).min(index - 1)).collect(),
            ..PageInfo::default()
        };
        let contents = Arc::new(Contents { pages: (0..300).map(page).collect(), ..Contents::default() });
        let mut residency = Residency::default();
        residency.add(Key::default(), &contents, 0, 1, MissingErrors::new(&contents, 0, 1));
        let mut resident = [false; 300];
        resident[0] = true;
        let is_whole = |resident: &[bool]| {
            let mut pages = contents.pages.iter().zip(resident);
            pages.all(|(info, is_resident)| !is_resident || info.parents.iter().all(|it| resident[*it as usize]))
        };
        let mut survivals = 0;
        for _ in 0..50 {
            residency.room = random.random_range(6 << 20..12 << 20);
            let gone = residency.shrink().pages;
            gone.iter().for_each(|page| assert!(std::mem::take(&mut resident[*page])));
            assert!(is_whole(&resident) && residency.pool.capacity() <= residency.room);
            survivals += usize::from(!gone.is_empty() && resident[1..].contains(&true));

            let wants = [(); 300].map(|()| if random.random_bool(0.2) { random.random_range(1.0..50.0) } else { 0.0 });
            let rounds = (0..6).map(|_| {
                let plan = residency.plan(|page| wants[page]);
                residency.arrive(&plan.loads);
                residency.abandon();
                let evictions = plan.eviction.pages.iter().map(|page| (*page, false));
                for (page, comes) in evictions.chain(plan.loads.iter().map(|page| (*page, true))) {
                    assert_ne!(std::mem::replace(&mut resident[page], comes), comes);
                    assert!(is_whole(&resident));
                }
                plan
            });
            let last = rounds.fold(Plan::default(), |_, plan| plan);
            assert!(last.loads.is_empty() && last.eviction.pages.is_empty());
            assert!((0..300).all(|page| resident[page] || wants[page] <= last.shortfall.unwrap()));
        }
        assert!(survivals > 10, "a smaller room should not empty the pool");
    }
}
