//! Builds each chunk's finer levels with its seams locked, then joins neighbours and goes on, up the tree to one root.

use std::io;
use std::ops::Range;

use glam::Vec3;
use meshlet_format::cluster::Cluster;
use meshlet_format::geometry::Mesh;
use meshlet_format::source::{MeshSize, Pieces};
use meshlet_format::{EncodedGroup, EncodedMesh, encode_group};
use rayon::prelude::*;

use super::chunks::Chunks;
use super::remains::Remains;
use super::survey::Overview;
use super::targets::{FAN, Targets};
use super::{Job, LargeError};
use crate::grid::{Snap, find_points};
use crate::hierarchy::{Builder, Finished, Front, measure};
use crate::kd::Item;
use crate::partition::sort_spatially;
use crate::patch::triangle_count;
use crate::validate::GRAIN;
use crate::vertices::Vertices;
use crate::{bounds, first_level, memory};

pub(super) fn build<P: Pieces>(
    job: &Job<P>,
    overview: &Overview,
    chunks: Chunks,
    progress: impl Fn(u64) + Sync,
) -> Result<EncodedMesh, LargeError<P::Error>> {
    let snap = Snap::new(chunks.grid);
    let sample: Vec<_> = overview.sample.positions.iter().map(|&position| snap.apply(position)).collect();
    let center = bounds::round_points(&sample).center;
    drop(sample);
    let targets = Targets::new(job, overview, &chunks);
    let stages = Stages { job, chunks: &chunks, progress: &progress, center, targets };
    let Stage { finished, stalled, .. } = stages.build(0..chunks.count(), chunks.lanes, chunks.lanes)?;

    let mesh = Mesh { grid: chunks.grid, source_triangles: overview.triangles, stalled, ..measure(&finished, center) };
    Ok(rayon::join(|| in_order(mesh, finished), || drop(chunks)).0?)
}

struct Stages<'a, P> {
    job: &'a Job<'a, P>,
    chunks: &'a Chunks,
    progress: &'a (dyn Fn(u64) + Sync),
    center: Vec3,
    targets: Targets,
}

/// What has been built of some chunks. Its groups are numbered from zero.
struct Stage<'a> {
    remains: Remains<'a>,
    finished: Vec<Finished<io::Result<EncodedGroup>>>,
    stalled: bool,
}

impl<'a> Stage<'a> {
    /// Moves its groups to the end of `all`, and numbers them to match.
    fn append_to(mut self, all: &mut Vec<Finished<io::Result<EncodedGroup>>>) -> Remains<'a> {
        let first = all.len() as u32;
        self.finished.iter_mut().flat_map(|done| &mut done.packed).for_each(|group| group.renumber(|old| first + old));
        let meshlets = self.remains.front.meshlets.iter_mut();
        meshlets.flat_map(|meshlet| &mut meshlet.finer).for_each(|finer| finer.group += first);
        all.append(&mut self.finished);
        self.remains
    }
}

