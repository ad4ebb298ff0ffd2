//! Clusters the source triangles: a large mesh is cut into regions first, and those are clustered in parallel.

use glam::Vec3;
use rayon::prelude::*;

use crate::clusterize::{self, anchor};
use crate::id_map::pick;
use crate::kd::{Item, Tree};
use crate::patch::{Meshlet, Patch, each};
use crate::vertices::Vertices;
use crate::{Options, bounds};

/// A region has up to about this many triangles, so that it fits a core's cache.
const REGION: usize = 1 << 15;
/// Triangles sampled for each region to place the planes between them.
const SAMPLES: usize = 32;
/// Triangles that one task sorts into regions.
const BLOCK: usize = 1 << 16;

pub(crate) fn clusterize(pool: &Vertices, mut indices: Vec<u32>, options: &Options) -> Vec<Meshlet> {
    let triangles = indices.as_chunks_mut::<3>().0;
    let cluster = |triangles| clusterize::clusterize(&Patch::from_triangles(pool, triangles), options);
    let regions = triangles.len().div_ceil(REGION).next_power_of_two();
    if regions == 1 {
        return cluster(triangles.to_vec());
    }
    let place = |triangle: &[u32; 3]| anchor(each(*triangle, |id| pool.get(id).position));
    let sample = triangles
        .par_chunks(triangles.len() / (regions * SAMPLES))
        .enumerate()
        .map(|(index, run)| Item { place: place(pick(index, run)), index: 0 });
    let tree = Tree::new(&mut sample.collect::<Vec<_>>(), regions);

    // Each block is sorted by region where it lies, and a region then gathers its run from every block.
    let block = BLOCK.max(regions * 64);
    let sort = |triangles| sort_by_region(triangles, regions, |triangle| tree.leaf(place(triangle)));
    let starts: Vec<_> = triangles.par_chunks_mut(block).map(sort).collect();
    let gather = |region: usize| {
        let runs = triangles.chunks(block).zip(&starts);
        runs.map(|(block, starts)| &block[starts[region] as usize..starts[region + 1] as usize]).collect::<Vec<_>>()
    };
    (0..regions).into_par_iter().with_max_len(1).flat_map_iter(|region| cluster(gather(region).concat())).collect()
}

/// A good centre for a sphere round these clusters, from a sample of their vertices.
pub(crate) fn center(pool: &Vertices, meshlets: &[Meshlet]) -> Vec3 {
    const SAMPLED_MESHLETS: usize = 128;
    let sample = meshlets.iter().step_by(meshlets.len() / SAMPLED_MESHLETS + 1).flat_map(|meshlet| &meshlet.vertices);
    let points: Vec<_> = sample.map(|&[id, _]| pool.get(id).position).collect();
    if points.is_empty() { Vec3::ZERO } else { bounds::round_points(&points).center }
}

/// A counting sort. Returns where each region starts, and the end of the last.
pub(crate) fn sort_by_region(
    triangles: &mut [[u32; 3]],
    regions: usize,
    region: impl Fn(&[u32; 3]) -> usize,
) -> Vec<u32> {
    let keyed: Vec<_> = triangles.iter().map(|triangle| (region(triangle) as u32, *triangle)).collect();
    let mut starts = vec![0u32; regions + 2];
    for &(region, _) in &keyed {
        starts[region as usize + 2] += 1;
    }
    for region in 2..starts.len() {
        starts[region] += starts[region - 1];
    }
    for (region, triangle) in keyed {
        let next = &mut starts[region as usize + 1];
        triangles[*next as usize] = triangle;
        *next += 1;
    }
    starts
}
