//! Which instances share a cell. Any grouping draws the right picture, but cells of neighbours cull best, so as
//! instances move they are sorted again in the background.

use std::thread::JoinHandle;

use glam::Vec3;
use meshlet_shaders::layout::CELL_SIZE;

use super::tables::Tables;

/// Sorts in the background start at least this many updates apart.
const PAUSE: u32 = 120;

/// An instance's centre and index.
pub(super) type Site = ([f32; 3], u32);

/// The instances of each cell in turn, and the cell of each instance.
type Grouping = (Vec<u32>, Vec<u32>);

#[derive(Default)]
pub(super) struct Cells {
    /// How many instances have moved, and how many updates have passed, since the last sort started.
    moves: u32,
    updates: u32,
    sorting: Option<JoinHandle<Grouping>>,
}

impl Cells {
    /// Follows an update that moved `moved` of `count` instances. `sites` lists the live ones, if they are needed.
    /// Returns whether every cell has new members.
    pub fn update(&mut self, count: u32, moved: u32, tables: &mut Tables, sites: impl FnOnce() -> Vec<Site>) -> bool {
        let known = tables.members.len();
        if count > known {
            (known..).zip(tables.members.edit(known..count)).for_each(|(index, member)| *member = index);
            (known..).zip(tables.homes.edit(known..count)).for_each(|(index, home)| *home = index / CELL_SIZE);
        }
        (self.moves, self.updates) = (self.moves.saturating_add(moved), self.updates.saturating_add(1));

        let grouping = if count - known > known.max(CELL_SIZE) {
            // Most instances are new, so the wait is in proportion to the work just done.
            *self = Self::default();
            Some(group(sites(), count, true))
        } else {
            if self.sorting.is_none() && self.updates >= PAUSE && self.moves > (count / 8).max(CELL_SIZE) {
                let sites = sites();
                *self =
                    Self { sorting: Some(std::thread::spawn(move || group(sites, count, false))), ..Self::default() };
            }
            self.sorting.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok())
        };
        if let Some((members, homes)) = &grouping {
            tables.members.write(0, members);
            tables.homes.write(0, homes);
        }
        grouping.is_some()
    }
}

/// Instances without a site come last.
fn group(mut sites: Vec<Site>, count: u32, in_parallel: bool) -> Grouping {
    sort(&mut sites, in_parallel);
    let mut is_sited = vec![false; count as usize];
    sites.iter().for_each(|(_, index)| is_sited[*index as usize] = true);
    let members: Vec<_> =
        sites.iter().map(|(_, index)| *index).chain((0..count).filter(|index| !is_sited[*index as usize])).collect();
    let mut homes = vec![0; members.len()];
    (0..).zip(&members).for_each(|(position, member)| homes[*member as usize] = position / CELL_SIZE);
    (members, homes)
}

/// Splits across the longest axis, at a multiple of the cell size, until each run of that size is compact.
fn sort(sites: &mut [Site], in_parallel: bool) {
    const CELL: usize = CELL_SIZE as usize;
    if sites.len() <= CELL {
        return;
    }
    let centers = sites.iter().map(|(center, _)| Vec3::from(*center));
    let (min, max) = centers.fold((Vec3::MAX, Vec3::MIN), |(min, max), center| (min.min(center), max.max(center)));
    let axis = (max - min).max_position();
    let middle = sites.len().div_ceil(2 * CELL) * CELL;
    sites.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = sites.split_at_mut(middle);
    if in_parallel {
        rayon::join(|| sort(low, true), || sort(high, true));
    } else {
        sort(low, false);
        sort(high, false);
    }
}