impl<'a, P: Pieces> Stages<'a, P> {
    /// Builds as much of these chunks as can be built without the others, up to `lanes` of them at once.
    /// The stage that takes the result has `next_lanes`.
    fn build(&self, chunks: Range<usize>, lanes: usize, next_lanes: usize) -> Result<Stage<'a>, LargeError<P::Error>> {
        let (mut finished, mut stalled) = (Vec::new(), false);
        let Remains { vertices, mut front, seam } =
            if chunks.len() == 1 { self.start(&chunks)? } else { self.join_children(&chunks, lanes, &mut finished)? };
        let (options, spool) = (self.job.options, self.job.workspace.spool);
        let pack = |clusters: &[Cluster]| encode_group(clusters).spool(spool);
        let builder = Builder { vertices: &vertices, options, pack, progress: self.progress, center: self.center };
        if chunks.len() == self.chunks.count() || !options.lod {
            stalled = builder.complete(std::mem::take(&mut front), &mut finished);
        } else {
            let target = self.targets.of(chunks.len(), seam.len(), next_lanes);
            front = builder.reduce(front, seam.clone(), target, &mut finished);
        }
        if let Some(failed) = finished.iter().position(|done| done.packed.is_err()) {
            finished.swap_remove(failed).packed?;
        }
        Ok(Stage { remains: Remains::join(vec![Remains { vertices, front, seam }], |_| true), finished, stalled })
    }

    /// Clusters one chunk.
    fn start(&self, chunk: &Range<usize>) -> Result<Remains<'a>, LargeError<P::Error>> {
        let Chunks { grid, seams, .. } = self.chunks;
        let source = self.chunks.take(chunk.start)?;
        let (triangles, points) = (source.indices.len() / 3, find_points(&source, *grid));
        let (vertices, indices) = Vertices::new(source, *grid, points, self.job.classes)?;
        let is_on_seam = |&id: &u32| vertices.get(id).point == id && seams.leaves(vertices.get(id).position, chunk);
        let seam = (0..vertices.len() as u32).into_par_iter().with_min_len(GRAIN).filter(is_on_seam).collect();
        let meshlets = first_level::clusterize(&vertices, indices, self.job.options);
        (self.progress)((triangles - triangle_count(&meshlets)) as u64);
        Ok(Remains { vertices, front: Front { meshlets, level: 0 }, seam })
    }

    fn join_children(
        &self,
        chunks: &Range<usize>,
        lanes: usize,
        finished: &mut Vec<Finished<io::Result<EncodedGroup>>>,
    ) -> Result<Remains<'a>, LargeError<P::Error>> {
        let (mut parts, mut bytes, step) = (Vec::new(), 0, chunks.len().div_ceil(FAN));
        for starts in Vec::from_iter(chunks.clone().step_by(step)).chunks(lanes) {
            let build = |&start: &usize| self.build(start..start + step, lanes / starts.len(), lanes);
            for stage in starts.par_iter().with_max_len(1).map(build).collect::<Vec<_>>() {
                let part = stage?.append_to(finished);
                bytes += memory::building_bytes(&MeshSize {
                    triangles: triangle_count(&part.front.meshlets) as u64,
                    vertices: part.vertices.len() as u64,
                    vertex_bytes: part.vertices.attribute_bytes(),
                    scratch_bytes: 0,
                });
                // The other lanes may need as much at the same time.
                self.job.require(bytes * (self.chunks.lanes / lanes) as u64)?;
                parts.push(part);
            }
        }
        Ok(Remains::join(parts, |position| self.chunks.seams.leaves(position, chunks)))
    }
}

/// Puts groups that were made chunk by chunk in the order of their levels, with neighbours close together.
fn in_order(mesh: Mesh, finished: Vec<Finished<io::Result<EncodedGroup>>>) -> io::Result<EncodedMesh> {
    let level = |item: &Item| finished[item.index as usize].group.level;
    let item = |(done, index): (&Finished<_>, u32)| Item { place: done.group.bounds.center.as_ivec3().into(), index };
    let mut order: Vec<Item> = finished.iter().zip(0..).map(item).collect();
    order.sort_by_key(level);
    order.chunk_by_mut(|a, b| level(a) == level(b)).for_each(sort_spatially);
    let mut numbers = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(item, number)| numbers[item.index as usize] = number);

    let groups = order.iter().map(|item| finished[item.index as usize].group).collect();
    let mut packed: Vec<_> = finished.into_iter().map(|done| Some(done.packed)).collect();
    let mut encoded =
        order.iter().filter_map(|item| packed[item.index as usize].take()).collect::<io::Result<Vec<_>>>()?;
    encoded.iter_mut().for_each(|group| group.renumber(|old| numbers[old as usize]));
    Ok(EncodedMesh { mesh, groups, encoded })
}
