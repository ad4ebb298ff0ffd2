//! The second pass over a large mesh: sorts its triangles into the leaves of a k-d tree, and finds the seams.
//!
//! A point belongs to the leaf that it lies in. Of two chunks that use a point, one at least is not that leaf, so
//! noting each use of a point by another chunk finds every shared point without holding the others.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::IVec3;
use meshlet_format::Spool;
use meshlet_format::geometry::Grid;
use meshlet_format::source::{Detail, Part, Pieces, SourceMesh};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fragment::{Fragment, Layout};
use super::survey::Overview;
use super::{Job, LargeError};
use crate::clusterize::anchor;
use crate::first_level::sort_by_region;
use crate::grid::{self, Snap};
use crate::kd::{Item, Tree};
use crate::memory;
use crate::patch::each;

/// How often the mesh is sorted, into more chunks each time, before one that is too large is an error.
const ATTEMPTS: usize = 3;
/// One in this many chunks is searched for surfaces that the grid joins.
const GAP_SAMPLING: usize = 16;
/// An entry of [`Seams`], while the table grows.
const SEAM_BYTES: u64 = 64;
/// Seams may take this fraction of a step's memory.
const SEAM_SHARE: u64 = 8;
/// The most chunks that are built at once. While one is in a serial step, the others keep the threads busy.
const LANES: u64 = 16;
/// The least memory that a chunk gets for the sake of more lanes, and the most: about one and four million triangles.
const LANE_BYTES: [u64; 2] = [64 << 20, 256 << 20];

/// The points that chunks may share, each with the first and last chunk that may use it.
#[derive(Default)]
pub(super) struct Seams(FxHashMap<IVec3, [u32; 2]>);

impl Seams {
    fn add(&mut self, position: IVec3, chunk: u32) {
        let [first, last] = self.0.entry(position).or_insert([chunk; 2]);
        (*first, *last) = (chunk.min(*first), chunk.max(*last));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether a chunk outside the range may use this point too.
    pub fn leaves(&self, position: IVec3, chunks: &Range<usize>) -> bool {
        self.0.get(&position).is_some_and(|ends| ends.iter().any(|&end| !chunks.contains(&(end as usize))))
    }
}

/// A mesh in a spool, in chunks that each fit in memory.
pub(super) struct Chunks {
    pub grid: Grid,
    pub seams: Seams,
    /// How many fit in memory at once: a power of two.
    pub lanes: usize,
    layout: Layout,
    /// A power of two of chunks, in the order of the tree's leaves.
    fragments: Vec<Mutex<Vec<Fragment>>>,
    /// Outlives the fragments, so that it is the one to close their files.
    _spool: Spool,
}

impl Chunks {
    pub fn new<P: Pieces>(job: &Job<P>, overview: &Overview) -> Result<Self, LargeError<P::Error>> {
        let mut grid = overview.survey.first_grid(&overview.sample, job.options)?;
        let lane_memory = (job.step_memory() / LANES).clamp(LANE_BYTES[0], LANE_BYTES[1]).min(job.step_memory());
        // The spare fifth covers uneven chunks, and vertices that fragments repeat.
        let chunks_for = |bytes: u64| (bytes + bytes / 5).div_ceil(lane_memory).next_power_of_two() as usize;
        let (mut count, mut attempt, mut is_grid_final) = (chunks_for(overview.bytes()), 1, false);
        loop {
            let mut chunks = Self::sort(job, overview, grid, count)?;
            let sizes = chunks.fragments.iter().map(|fragments| chunks.layout.size(&lock(fragments)));
            let largest = sizes.map(|size| memory::building_bytes(&size)).fold(0, u64::max);
            let records =
                chunks.fragments.iter().map(|fragments| size_of_val(&lock(fragments)[..]) as u64).sum::<u64>();
            if largest > job.step_memory() && attempt < ATTEMPTS {
                (count, attempt) = (count * chunks_for(largest), attempt + 1);
                continue;
            }
            job.require(largest + records)?;
            let fitting = ((job.step_memory() - records) / largest).min(job.step_memory() / lane_memory);
            chunks.lanes = 1 << fitting.min(LANES).ilog2();
            match if is_grid_final { None } else { chunks.finer_grid(job, overview)? } {
                Some(finer) => (grid, is_grid_final) = (finer, true),
                None => return Ok(chunks),
            }
        }
    }

    pub fn count(&self) -> usize {
        self.fragments.len()
    }

    /// Reads a chunk for the last time, which makes room in the spool for what is built of it.
    pub fn take(&self, chunk: usize) -> io::Result<SourceMesh> {
        let fragments = std::mem::take(&mut *lock(&self.fragments[chunk]));
        self.layout.load(&fragments)
    }

