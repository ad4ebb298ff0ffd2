//! The loop over levels: group, pack, simplify, cluster again.

use glam::{IVec3, Vec3};
use meshlet_format::cluster::Cluster;
use meshlet_format::geometry::{Group, MAX_LEVELS, Mesh, Sphere};
use rayon::prelude::*;

use crate::clusterize::clusterize;
use crate::encode::encode;
use crate::locks::{Locks, open_points};
use crate::partition::partition;
use crate::patch::{Finer, Meshlet, Patch, triangle_count};
use crate::simplify::simplify;
use crate::vertices::Vertices;
use crate::{BuiltMesh, Options, bounds};

/// A mesh with this many triangles or fewer is not simplified further. A box has twelve.
const ROOT_TRIANGLES: usize = 12;
/// No level is asked to have fewer triangles than this.
const LEAST_TRIANGLES: usize = 8;
/// A group that keeps more than this share of its triangles waits for other neighbours on the next level.
const STUCK: f32 = 0.85;
/// A root with more triangles than this is reported.
const STALLED_TRIANGLES: usize = 128;
/// A root may have this many more for each point of a locked border.
const TRIANGLES_PER_BORDER_POINT: usize = 4;

pub(crate) struct Builder<'a, P, R> {
    pub vertices: &'a Vertices<'a>,
    pub options: &'a Options,
    pub pack: P,
    pub progress: R,
    /// The middle of the mesh's sphere.
    pub center: Vec3,
}

/// The clusters that are in no finished group yet.
#[derive(Default)]
pub(crate) struct Front {
    pub meshlets: Vec<Meshlet>,
    /// Above the level of every group that they were simplified from.
    pub level: u32,
}

/// A packed group, and what the mesh's own bounds need to know of it.
pub(crate) struct Finished<T> {
    pub group: Group,
    pub packed: T,
    corners: (IVec3, IVec3),
    /// The radius that it needs about the mesh's centre.
    reach: f32,
    max_vertices: usize,
    max_triangles: usize,
}

