//! Moving a camera. Every step is in proportion to the view, so it feels the same at any scale.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec2, DVec3};
use meshlet_render::{Bounds, Projection, Scene};

use crate::viewpoint::Viewpoint;

/// The angle that a drag over the window's height turns.
const TURN_PER_HEIGHT: f64 = PI;
/// Looking round is slower than that by this factor.
const LOOK_PER_TURN: f64 = 0.5;
/// What one notch of the wheel leaves of the view's size.
const ZOOM_PER_NOTCH: f64 = 0.85;
/// Zooming stops when the scene's radius is this many times larger, or smaller, than the view.
const MOST_MAGNIFIED: f64 = 1e7;
const MOST_REDUCED: f64 = 1e3;

/// Drags are in window heights, rightwards and downwards, and the scene follows the pointer.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    /// Round the target.
    Turn(DVec2),
    /// Where the camera stands. Here it is the camera that follows the pointer.
    Look(DVec2),
    /// Along the camera's axes, in heights of the view at its target.
    Fly(DVec3),
    Pan(DVec2),
    /// Notches towards the target.
    Zoom(f64),
    /// Shows the selected object, or else the whole scene.
    Frame,
    /// Goes back to the first view.
    Return,
}

pub fn turn(viewpoint: &mut Viewpoint, drag: DVec2) {
    let (camera, angles) = (viewpoint.camera, -drag * TURN_PER_HEIGHT);
    // The camera stops at straight up and straight down, unless it was already beyond.
    let pitch = camera.forward().y.atan2((camera.rotation * DVec3::Y).y);
    let limit = pitch.abs().max(FRAC_PI_2);
    let tilt = DQuat::from_axis_angle(camera.rotation * DVec3::X, (pitch + angles.y).clamp(-limit, limit) - pitch);
    viewpoint.turn(DQuat::from_rotation_y(angles.x) * tilt);
}

pub fn look(viewpoint: &mut Viewpoint, drag: DVec2) {
    let eye = viewpoint.camera.eye;
    turn(viewpoint, drag * LOOK_PER_TURN);
    viewpoint.target += eye - viewpoint.camera.eye;
    viewpoint.camera.eye = eye;
}

pub fn pan(viewpoint: &mut Viewpoint, drag: DVec2) {
    fly(viewpoint, DVec3::new(-drag.x, drag.y, 0.0));
}

pub fn fly(viewpoint: &mut Viewpoint, heights: DVec3) {
    let step = viewpoint.camera.rotation * heights * 2.0 * viewpoint.half_height();
    viewpoint.camera.eye += step;
    viewpoint.target += step;
}

pub fn zoom(viewpoint: &mut Viewpoint, notches: f64, bounds: Bounds) {
    let zoomed = |size: f64, least: f64| {
        let (least, most) = (least.max(bounds.radius() / MOST_MAGNIFIED), bounds.radius() * MOST_REDUCED);
        (size * ZOOM_PER_NOTCH.powf(notches)).clamp(least.min(size), most.max(size))
    };
    let distance = viewpoint.distance();
    match &mut viewpoint.camera.projection {
        // The target stays beyond the near plane.
        &mut Projection::Perspective { near, .. } => {
            let distance = zoomed(distance, 2.0 * f64::from(near));
            viewpoint.camera.eye = viewpoint.target - viewpoint.camera.forward() * distance;
        }
        Projection::Orthographic { half_height, .. } => {
            *half_height = zoomed((*half_height).into(), f32::MIN_POSITIVE.into()) as f32;
        }
    }
}

/// Keeps the kind of lens. An object is seen from the same side as before.
pub fn frame(viewpoint: &mut Viewpoint, scene: &Scene, object: Option<Bounds>, size: [u32; 2]) {
    let bounds = object.filter(|bounds| bounds.radius().is_normal()).unwrap_or(scene.bounds());
    viewpoint.target = bounds.center();
    viewpoint.camera = match viewpoint.camera.projection {
        Projection::Perspective { fov_y, .. } if object.is_none() => scene.framing_camera(size, fov_y),
        _ => viewpoint.camera.framing(&bounds, size),
    };
    let distance = viewpoint.distance() as f32;
    if let Projection::Perspective { near, .. } = &mut viewpoint.camera.projection {
        *near = near.min(distance / 100.0).max(f32::MIN_POSITIVE);
    }
}

