//! The joint matrices, morph weights and bounds of deformed instances.

use glam::{DAffine3, DVec3, Vec3};
use meshlet_format::Contents;
use meshlet_format::geometry;
use meshlet_format::scene::{Deformation, Skin};
use meshlet_shaders::layout::{self, Joint, Mesh};

use super::Bounds;
use super::hierarchy::enclose;
use super::instances::{gpu_instance, stretch};

#[derive(Default)]
pub(super) struct Poses {
    pub joints: Vec<Joint>,
    pub weights: Vec<f32>,
}

/// One deformed instance.
pub(super) struct Pose {
    /// Its mesh, with bounds that hold in this pose.
    pub mesh: Mesh,
    /// Replaces the node's transform.
    pub transform: Option<DAffine3>,
    /// The most that its joints lengthen a step of the grid.
    pub stretch: f32,
    pub flags: u32,
}

impl Poses {
    pub fn add(&mut self, contents: &Contents, world: &[DAffine3], deformation: &Deformation, source: &geometry::Mesh, rest: &Mesh) -> Pose {
        let reach: f32 = deformation.weights.iter().zip(&source.target_reach).map(|(weight, reach)| weight.abs() * reach).sum();
        let mesh = Mesh {
            sphere: rest.sphere.with_w(rest.sphere.w + reach),
            half_size: rest.half_size + reach,
            first_weight: self.weights.len() as u32,
            weight_count: deformation.weights.len() as u32,
            ..*rest
        };
        self.weights.extend(&deformation.weights);
        let flags = layout::INSTANCE_DEFORMED | layout::INSTANCE_WITHOUT_CONES;
        let mut pose = Pose { mesh, transform: None, stretch: 1.0, flags };
        if let Some(skin) = deformation.skin.filter(|_| source.joint_bounds.iter().any(|bounds| bounds.radius >= 0.0)) {
            self.skin(&mut pose, &contents.scene.skins[skin as usize], world, source, reach);
        }
        pose
    }

    /// A skinned vertex is a blend of points that each lie in one joint's moved sphere, so whatever convex shape
    /// holds those spheres holds the mesh.
    fn skin(&mut self, pose: &mut Pose, skin: &Skin, world: &[DAffine3], source: &geometry::Mesh, reach: f32) {
        let matrices: Vec<_> = (skin.joints.iter().zip(&skin.inverse_binds).take(source.joint_bounds.len()))
            .map(|(&node, bind)| world[node as usize] * DAffine3::from_mat4(bind.as_dmat4()) * source.grid.source_from_grid())
            .collect();
        let used = matrices.iter().zip(&source.joint_bounds).filter(|(_, bounds)| bounds.radius >= 0.0);
        let spheres = used.clone().map(|(matrix, bounds)| {
            (matrix.transform_point3(bounds.center.as_dvec3()), f64::from(bounds.radius + reach) * stretch(&matrix.matrix3))
        });
        let boxes = spheres.clone().map(|(center, radius)| Bounds::around(center, DVec3::splat(radius)));
        let bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
        let origin = bounds.center();

        pose.transform = Some(DAffine3::from_translation(origin));
        pose.stretch = used.clone().map(|(matrix, _)| stretch(&matrix.matrix3)).fold(0.0, f64::max) as f32;
        if used.map(|(matrix, _)| matrix.matrix3.determinant()).sum::<f64>() < 0.0 {
            pose.flags |= layout::INSTANCE_MIRRORED;
        }
        pose.mesh.sphere = enclose(spheres.map(|(center, radius)| (center - origin).extend(radius).as_vec4()));
        pose.mesh.center = Vec3::ZERO;
        pose.mesh.half_size = bounds.half_size().as_vec3();
        pose.mesh.first_joint = self.joints.len() as u32;
        let to_origin = DAffine3::from_translation(-origin);
        self.joints.extend(matrices.iter().map(|matrix| Joint { rows: gpu_instance(&(to_origin * *matrix)).rows }));
    }
}
