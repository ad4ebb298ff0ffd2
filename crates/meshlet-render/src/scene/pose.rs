//! One instance's pose: where its moving meshes are, their joints and morph weights, and bounds that hold for them.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use meshlet_format::geometry;
use meshlet_format::scene::Skin;
use meshlet_shaders::layout::{self, Joint, Mesh};

use super::Bounds;
use super::asset::{Asset, Placement};
use super::hierarchy::enclose;
use super::moves::rows;
use super::rig::{Playback, Stance, find_deformation};
use super::tables::Tables;
use crate::Result;

pub(super) struct Pose {
    pub playback: Option<Playback>,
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
    /// The rest pose, with room in the tables for any other.
    pub fn new(asset: &Asset, tables: &mut Tables) -> Result<Self> {
        let mut pose = Self {
            playback: None,
            stance: Stance::default(),
            transforms: Vec::new(),
            bounds: Bounds::EMPTY,
            meshes: Vec::new(),
            joints: Vec::new(),
            weights: Vec::new(),
            mesh_run: 0..0,
            joint_run: 0..0,
            weight_run: 0..0,
        };
        pose.work_out(asset);
        pose.mesh_run = tables.meshes.take(pose.meshes.len())?;
        pose.joint_run = tables.joints.take(pose.joints.len())?;
        pose.weight_run = tables.weights.take(pose.weights.len())?;
        Ok(pose)
    }

    pub fn remove(self, tables: &mut Tables) {
        tables.meshes.give_back(self.mesh_run);
        tables.joints.give_back(self.joint_run);
        tables.weights.give_back(self.weight_run);
    }

    pub fn write(&self, tables: &mut Tables) {
        tables.meshes.write(self.mesh_run.start, &self.meshes);
        tables.joints.write(self.joint_run.start, &self.joints);
        tables.weights.write(self.weight_run.start, &self.weights);
    }

    /// Follows `playback`.
    pub fn work_out(&mut self, asset: &Asset) {
        self.stance = asset.rig.stance(&asset.contents.scene, self.playback);
        self.bounds = Bounds::EMPTY;
        self.transforms.clear();
        self.meshes.clear();
        self.joints.clear();
        self.weights.clear();
        for placement in &asset.placements[asset.still_count..] {
            let (transform, mesh) = self.place(asset, placement);
            self.bounds = self.bounds.union(Bounds::of_mesh(&mesh, &transform));
            self.transforms.push(transform);
        }
    }

    fn place(&mut self, asset: &Asset, placement: &Placement) -> (DAffine3, Mesh) {
        let (source, rest) = (&asset.contents.meshes[placement.mesh as usize], asset.meshes[placement.mesh as usize]);
        let mut transform = asset.rig.transform(Some(&self.stance), placement.node) * source.grid.source_from_grid();
        let Some((index, deformation)) = find_deformation(&asset.contents.scene, placement.node) else {
            return (transform, rest);
        };

        let weights = &self.stance.weights[index];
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
        if let Some(skin) = deformation.skin.filter(|_| source.joint_bounds.iter().any(|bounds| bounds.radius >= 0.0)) {
            transform = self.skin(asset, &asset.contents.scene.skins[skin as usize], source, reach, &mut mesh);
        }
        self.meshes.push(mesh);
        (transform, mesh)
    }

    /// A skinned vertex is a blend of points that each lie in one joint's moved sphere, so whatever convex shape
    /// holds those spheres holds the mesh. Returns the transform that replaces the node's.
    fn skin(&mut self, asset: &Asset, skin: &Skin, source: &geometry::Mesh, reach: f32, mesh: &mut Mesh) -> DAffine3 {
        let source_from_grid = source.grid.source_from_grid();
        let matrices: Vec<_> = (skin.joints.iter().zip(&skin.inverse_binds).take(source.joint_bounds.len()))
            .map(|(&node, bind)| {
                asset.rig.transform(Some(&self.stance), node) * DAffine3::from_mat4(bind.as_dmat4()) * source_from_grid
            })
            .collect();
        let (mut spheres, mut bounds, mut most, mut volume) = (Vec::new(), Bounds::EMPTY, 0f64, 0.0);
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

/// At least the most that a matrix lengthens any vector, as `moves.comp` works it out.
pub(crate) fn stretch(matrix: &DMat3) -> f64 {
    ((matrix.transpose() * *matrix).abs() * DVec3::ONE).max_element().sqrt()
}
