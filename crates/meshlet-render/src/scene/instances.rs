//! Instances, sorted into cells of neighbours. All world bounds derive from transforms here.

use glam::{DAffine3, DMat3, DVec3};
use meshlet_format::Contents;
use meshlet_shaders::layout::{self, CELL_SIZE, Cell, Instance, Mesh};
use rayon::prelude::*;

use super::pose::Poses;
use super::{Bounds, Load};
use crate::camera::split;
use crate::{Error, Result};

/// Every instance must have a slot for its root.
const MAX_INSTANCES: usize = 1 << 24;

pub(super) struct Instances {
    pub instances: Vec<Instance>,
    pub cells: Vec<Cell>,
    pub poses: Poses,
    pub bounds: Bounds,
    pub load: Load,
    pub source_triangles: u64,
}

impl Instances {
    /// Each deformed instance adds a record to `meshes`.
    pub fn new(contents: &Contents, world: &[DAffine3], meshes: &mut Vec<Mesh>) -> Result<Self> {
        let count_clusters = |mesh| {
            let counts = contents.groups_of(mesh).iter().map(|group| (group.is_root(), u64::from(group.cluster_count)));
            counts.fold((0, 0), |(roots, all), (root, count)| (roots + u64::from(root) * count, all + count))
        };
        let cluster_counts: Vec<_> = contents.meshes.iter().map(count_clusters).collect();
        let mut deformations = contents.scene.deformations.iter().peekable();
        let (mut poses, mut load, mut source_triangles) = (Poses::default(), Load::default(), 0);
        let mut placed = Vec::new();
        for (node_index, node) in (0..).zip(&contents.scene.nodes) {
            let deformation = deformations.next_if(|deformation| deformation.node == node_index);
            let Some(mut mesh_index) = node.mesh else { continue };
            let mesh = &contents.meshes[mesh_index as usize];
            let (roots, clusters) = cluster_counts[mesh_index as usize];
            let mut transform = world[node_index as usize] * mesh.grid.source_from_grid();
            let pose = deformation.map(|it| poses.add(contents, world, it, mesh, &meshes[mesh_index as usize]));
            if let Some(pose) = &pose {
                transform = pose.transform.unwrap_or(transform);
                mesh_index = meshes.len() as u32;
                meshes.push(pose.mesh);
            }
            let mut instance = Instance { mesh: mesh_index, first_group: mesh.groups.start, ..gpu_instance(&transform) };
            if let Some(pose) = &pose {
                instance.grid_stretch *= pose.stretch;
                instance.flags |= pose.flags;
            }
            let bounds = world_bounds(&transform, instance.stretch, &meshes[mesh_index as usize]);
            // What is scaled to nothing, or beyond what a float holds, cannot be seen.
            if clusters > 0 && instance.grid_stretch.is_normal() && bounds.half_size().as_vec3().is_finite() {
                placed.push((instance, bounds));
                load.root_clusters += roots;
                load.clusters += clusters;
                source_triangles += mesh.source_triangles;
            }
        }
        Error::check_limit("instances", placed.len(), MAX_INSTANCES)?;

        let bounds = placed.iter().map(|(_, bounds)| *bounds).reduce(Bounds::union);
        let bounds = bounds.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::splat(0.5)));
        let center = |(_, it): &(Instance, Bounds)| (it.center() - bounds.center()).as_vec3().to_array();
        let mut order: Vec<_> = placed.iter().map(center).zip(0..).collect();
        sort_into_cells(&mut order);
        let cell = |(index, members): (usize, &[Key])| {
            let bounds = members.iter().map(|(_, member)| placed[*member as usize].1).fold(Bounds::EMPTY, Bounds::union);
            let (center, center_low) = split(bounds.center());
            let (first, count) = (index as u32 * CELL_SIZE, members.len() as u32);
            Cell { center, center_low, half_size: bounds.half_size().as_vec3(), first, count, padding: 0 }
        };
        let cells: Vec<_> = order.par_chunks(CELL_SIZE as usize).enumerate().map(cell).collect();
        let instances = order.par_iter().map(|(_, member)| placed[*member as usize].0).collect();
        let load = Load { cells: cells.len() as u32, instances: placed.len() as u32, ..load };
        Ok(Self { instances, cells, poses, bounds, load, source_triangles })
    }
}

/// An instance of mesh 0 with this transform.
pub(crate) fn gpu_instance(transform: &DAffine3) -> Instance {
    /// A matrix flatter than this, for its size, loses too much when inverted in floats.
    const LEAST_VOLUME: f64 = 1e-4;
    let (stretch, determinant) = (stretch(&transform.matrix3), transform.matrix3.determinant());
    let (translation, translation_low) = split(transform.translation);
    let mirrored = if determinant < 0.0 { layout::INSTANCE_MIRRORED } else { 0 };
    let flattened = if determinant.abs() < LEAST_VOLUME * stretch.powi(3) { layout::INSTANCE_WITHOUT_CONES } else { 0 };
    Instance {
        rows: [0, 1, 2].map(|row| transform.matrix3.row(row).as_vec3().extend(translation[row])),
        translation_low,
        stretch: stretch as f32,
        grid_stretch: stretch as f32,
        flags: mirrored | flattened,
        ..Instance::default()
    }
}

/// At least the most that a matrix lengthens any vector, and exactly that without shear.
/// The square of that is an eigenvalue of `MᵀM`, which no row's absolute sum falls short of.
pub(super) fn stretch(matrix: &DMat3) -> f64 {
    ((matrix.transpose() * *matrix).abs() * DVec3::ONE).max_element().sqrt()
}

fn world_bounds(transform: &DAffine3, stretch: f32, mesh: &Mesh) -> Bounds {
    let boxed = Bounds::around(mesh.center.as_dvec3(), mesh.half_size.as_dvec3()).transformed(transform);
    let radius = DVec3::splat(f64::from(mesh.sphere.w) * f64::from(stretch));
    boxed.intersection(Bounds::around(transform.transform_point3(mesh.sphere.truncate().as_dvec3()), radius))
}

/// An instance's centre and index.
type Key = ([f32; 3], u32);

/// Splits across the longest axis, at a multiple of the cell size, until each run of that size is compact.
fn sort_into_cells(keys: &mut [Key]) {
    const CELL: usize = CELL_SIZE as usize;
    if keys.len() <= CELL {
        return;
    }
    let point = |(center, _): &Key| glam::Vec3::from(*center);
    let (min, max) = keys.iter().map(point).fold((glam::Vec3::MAX, glam::Vec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
    let axis = (max - min).max_position();
    let middle = keys.len().div_ceil(2 * CELL) * CELL;
    keys.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = keys.split_at_mut(middle);
    rayon::join(|| sort_into_cells(low), || sort_into_cells(high));
}