#[cfg(test)]
mod tests {
    use meshlet_render::Camera;

    use super::*;

    const PERSPECTIVE: Projection = Projection::Perspective { fov_y: std::f32::consts::FRAC_PI_2, near: 0.1 };
    const ORTHOGRAPHIC: Projection = Projection::Orthographic { half_height: 4.0, near: 3.0, far: 5.0 };
    const BOUNDS: Bounds = Bounds { min: DVec3::splat(-5.0), max: DVec3::splat(9.0) };

    /// With either lens, the view is eight units high at the target.
    fn facing_origin(lens: Projection) -> Viewpoint {
        Viewpoint { camera: Camera::look_at(DVec3::Z * 4.0, DVec3::ZERO, lens), target: DVec3::ZERO }
    }

    #[test]
    fn turning_follows_the_pointer_and_stops_overhead() {
        let mut viewpoint = facing_origin(PERSPECTIVE);
        turn(&mut viewpoint, DVec2::new(0.5, 0.0));
        assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::NEG_X * 4.0, 1e-9));
        for _ in 0..5 {
            turn(&mut viewpoint, DVec2::new(0.0, 0.3));
        }
        assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::Y * 4.0, 1e-9));
        turn(&mut viewpoint, DVec2::new(0.0, -0.5));
        assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::NEG_X * 4.0, 1e-9));
    }

    #[test]
    fn looking_turns_on_the_spot_and_flying_goes_that_way() {
        let mut viewpoint = facing_origin(PERSPECTIVE);
        look(&mut viewpoint, DVec2::new(1.0, 0.0));
        fly(&mut viewpoint, DVec3::NEG_Z * 0.25);
        assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::new(2.0, 0.0, 4.0), 1e-5));
        assert!(viewpoint.target.abs_diff_eq(DVec3::new(6.0, 0.0, 4.0), 1e-5));
    }

    #[test]
    fn panning_keeps_the_target_under_the_pointer() {
        for mut viewpoint in [PERSPECTIVE, ORTHOGRAPHIC].map(facing_origin) {
            pan(&mut viewpoint, DVec2::new(0.25, 0.5));
            assert!(viewpoint.target.abs_diff_eq(DVec3::new(-2.0, 4.0, 0.0), 1e-5));
            assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::new(-2.0, 4.0, 4.0), 1e-5));
        }
    }

    #[test]
    fn zooming_stops_before_the_near_plane_and_before_infinity() {
        let mut viewpoint = facing_origin(PERSPECTIVE);
        zoom(&mut viewpoint, 1e6, BOUNDS);
        assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::Z * 0.2, 1e-6));
        zoom(&mut viewpoint, -1e6, BOUNDS);
        assert!(viewpoint.camera.eye.abs_diff_eq(DVec3::Z * BOUNDS.radius() * MOST_REDUCED, 1e-6));
    }

    #[test]
    fn an_orthographic_camera_zooms_by_its_height_and_clips_nothing() {
        let mut viewpoint = facing_origin(ORTHOGRAPHIC);
        zoom(&mut viewpoint, 1.0, BOUNDS);
        turn(&mut viewpoint, DVec2::new(0.2, 0.1));
        viewpoint.unclip(BOUNDS);
        let camera = viewpoint.camera;
        let Projection::Orthographic { half_height, near, far } = camera.projection else { panic!("the lens changed") };
        assert_eq!(half_height, 3.4);
        assert!(
            BOUNDS.corners().all(|corner| (near..far).contains(&((corner - camera.eye).dot(camera.forward()) as f32)))
        );
    }
}
