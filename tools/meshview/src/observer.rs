//! Placing the second camera, which looks at what the first one culls.

use anyhow::{Result, ensure};
use glam::DVec3;
use meshlet_render::{Camera, Offscreen, Projection, Scene, Settings};

use crate::args::Args;
use crate::pivot;
use crate::viewpoint::Viewpoint;

/// The way from the observer's target to the observer, in the camera's axes: right, up and back.
const DIRECTION: DVec3 = DVec3::new(0.8, 0.65, 0.3);
/// How far the observer's target is from the camera to what that looks at.
const SHARE: f64 = 0.7;

/// The observer that the command line asks for, if any.
pub fn asked_for(
    args: &Args,
    offscreen: &mut Offscreen,
    viewpoint: &Viewpoint,
    settings: &Settings,
) -> Result<Option<Viewpoint>> {
    if !args.has_observer() {
        return Ok(None);
    }
    let target = pivot::find(offscreen, &viewpoint.camera, settings);
    let usual = beside(&Viewpoint { target, ..*viewpoint }, offscreen.renderer.scene(), args.view_size(settings.size));
    let (eye, target) = (args.observer.unwrap_or(usual.camera.eye), args.observer_target.unwrap_or(usual.target));
    ensure!(eye != target, "--observer is at the point that it looks at");
    Ok(Some(Viewpoint { camera: Camera::look_at(eye, target, usual.camera.projection), target }))
}

/// An observer who sees both a camera and what is round its target, in a picture of this size.
pub fn beside(viewpoint: &Viewpoint, scene: &Scene, [width, height]: [u32; 2]) -> Viewpoint {
    let (camera, fov_y) = (viewpoint.camera, Camera::DEFAULT_FOV);
    let target = camera.eye.lerp(viewpoint.target, SHARE);
    let radius = (SHARE * viewpoint.distance()).max(viewpoint.half_height());
    let slope = f64::from(fov_y / 2.0).tan() * (f64::from(width) / f64::from(height)).min(1.0);
    let eye = target + camera.rotation * DIRECTION.normalize() * radius * slope.hypot(1.0) / slope;
    let lens = Projection::Perspective { fov_y, near: scene.default_near() };
    Viewpoint { camera: Camera::look_at(eye, target, lens), target }
}
