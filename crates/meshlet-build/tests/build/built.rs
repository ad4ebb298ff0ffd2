//! Builds a mesh, checks every invariant of the result, and cuts it.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec3, Vec3};
use meshlet_build::{BuiltMesh, Options, build_mesh};
use meshlet_format::cluster::Cluster;
use meshlet_format::geometry::{Group, MAX_GROUP_CLUSTERS, MAX_LEVELS, Sphere};
use meshlet_format::material::{Coverage, RasterClass};
use meshlet_format::source::SourceMesh;

use crate::shapes::area_vector;

pub struct Built(pub BuiltMesh<Vec<Cluster>>);

/// Odd materials are masked and double-sided.
pub fn classes() -> Vec<RasterClass> {
    [RasterClass::default(), RasterClass { coverage: Coverage::Masked, double_sided: true }].repeat(4)
}

pub fn build(source: &SourceMesh) -> Built {
    build_with(source, &Options::default())
}

pub fn build_with(source: &SourceMesh, options: &Options) -> Built {
    let reported = AtomicU64::new(0);
    let progress = |count| _ = reported.fetch_add(count, Ordering::Relaxed);
    let built = Built(build_mesh(source.clone(), &classes(), options, <[_]>::to_vec, progress).unwrap());
    assert_eq!(reported.into_inner(), source.indices.len() as u64 / 3);
    built.check(options);
    built
}

pub fn triangle_count(cut: &[&Cluster]) -> usize {
    cut.iter().map(|cluster| cluster.triangles.len()).sum()
}

/// The corners of each triangle.
pub fn triangles(cluster: &Cluster) -> impl Iterator<Item = [IVec3; 3]> {
    cluster.triangles.iter().map(|triangle| triangle.map(|corner| cluster.positions[usize::from(corner)]))
}

/// A vertex's value in one of a cluster's streams.
pub fn value<const N: usize>(cluster: &Cluster, stream: usize, vertex: usize) -> [f32; N] {
    let stream = &cluster.streams[stream];
    let channels = &stream.values[vertex * usize::from(stream.channels)..];
    std::array::from_fn(|channel| channels[channel] as f32 * 2f32.powi(stream.exponent.into()))
}

fn contains(sphere: Sphere, center: Vec3, radius: f32) -> bool {
    sphere.center.distance(center) + radius <= sphere.radius
}

impl Built {
    pub fn clusters(&self) -> impl Iterator<Item = (&Group, &Cluster)> {
        self.0.groups.iter().zip(&self.0.packed).flat_map(|(group, clusters)| clusters.iter().map(move |c| (group, c)))
    }

    /// The clusters drawn when `too_coarse` says, by index, which groups' replacements are not good enough.
    pub fn cut(&self, too_coarse: impl Fn(usize) -> bool) -> Vec<&Cluster> {
        let open = self.0.packed.iter().enumerate().filter(|&(index, _)| too_coarse(index));
        let clusters = open.flat_map(|(_, clusters)| clusters);
        clusters.filter(|cluster| cluster.finer_group.is_none_or(|finer| !too_coarse(finer as usize))).collect()
    }

    /// The cut for an error in the source's units.
    pub fn cut_at(&self, error: f32) -> Vec<&Cluster> {
        self.cut(|index| self.0.groups[index].error * self.0.mesh.grid.step() as f32 > error)
    }

    pub fn root(&self) -> Vec<&Cluster> {
        self.cut(|index| self.0.groups[index].error.is_infinite())
    }

    /// In the source's space.
    pub fn place(&self, position: IVec3) -> Vec3 {
        self.0.mesh.grid.source_from_grid().transform_point3(position.as_dvec3()).as_vec3()
    }

    pub fn area(&self, cut: &[&Cluster]) -> f32 {
        let triangles = cut.iter().flat_map(|cluster| triangles(cluster));
        triangles.map(|corners| area_vector(corners.map(|corner| self.place(corner))).length()).sum()
    }

    pub fn check(&self, options: &Options) {
        self.check_hierarchy();
        self.clusters().for_each(|(group, cluster)| self.check_cluster(group, cluster, options));
    }

    fn check_hierarchy(&self) {
        let BuiltMesh { mesh, groups, packed } = &self.0;
        assert_eq!((mesh.groups.clone(), packed.len()), (0..groups.len() as u32, groups.len()));
        assert!(groups.is_sorted_by_key(|group| (group.level, group.error.is_infinite())));
        let mut has_parent = vec![false; groups.len()];
        for (group, clusters) in groups.iter().zip(packed) {
            assert!(group.error > 0.0 && (group.level as usize) < MAX_LEVELS);
            assert!((1..=MAX_GROUP_CLUSTERS).contains(&clusters.len()));
            assert_eq!(group.cluster_count as usize, clusters.len());
            assert_eq!(group.triangle_count as usize, triangle_count(&clusters.iter().collect::<Vec<_>>()));
            let finer_error = |cluster: &Cluster| cluster.finer_group.map_or(0.0, |finer| groups[finer as usize].error);
            assert_eq!(group.finest_error, clusters.iter().map(finer_error).fold(f32::INFINITY, f32::min));
            for index in clusters.iter().filter_map(|cluster| cluster.finer_group) {
                let finer = &groups[index as usize];
                assert!(finer.level < group.level && finer.error <= group.error);
                assert!(contains(group.lod_bounds, finer.lod_bounds.center, finer.lod_bounds.radius));
                has_parent[index as usize] = true;
            }
        }
        assert!(groups.iter().zip(has_parent).all(|(group, has_parent)| has_parent == group.error.is_finite()));
    }

    fn check_cluster(&self, group: &Group, cluster: &Cluster, options: &Options) {
        let mesh = &self.0.mesh;
        assert!((1..=options.max_triangles.min(mesh.max_triangles as usize)).contains(&cluster.triangles.len()));
        assert!(cluster.positions.len() <= options.max_vertices.min(mesh.max_vertices as usize));
        for &position in &cluster.positions {
            assert!(position.cmpge(mesh.min).all() && position.cmple(mesh.max).all());
            assert!(position.abs().max_element() < 1 << 30);
            for sphere in [cluster.bounds, group.bounds, mesh.bounds] {
                assert!(contains(sphere, position.as_vec3(), 0.0));
            }
        }
        assert!(cluster.ranges.is_sorted_by(|a, b| a.last_triangle < b.last_triangle));
        assert_eq!(usize::from(cluster.ranges.last().unwrap().last_triangle), cluster.triangles.len() - 1);
        assert!(cluster.ranges.iter().all(|range| classes()[range.material as usize] == cluster.class));
        for stream in &cluster.streams {
            assert_eq!(stream.values.len(), cluster.positions.len() * usize::from(stream.channels));
            assert!(stream.values.iter().all(|value| value.abs() < 1 << 26));
        }
        let axis = Vec3::from(cluster.cone.axis.map(f32::from));
        for [a, b, c] in triangles(cluster).filter(|_| cluster.cone.cutoff < 127) {
            let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
            assert!(normal.dot(axis) >= 0.0 && normal.cross(axis).length() <= f32::from(cluster.cone.cutoff));
        }
    }
}