    fn finer_grid<P: Pieces>(&self, job: &Job<P>, overview: &Overview) -> io::Result<Option<Grid>> {
        let search = |fragments: &&Mutex<Vec<Fragment>>| {
            let source = self.layout.load(&lock(fragments))?;
            let finer = overview.survey.finer_grid(self.grid, &source, &grid::find_points(&source, self.grid));
            Ok(finer.filter(|&finer| finer != self.grid))
        };
        let sample = self.fragments.iter().step_by(GAP_SAMPLING).filter(|_| job.options.grid_exponent.is_none());
        let search_all = |batch: &[_]| batch.par_iter().find_map_first(|chunk| search(chunk).transpose());
        Vec::from_iter(sample).chunks(self.lanes).find_map(search_all).transpose()
    }

    fn sort<P: Pieces>(
        job: &Job<P>,
        overview: &Overview,
        grid: Grid,
        count: usize,
    ) -> Result<Self, LargeError<P::Error>> {
        let snap = Snap::new(grid);
        let item = |corners: &[[f32; 3]; 3]| Item { place: anchor(corners.map(|corner| snap.apply(corner))), index: 0 };
        let mut sample: Vec<_> = overview.sample.positions.as_chunks().0.iter().map(item).collect();
        // A chunk's vertices are numbered in 32 bits.
        let count = count.max((overview.triangles >> 28).next_power_of_two() as usize).min(1 << sample.len().ilog2());
        let sorter = Sorter { tree: Tree::new(&mut sample, count), count, snap, spool: job.workspace.spool.fork() };
        let seams = Mutex::new(Seams::default());
        let pieces = job.map_pieces(&overview.sizes, Detail::Full, |_, piece| {
            let sorted = sorter.sort(piece)?;
            let mut seams = lock(&seams);
            sorted.uses.into_iter().for_each(|(position, chunk)| seams.add(position, chunk));
            job.require(seams.len() as u64 * SEAM_BYTES * SEAM_SHARE)?;
            Ok(sorted.fragments)
        })?;
        let mut fragments: Vec<_> = (0..count).map(|_| Vec::new()).collect();
        pieces.into_iter().flatten().for_each(|(chunk, fragment)| fragments[chunk].push(fragment));
        let seams = seams.into_inner().unwrap_or_else(PoisonError::into_inner);
        let layout = Layout::of_all(fragments.iter().flatten());
        let fragments = fragments.into_iter().map(Mutex::new).collect();
        Ok(Self { grid, seams, lanes: 1, layout, fragments, _spool: sorter.spool })
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Sorter {
    tree: Tree,
    count: usize,
    snap: Snap,
    spool: Spool,
}

/// What one piece adds to the chunks.
#[derive(Default)]
struct Sorted {
    fragments: Vec<(usize, Fragment)>,
    /// For [`Seams::add`].
    uses: Vec<(IVec3, u32)>,
}

impl Sorter {
    fn sort(&self, mut piece: SourceMesh) -> io::Result<Sorted> {
        let mut indices = std::mem::take(&mut piece.indices);
        let place = |vertex: u32| self.snap.apply(piece.positions[vertex as usize]);
        let places = (0..piece.positions.len() as u32).map(place);
        let owners: Vec<u32> = self.tree.leaves(places).map(|leaf| leaf as u32).collect();
        let chunk_of = |triangle: &[u32; 3]| match each(*triangle, |vertex| owners[vertex as usize]) {
            [a, b, c] if a == b && b == c => a as usize,
            _ => self.tree.leaf(anchor(each(*triangle, place))),
        };
        let (mut sorted, mut numbers) = (Sorted::default(), vec![0; owners.len()]);
        let mut rest = indices.as_chunks_mut::<3>().0;
        for &part @ Part { triangle_count, .. } in &piece.parts {
            let triangles;
            (triangles, rest) = rest.split_at_mut(triangle_count);
            let starts = sort_by_region(triangles, self.count, chunk_of);
            for chunk in (0..self.count).filter(|&chunk| starts[chunk] < starts[chunk + 1]) {
                let corners = triangles[starts[chunk] as usize..starts[chunk + 1] as usize].as_flattened_mut();
                let vertices = renumber(corners, &mut numbers);
                for &vertex in vertices.iter().filter(|&&vertex| owners[vertex as usize] != chunk as u32) {
                    sorted.uses.extend([(place(vertex), chunk as u32), (place(vertex), owners[vertex as usize])]);
                }
                sorted.fragments.push((chunk, Fragment::new(&piece, part, &vertices, corners, &self.spool)?));
            }
        }
        Ok(sorted)
    }
}

/// Returns the vertices that the corners name, in order of first use, and makes the corners index those.
///
/// `numbers` has an entry for each vertex, which may hold anything.
fn renumber(corners: &mut [u32], numbers: &mut [u32]) -> Vec<u32> {
    let mut vertices = Vec::new();
    for corner in corners {
        let number = &mut numbers[*corner as usize];
        if vertices.get(*number as usize) != Some(corner) {
            *number = vertices.len() as u32;
            vertices.push(*corner);
        }
        *corner = *number;
    }
    vertices
}
