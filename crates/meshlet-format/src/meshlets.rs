//! A mesh's hierarchy as plain arrays in the source's units, for engines that bring their own renderer.

use std::collections::BTreeSet;
use std::io::{Read, Seek};
use std::ops::Range;

use glam::Vec3;

use crate::cluster::Cluster;
use crate::error::require;
use crate::geometry::{Group, Mesh, Sphere};
use crate::{EncodedMesh, Error, Reader};

/// The shape of one mesh at every level of detail. Other attributes and materials are in [`Cluster`].
///
/// Draw each meshlet whose `error`, seen from its `lod_bounds`, is acceptable while its `parent_error`, seen from its
/// `parent_bounds`, is not. Every such cut is free of cracks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meshlets {
    /// Finest level first. The meshlets of a group are consecutive.
    pub meshlets: Vec<Meshlet>,
    /// The vertices of each meshlet in turn. Coarser levels have vertices that the source does not.
    pub positions: Vec<[f32; 3]>,
    /// Counter-clockwise from the front. Corners count from the first vertex of their meshlet.
    pub triangles: Vec<[u8; 3]>,
}

/// One cluster of [`Meshlets`].
#[derive(Clone, Debug, PartialEq)]
pub struct Meshlet {
    /// Its run of [`Meshlets::positions`].
    pub vertices: Range<usize>,
    /// Its run of [`Meshlets::triangles`].
    pub triangles: Range<usize>,
    /// Contains its vertices.
    pub bounds: Sphere,
    /// Every triangle faces away from an eye for which, with `d` from the eye to the centre of `bounds`,
    /// `dot(d, cone_axis) >= cone_cutoff * length(d) + bounds.radius`.
    pub cone_axis: Vec3,
    /// One for a cone that rejects nothing.
    pub cone_cutoff: f32,
    /// How far it lies from the source. Zero if it holds source triangles.
    pub error: f32,
    /// Where `error` is measured from.
    pub lod_bounds: Sphere,
    /// The error of its parents. Infinite if it has none.
    pub parent_error: f32,
    /// Where `parent_error` is measured from. Contains `lod_bounds`.
    pub parent_bounds: Sphere,
    /// The meshlets that together replace its whole group, as indices into [`Meshlets::meshlets`].
    pub parents: Vec<usize>,
    /// Shared by the meshlets that were simplified together.
    pub group: u32,
    /// The finest level is 0.
    pub level: u32,
}

impl Meshlets {
    /// `clusters` has an entry for each of `groups`.
    fn new(mesh: &Mesh, groups: &[Group], clusters: &[Vec<Cluster>]) -> Result<Self, Error> {
        let mut parents = vec![Vec::new(); groups.len()];
        for (index, cluster) in clusters.iter().flatten().enumerate() {
            if let Some(finer) = cluster.finer_group {
                require!((finer as usize) < groups.len(), "there is no finer group {finer}");
                parents[finer as usize].push(index);
            }
        }
        let (source_from_grid, step) = (mesh.grid.source_from_grid(), mesh.grid.step());
        let place = |point| source_from_grid.transform_point3(point).as_vec3();
        let length = |steps: f32| (f64::from(steps) * step) as f32;
        // Points round on the way to the source's space, so each sphere grows by more than those inside it.
        let sphere = |sphere: Sphere, roundings: f32| {
            let (center, radius) = (place(sphere.center.as_dvec3()), length(sphere.radius));
            Sphere { center, radius: radius + roundings * 2.0 * f32::EPSILON * (center.length() + radius) }
        };
        let lod_bounds = |group: &Group| sphere(group.lod_bounds, group.level as f32 + 1.0);

        let mut all = Self::default();
        for (((group, clusters), parents), number) in groups.iter().zip(clusters).zip(parents).zip(0..) {
            for cluster in clusters {
                let finer = cluster.finer_group.map(|finer| &groups[finer as usize]);
                all.meshlets.push(Meshlet {
                    vertices: append(&mut all.positions, cluster.positions.iter().map(|p| place(p.as_dvec3()).into())),
                    triangles: append(&mut all.triangles, cluster.triangles.iter().copied()),
                    bounds: sphere(cluster.bounds, 1.0),
                    cone_axis: Vec3::from(cluster.cone.axis.map(f32::from)) / 127.0,
                    cone_cutoff: f32::from(cluster.cone.cutoff) / 127.0,
                    error: finer.map_or(0.0, |finer| length(finer.error)),
                    lod_bounds: lod_bounds(finer.unwrap_or(group)),
                    parent_error: length(group.error),
                    parent_bounds: lod_bounds(group),
                    parents: parents.clone(),
                    group: number,
                    level: group.level,
                });
            }
        }
        Ok(all)
    }
}

fn append<T>(all: &mut Vec<T>, more: impl Iterator<Item = T>) -> Range<usize> {
    let start = all.len();
    all.extend(more);
    start..all.len()
}

impl EncodedMesh {
    /// The arrays that [`Reader::read_meshlets`] gives once the mesh is in a file.
    pub fn meshlets(&self) -> Result<Meshlets, Error> {
        let clusters = self.encoded.iter().map(|group| group.decode(self.mesh.target_reach.len()));
        Meshlets::new(&self.mesh, &self.groups, &clusters.collect::<Result<Vec<_>, _>>()?)
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Reads and checks all levels of one of [`Contents::meshes`](crate::Contents::meshes).
    pub fn read_meshlets(&mut self, mesh: usize) -> Result<Meshlets, Error> {
        let contents = self.contents().clone();
        let mesh = contents.meshes.get(mesh).ok_or_else(|| Error::Invalid(format!("there is no mesh {mesh}")))?;
        let groups = contents.groups_of(mesh);
        let mut clusters = vec![Vec::new(); groups.len()];
        for page in groups.iter().map(|group| group.page).collect::<BTreeSet<_>>() {
            for decoded in contents.decode_clusters(&self.read_page(page)?)? {
                if mesh.groups.contains(&decoded.index) {
                    clusters[(decoded.index - mesh.groups.start) as usize] = decoded.clusters;
                }
            }
        }
        Meshlets::new(mesh, groups, &clusters)
    }
}
