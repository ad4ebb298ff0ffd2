//! One instance's pose: where its moving meshes are, their joints and morph weights, and bounds that hold for them.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Mat4, Vec3};
use meshlet_format::geometry;
use meshlet_format::scene::{Deformation, Scene, Skin};
use meshlet_shaders::layout::{self, Joint, Mesh};

use super::Bounds;
use super::asset::Asset;
use super::hierarchy::enclose;
use super::layout::Placement;
use super::moves::rows;
use super::rig::{Playback, Stance, find_deformation};
use super::tables::Tables;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Pose {
    pub playback: Option<Playback>,
    /// Kept only if lights or cameras need it.
    pub stance: Stance,
    /// For each posed placement, from its object space to the asset's.
    pub transforms: Vec<DAffine3>,
    /// Round the posed placements, in the asset's space.
    pub bounds: Bounds,
    /// A record for each deformed placement, and what those point to.
    meshes: Vec<Mesh>,
    joints: Vec<Joint>,
    weights: Vec<f32>,
    pub mesh_run: Range<u32>,
    joint_run: Range<u32>,
    weight_run: Range<u32>,
}

impl Pose {
    /// Takes room in the tables for any pose, or nothing if it fails. It has yet to be worked out.
    pub fn new(asset: &Asset, tables: &mut Tables) -> Result<Self> {
        let (contents, [mut meshes, mut joints, mut weights]) = (&asset.contents, [0; 3]);
        for placement in asset.layout.posed() {
            let Some((_, deformation)) = find_deformation(&contents.scene, placement.node) else { continue };
            let source = &contents.meshes[placement.mesh as usize];
            meshes += 1;
            joints += find_skin(&contents.scene, deformation, source).map_or(0, |_| source.joint_bounds.len());
            weights += deformation.weights.len();
        }
        let mut pose = Self::default();
        let mut take = || {
            pose.mesh_run = tables.meshes.take(meshes)?;
            pose.joint_run = tables.joints.take(joints)?;
            pose.weight_run = tables.weights.take(weights)?;
            Ok(())
        };
        take().inspect_err(|_: &Error| pose.remove(tables)).map(|()| pose)
    }

    pub fn remove(&self, tables: &mut Tables) {
        tables.meshes.give_back(self.mesh_run.clone());
        tables.joints.give_back(self.joint_run.clone());
        tables.weights.give_back(self.weight_run.clone());
    }