impl<T: Send, P: Fn(&[Cluster]) -> T + Sync, R: Fn(u64) + Sync> Builder<'_, P, R> {
    /// Fills in the mesh's bounds and counts, and leaves its other fields at their defaults.
    pub fn build(&self, meshlets: Vec<Meshlet>) -> BuiltMesh<T> {
        let mut finished = Vec::new();
        let mesh = Mesh {
            stalled: self.complete(Front { meshlets, level: 0 }, &mut finished),
            joint_bounds: self.vertices.deformation.joint_bounds.clone(),
            ..measure(&finished, self.center)
        };
        let (groups, packed) = finished.into_iter().map(|done| (done.group, done.packed)).unzip();
        BuiltMesh { mesh, groups, packed }
    }

    /// Adds all remaining levels and the roots, and returns whether simplification stalled.
    pub fn complete(&self, front: Front, finished: &mut Vec<Finished<T>>) -> bool {
        let Front { meshlets, level } = self.reduce(front, Vec::new(), ROOT_TRIANGLES, finished);
        let allowed = STALLED_TRIANGLES + self.locked_border(&meshlets).len() * TRIANGLES_PER_BORDER_POINT;
        let stalled = self.options.lod && triangle_count(&meshlets) > allowed;
        if !meshlets.is_empty() {
            finished.par_extend(partition(meshlets, level).into_par_iter().map(|root| {
                (self.progress)(triangle_count(&root) as u64);
                self.finish(&root, level, f32::INFINITY)
            }));
        }
        stalled
    }

    /// Adds levels, without moving the `pinned` points, until at most `target` triangles are left or none will go.
    pub fn reduce(&self, front: Front, mut pinned: Vec<u32>, target: usize, finished: &mut Vec<Finished<T>>) -> Front {
        let Front { mut meshlets, mut level } = front;
        pinned.extend(self.locked_border(&meshlets));
        let mut locks = Locks::new(self.vertices.len(), pinned);
        while self.options.lod && triangle_count(&meshlets) > target && level + 1 < MAX_LEVELS as u32 {
            let groups = partition(meshlets, level);
            locks.update(&groups);
            let groups = groups.into_par_iter().with_max_len(1);
            let results: Vec<_> = groups.map(|group| self.coarsen(group, level, &locks)).collect();
            let before = finished.len();
            meshlets = Vec::new();
            for (done, mut coarser) in results {
                if let Some(done) = done {
                    let Group { error, lod_bounds, .. } = done.group;
                    let finer = Finer { group: finished.len() as u32, error, lod_bounds };
                    coarser.iter_mut().for_each(|meshlet| meshlet.finer = Some(finer));
                    finished.push(done);
                }
                meshlets.append(&mut coarser);
            }
            if finished.len() == before {
                break;
            }
            level += 1;
        }
        Front { meshlets, level }
    }

    fn locked_border(&self, meshlets: &[Meshlet]) -> Vec<u32> {
        let is_locked = self.options.lock_borders && self.options.lod;
        if is_locked { open_points(meshlets, self.vertices.len()) } else { Vec::new() }
    }

    /// Packs a group and returns the clusters that replace it, or hands its own back if it would not simplify.
    fn coarsen(&self, group: Vec<Meshlet>, level: u32, locks: &Locks) -> (Option<Finished<T>>, Vec<Meshlet>) {
        let patch = Patch::from_meshlets(self.vertices, &group);
        let before = patch.triangles.len();
        let inherited = group.iter().map(finer_error).fold(0.0, f32::max);
        let simplified = simplify(self.vertices, &patch, locks, self.target(before), inherited);
        let after = simplified.patch.triangles.len();
        if after as f32 > before as f32 * STUCK {
            return (None, group);
        }
        let done = self.finish(&group, level, simplified.error);
        simplified.store(self.vertices);
        (self.progress)((before - after) as u64);
        (Some(done), clusterize(&simplified.patch, self.options))
    }

    /// About half, and a whole number of full clusters.
    fn target(&self, triangles: usize) -> usize {
        let (half, full) = (triangles / 2, self.options.max_triangles);
        let whole = (half + full / 3) / full * full;
        if whole == 0 { half } else { whole }.max(LEAST_TRIANGLES)
    }

    fn finish(&self, meshlets: &[Meshlet], level: u32, error: f32) -> Finished<T> {
        let clusters: Vec<_> = meshlets.iter().map(|meshlet| encode(self.vertices, meshlet)).collect();
        let positions = clusters.iter().map(|cluster| &cluster.positions[..]).collect::<Vec<_>>().concat();
        let bounds = bounds::round_points(&positions);
        let mut nested: Vec<Sphere> = meshlets.iter().filter_map(|meshlet| Some(meshlet.finer?.lod_bounds)).collect();
        nested.dedup();
        if meshlets.iter().any(|meshlet| meshlet.finer.is_none()) {
            nested.push(bounds);
        }
        let group = Group {
            bounds,
            lod_bounds: bounds::round_spheres(&nested),
            error,
            finest_error: meshlets.iter().map(finer_error).fold(f32::INFINITY, f32::min),
            level,
            cluster_count: clusters.len() as u32,
            triangle_count: triangle_count(meshlets) as u32,
            page: 0,
            offset: 0,
        };
        Finished {
            group,
            packed: (self.pack)(&clusters),
            reach: bounds::about(self.center, &positions).radius,
            corners: bounds::corners(positions),
            max_vertices: clusters.iter().map(|cluster| cluster.positions.len()).max().unwrap_or(0),
            max_triangles: clusters.iter().map(|cluster| cluster.triangles.len()).max().unwrap_or(0),
        }
    }
}

fn finer_error(meshlet: &Meshlet) -> f32 {
    meshlet.finer.map_or(0.0, |finer| finer.error)
}

/// A mesh with the bounds and counts of these groups.
pub(crate) fn measure<T>(finished: &[Finished<T>], center: Vec3) -> Mesh {
    if finished.is_empty() {
        return Mesh::default();
    }
    let (min, max) = bounds::corners(finished.iter().flat_map(|done| <[IVec3; 2]>::from(done.corners)));
    Mesh {
        min,
        max,
        bounds: Sphere { center, radius: finished.iter().map(|done| done.reach).fold(0.0, f32::max) },
        groups: 0..finished.len() as u32,
        max_vertices: finished.iter().map(|done| done.max_vertices as u32).max().unwrap_or(0),
        max_triangles: finished.iter().map(|done| done.max_triangles as u32).max().unwrap_or(0),
        ..Mesh::default()
    }
}
