//! The CPU twin of the shaders' frustum and cone tests for a cluster, for tests and debugging.
//! It follows `cull.glsl` and `bounds.glsl` step by step, on the same view and instance records.

use glam::{DAffine3, Mat3, Vec2, Vec3};
use meshlet_format::cluster::Cluster;
use meshlet_shaders::layout::{Instance, View};

use crate::Camera;
use crate::camera::is_sphere_outside;
use crate::scene::{stretch, to_move};

/// What the cluster test says, occlusion aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is drawn.
    Visible,
    /// Its sphere is outside the frustum.
    Outside,
    /// Its cone faces away.
    FacingAway,
}

/// The fate of a cluster that `world_from_grid` places, seen in a picture of this size.
pub fn cluster_fate(camera: &Camera, size: [u32; 2], world_from_grid: &DAffine3, cluster: &Cluster) -> Fate {
    let (view, instance) = (camera.view(size, 1.0, Vec2::ZERO), instance(world_from_grid));
    if is_sphere_outside(
        &view,
        to_world(&view, &instance, cluster.bounds.center),
        cluster.bounds.radius * instance.stretch,
    ) {
        Fate::Outside
    } else if faces_away(&view, &instance, cluster) {
        Fate::FacingAway
    } else {
        Fate::Visible
    }
}

/// As `moves.comp` makes it.
fn instance(transform: &DAffine3) -> Instance {
    let moved = to_move(0, transform);
    Instance {
        rows: moved.rows,
        translation_low: moved.translation_low,
        stretch: stretch(&transform.matrix3) as f32,
        ..Instance::default()
    }
}

fn linear(instance: &Instance) -> Mat3 {
    Mat3::from_cols_array_2d(&instance.rows.map(|row| row.truncate().into())).transpose()
}

fn to_world(view: &View, instance: &Instance, point: Vec3) -> Vec3 {
    let origin = (Vec3::from(instance.rows.map(|row| row.w)) - view.eye) + (instance.translation_low - view.eye_low);
    linear(instance) * point + origin
}

fn faces_away(view: &View, instance: &Instance, cluster: &Cluster) -> bool {
    const LEAST_VOLUME: f32 = 1e-4;
    let linear = linear(instance) / instance.stretch;
    if cluster.class.double_sided || cluster.cone.cutoff == i8::MAX || linear.determinant().abs() < LEAST_VOLUME {
        return false;
    }
    let (sight, radius) = match view.orthographic {
        0 => (to_world(view, instance, cluster.bounds.center), cluster.bounds.radius),
        _ => (view.forward, 0.0),
    };
    let sight = linear.inverse() * sight / instance.stretch;
    let axis = Vec3::from(cluster.cone.axis.map(f32::from)) / 127.0;
    sight.dot(axis) >= f32::from(cluster.cone.cutoff) / 127.0 * sight.length() + radius
}
