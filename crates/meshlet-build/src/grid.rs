//! Chooses a mesh's lattice, and finds the vertices that meet on it.

use glam::{DVec3, IVec3, Vec3, Vec3A};
use meshlet_format::geometry::Grid;
use meshlet_format::source::SourceMesh;
use rayon::prelude::*;

use crate::id_map::{mix, pick};
use crate::patch::each;
use crate::validate::{GRAIN, require};
use crate::{Error, Options, deformation, weld};

/// The farthest that rounding moves a point, in steps: half a cell's diagonal, rounded up.
const ROUNDING: f64 = 0.8661;
/// A vertex moves at most this share of the median edge.
const EDGE_SHARE: f64 = 1.0 / 16.0;
/// A vertex moves at most this share of the longest side of the mesh's box.
const SIZE_SHARE: f64 = 1.0 / 32768.0;
/// The step, as a share of the size, of a mesh made of large faces. Those carry decals and have few vertices.
const LARGE_FACE_STEP: f64 = 1.0 / (1 << 20) as f64;
/// A face is large when it spans this share of the mesh.
const LARGE_FACE: f64 = 1.0 / 32.0;
/// Details finer than this share of the size are taken for rounding noise in the source's floats.
const NOISE: f64 = 1.0 / (1 << 22) as f64;
/// This many consecutive small triangles are taken for a small part. Any twelve, a box, hold such a run.
const SMALL_PART_RUN: usize = 6;
/// The steps that the longest edge of a small part spans at least.
const SMALL_PART_STEPS: f64 = 4.0;
/// A mesh is refused if its median edge would span fewer steps.
const LEAST_EDGE_STEPS: f64 = 2.0;
/// The most triangles that the median edge is estimated from.
const SAMPLES: usize = 1 << 14;
/// Steps from two to minus this power to two to this power cover the range of `f32`.
const MAX_EXPONENT: i32 = 127;

/// Rounds positions to a grid.
#[derive(Clone, Copy)]
pub(crate) struct Snap {
    scale: f64,
    origin: DVec3,
}

impl Snap {
    pub fn new(grid: Grid) -> Self {
        Self { scale: grid.step().recip(), origin: grid.origin.as_dvec3() }
    }

    /// Halves round up, so that meshes with one step agree wherever their origins are.
    #[inline]
    pub fn apply(&self, position: [f32; 3]) -> IVec3 {
        let shifted = Vec3::from(position).as_dvec3() * self.scale - self.origin + 0.5;
        let truncated = shifted.as_ivec3();
        truncated.saturating_sub(IVec3::from(truncated.as_dvec3().cmpgt(shifted)))
    }
}

/// The grid, and each vertex's point: the first vertex that is in the same place on it in every pose.
pub(crate) fn choose(source: &SourceMesh, options: &Options) -> Result<(Grid, Vec<u32>), Error> {
    let survey = Survey::new(source);
    let grid = survey.first_grid(source, options)?;
    let points = find_points(source, grid);
    Ok(match options.grid_exponent.is_none().then(|| survey.finer_grid(grid, source, &points)).flatten() {
        Some(grid) => (grid, find_points(source, grid)),
        None => (grid, points),
    })
}

/// What one pass over the triangles finds.
pub(crate) struct Survey {
    min: DVec3,
    max: DVec3,
    /// The least, over runs of triangles, of the run's longest squared edge.
    smallest_part: f64,
}

impl Default for Survey {
    fn default() -> Self {
        Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY, smallest_part: f64::INFINITY }
    }
}

impl Survey {
    pub fn new(source: &SourceMesh) -> Self {
        let surveys = source.indices.par_chunks(3 * SMALL_PART_RUN * 4096).map(|indices| Self::of(source, indices));
        surveys.reduce(Self::default, Self::merge)
    }

    /// The grid that the options name, or else the one that suits the mesh, or a fair sample of its triangles.
    pub fn first_grid(&self, sample: &SourceMesh, options: &Options) -> Result<Grid, Error> {
        if sample.indices.is_empty() {
            return Ok(Grid::default());
        }
        if let Some(exponent) = options.grid_exponent {
            let grid = self.grid(2f64.powi(exponent.clamp(-MAX_EXPONENT, MAX_EXPONENT)));
            return if grid.exponent == exponent { Ok(grid) } else { Err(Error::Grid(exponent)) };
        }
        let size = self.size();
        if size <= 0.0 {
            // Only morph targets can give such a mesh a size.
            let offsets = sample.targets.iter().flat_map(|target| target.positions.as_flattened());
            let reach = offsets.fold(f32::MIN_POSITIVE, |reach, offset| reach.max(offset.abs()));
            return Ok(self.grid(f64::from(reach) * SIZE_SHARE));
        }
        let (median_edge, has_large_faces) = sample_edges(sample, size);
        let promised = (median_edge * EDGE_SHARE).min(size * SIZE_SHARE) / ROUNDING;
        let for_faces = if has_large_faces { size * LARGE_FACE_STEP } else { size };
        let for_parts = (self.smallest_part.sqrt() / SMALL_PART_STEPS).max(size * NOISE);
        let grid = self.grid(promised.min(for_faces).min(for_parts));
        // Only the limit on coordinates makes the step that coarse, and most triangles would vanish.
        require(grid.step() * LEAST_EDGE_STEPS <= median_edge, Error::Range).map(|()| grid)
    }

