//! How far each stage simplifies before its seams are freed.
//!
//! A seam keeps about three triangles for each point in every cut of the stage's levels, so a stage stops early if the
//! next has the memory for that. Stages of one size stop on one level: joining fine parts to coarse ones costs more.

use meshlet_format::source::Pieces;

use super::Job;
use super::chunks::Chunks;
use super::survey::Overview;

/// The chunks, or sets of chunks, that are joined at once.
pub(super) const FAN: usize = 4;
/// A stage may always leave this fraction of an average chunk's triangles. It lies midway between two levels.
const LEFT: u64 = 11;
/// A stage stops at this many triangles for each locked point, however little memory there is.
const LEAST_FOR_A_SEAM_POINT: usize = 16;
/// With more than this many, the seam does not matter.
const AMPLE_FOR_A_SEAM_POINT: u64 = 128;

pub(super) struct Targets {
    least: u64,
    /// The points on an average chunk's seams.
    seam: u64,
    /// The triangles of each part that one lane has the memory to join.
    room: u64,
}

impl Targets {
    pub fn new<P: Pieces>(job: &Job<P>, overview: &Overview, chunks: &Chunks) -> Self {
        let count = chunks.count() as u64;
        let lane = job.step_memory() / chunks.lanes as u64 / overview.bytes().div_ceil(overview.triangles);
        // A lane also holds parts for each stage above, in under half the memory that joining them takes.
        let depth = (chunks.count() / chunks.lanes).max(1).ilog2().div_ceil(FAN.ilog2());
        Self {
            least: (overview.triangles / count / LEFT).max(1),
            seam: 2 * chunks.seams.len() as u64 / count,
            // The spare tenth covers parts with more vertices than the average.
            room: lane * 9 / 10 / FAN as u64 * 2 / u64::from(depth.max(2)),
        }
    }

    /// The most triangles to leave of this many chunks with `seam` locked points, if the next stage has these `lanes`.
    pub fn of(&self, chunks: usize, seam: usize, lanes: usize) -> usize {
        // The border of a surface grows as the root of its area.
        let ample = AMPLE_FOR_A_SEAM_POINT * (self.seam.pow(2) * chunks as u64).isqrt();
        let spared_levels = (ample.min(self.room * lanes as u64) / self.least).max(1).ilog2();
        ((self.least << spared_levels) as usize).max(seam * LEAST_FOR_A_SEAM_POINT)
    }
}