    pub fn write_all<'a>(poses: impl Iterator<Item = &'a Pose> + Clone, tables: &mut Tables) {
        tables.meshes.write_many(poses.clone().map(|pose| (pose.mesh_run.start, &pose.meshes[..])));
        tables.joints.write_many(poses.clone().map(|pose| (pose.joint_run.start, &pose.joints[..])));
        tables.weights.write_many(poses.map(|pose| (pose.weight_run.start, &pose.weights[..])));
    }

    /// Follows `playback`.
    pub fn work_out(&mut self, asset: &Asset) {
        let stance = asset.layout.rig.stance(&asset.contents.scene, self.playback);
        self.bounds = Bounds::EMPTY;
        self.transforms.clear();
        self.meshes.clear();
        self.joints.clear();
        self.weights.clear();
        for (placement, rest) in asset.layout.posed().iter().zip(&asset.posed_meshes) {
            let (transform, mesh) = self.place(asset, &stance, placement, *rest);
            self.bounds = self.bounds.union(Bounds::of_mesh(&mesh, &transform));
            self.transforms.push(transform);
        }
        if asset.has_fixtures() {
            self.stance = stance;
        }
    }

    fn place(&mut self, asset: &Asset, stance: &Stance, placement: &Placement, rest: Mesh) -> (DAffine3, Mesh) {
        let (scene, source) = (&asset.contents.scene, &asset.contents.meshes[placement.mesh as usize]);
        let (place, source_from_grid) =
            (|node| asset.layout.rig.transform(Some(stance), node), source.grid.source_from_grid());
        let mut transform = place(placement.node) * source_from_grid;
        let Some((index, deformation)) = find_deformation(scene, placement.node) else {
            return (transform, rest);
        };

        let weights = &stance.weights[index];
        let reach: f32 = weights.iter().zip(&source.target_reach).map(|(weight, reach)| weight.abs() * reach).sum();
        let mut mesh = Mesh {
            sphere: rest.sphere.with_w(rest.sphere.w + reach),
            half_size: rest.half_size + reach,
            first_weight: self.weight_run.start + self.weights.len() as u32,
            weight_count: weights.len() as u32,
            pose_flags: layout::INSTANCE_DEFORMED | layout::INSTANCE_WITHOUT_CONES,
            ..rest
        };
        self.weights.extend(weights);
        if let Some(skin) = find_skin(scene, deformation, source) {
            let matrix =
                |(&node, bind): (&u32, &Mat4)| place(node) * DAffine3::from_mat4(bind.as_dmat4()) * source_from_grid;
            let binds = skin.joints.iter().zip(&skin.inverse_binds).take(source.joint_bounds.len());
            transform = self.skin(&Vec::from_iter(binds.map(matrix)), source, reach, &mut mesh);
        }
        self.meshes.push(mesh);
        (transform, mesh)
    }

    /// A skinned vertex is a blend of points that each lie in one joint's moved sphere, so whatever convex shape
    /// holds those spheres holds the mesh. Returns the transform that replaces the node's.
    fn skin(&mut self, matrices: &[DAffine3], source: &geometry::Mesh, reach: f32, mesh: &mut Mesh) -> DAffine3 {
        let (mut spheres, mut bounds, mut most, mut volume) =
            (Vec::with_capacity(matrices.len()), Bounds::EMPTY, 0f64, 0.0);
        for (matrix, sphere) in matrices.iter().zip(&source.joint_bounds).filter(|(_, sphere)| sphere.radius >= 0.0) {
            let stretch = stretch(&matrix.matrix3);
            let (center, radius) =
                (matrix.transform_point3(sphere.center.as_dvec3()), f64::from(sphere.radius + reach) * stretch);
            spheres.push((center, radius));
            bounds = bounds.union(Bounds::around(center, DVec3::splat(radius)));
            most = most.max(stretch);
            volume += matrix.matrix3.determinant();
        }

        let origin = bounds.center();
        mesh.sphere = enclose(spheres.iter().map(|(center, radius)| (center - origin).extend(*radius).as_vec4()));
        (mesh.center, mesh.half_size) = (Vec3::ZERO, bounds.half_size().as_vec3());
        mesh.pose_stretch = most as f32;
        mesh.pose_flags |= if volume < 0.0 { layout::INSTANCE_MIRRORED } else { 0 };
        mesh.first_joint = self.joint_run.start + self.joints.len() as u32;
        let about_origin = |matrix: &DAffine3| DAffine3 { translation: matrix.translation - origin, ..*matrix };
        self.joints.extend(matrices.iter().map(|matrix| Joint { rows: rows(&about_origin(matrix)) }));
        DAffine3::from_translation(origin)
    }
}

/// The skin of a deformed mesh, if any of its joints moves a vertex.
fn find_skin<'a>(scene: &'a Scene, deformation: &Deformation, source: &geometry::Mesh) -> Option<&'a Skin> {
    let skin = deformation.skin.filter(|_| source.joint_bounds.iter().any(|bounds| bounds.radius >= 0.0))?;
    Some(&scene.skins[skin as usize])
}

/// At least the most that a matrix lengthens any vector, as `moves.comp` works it out.
pub(crate) fn stretch(matrix: &DMat3) -> f64 {
    ((matrix.transpose() * *matrix).abs() * DVec3::ONE).max_element().sqrt()
}