    /// A grid that keeps apart the surfaces which this one joined in `source`, the mesh or a region of it.
    pub fn finer_grid(&self, grid: Grid, source: &SourceMesh, points: &[u32]) -> Option<Grid> {
        let noise = Some(self.size() * NOISE).filter(|&noise| noise > 0.0)?;
        typical_lost_gap(source, points, noise).map(|gap| self.grid(grid.step().min(gap / 2.0)))
    }

    fn size(&self) -> f64 {
        (self.max - self.min).max_element()
    }

    fn of(source: &SourceMesh, indices: &[u32]) -> Self {
        let (mut min, mut max, mut smallest) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, f32::INFINITY);
        for run in indices.as_chunks::<3>().0.chunks(SMALL_PART_RUN) {
            let mut longest = 0f32;
            for triangle in run {
                let [a, b, c] = each(*triangle, |index| Vec3A::from(source.positions[index as usize]));
                (min, max) = (min.min(a).min(b.min(c)), max.max(a).max(b.max(c)));
                longest = longest.max(a.distance_squared(b).max(a.distance_squared(c)));
            }
            if run.len() == SMALL_PART_RUN && longest > 0.0 {
                smallest = smallest.min(longest);
            }
        }
        Self { min: min.as_dvec3(), max: max.as_dvec3(), smallest_part: smallest.into() }
    }

    pub fn merge(self, other: Self) -> Self {
        let smallest_part = self.smallest_part.min(other.smallest_part);
        Self { min: self.min.min(other.min), max: self.max.max(other.max), smallest_part }
    }

    /// The coarsest grid with at most this step, unless its coordinates or origin would overflow.
    fn grid(&self, step: f64) -> Grid {
        let (size, reach) = (self.size(), self.max.max(-self.min).max_element());
        let step = step.max(size / 2f64.powi(28)).max(reach / 2f64.powi(60));
        let exponent = (step.to_bits() >> 52) as i32 - 1023;
        Grid { exponent, origin: ((self.min + self.max) / 2f64.powi(exponent + 1)).round().as_i64vec3() }
    }
}

/// A length that is at most the median edge, and whether large faces make up most of the area.
fn sample_edges(source: &SourceMesh, size: f64) -> (f64, bool) {
    let triangles = source.indices.as_chunks::<3>().0;
    let stride = triangles.len().div_ceil(SAMPLES);
    let (mut edges, mut large_less_small) = (Vec::with_capacity(3 * triangles.len().min(SAMPLES)), 0.0);
    for (index, run) in triangles.chunks(stride).enumerate() {
        let triangle = pick(index, run);
        let [a, b, c] = triangle.map(|index| Vec3::from(source.positions[index as usize]).as_dvec3());
        let lengths = [a.distance(b), b.distance(c), c.distance(a)];
        let area = (b - a).cross(c - a).length();
        large_less_small += if area > (size * LARGE_FACE).powi(2) { area } else { -area };
        edges.extend(lengths.into_iter().filter(|&length| length > 0.0));
    }
    if edges.is_empty() {
        return (size, false);
    }
    // A sample's 48th percentile is five standard errors below its median.
    let rank = (edges.len() - 1) * if stride > 1 { 48 } else { 50 } / 100;
    (*edges.select_nth_unstable_by(rank, f64::total_cmp).1, large_less_small > 0.0)
}

pub(crate) fn find_points(source: &SourceMesh, grid: Grid) -> Vec<u32> {
    let snap = Snap::new(grid);
    let place = |vertex: usize| snap.apply(source.positions[vertex]);
    let motion = |vertex: usize| deformation::motion(source, vertex);
    let is_rigid = source.influences.is_empty() && source.targets.is_empty();
    let hash = |vertex: usize| {
        let start = if is_rigid { 0 } else { motion(vertex).fold(0, mix) };
        place(vertex).to_array().into_iter().fold(start, |hash, coordinate| mix(hash, coordinate as u32))
    };
    weld::first_equal(source.positions.len(), hash, |a, b| place(a) == place(b) && motion(a).eq(motion(b)))
}

/// The median distance between distinct vertices that the grid joined, if it joined enough to suggest two surfaces.
fn typical_lost_gap(source: &SourceMesh, points: &[u32], noise: f64) -> Option<f64> {
    let position = |vertex: usize| Vec3::from(source.positions[vertex]).as_dvec3();
    let joined = points.par_iter().with_min_len(GRAIN).enumerate().filter(|&(vertex, &point)| vertex != point as usize);
    let gaps = joined.map(|(vertex, &point)| position(vertex).distance(position(point as usize)));
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > noise).collect();
    let middle = gaps.len() / 2;
    (gaps.len() > points.len() / 100).then(|| *gaps.select_nth_unstable_by(middle, f64::total_cmp).1)
}
