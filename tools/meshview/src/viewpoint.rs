//! A camera and the point that it moves round.

use anyhow::{Context, Result, ensure};
use glam::{DQuat, DVec3};
use meshlet_render::{Bounds, Camera, Projection, Scene};

use crate::args::Args;

/// How far along its axis a scene camera's target is.
const SCENE_TARGET_DISTANCE: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub camera: Camera,
    pub target: DVec3,
}

impl Viewpoint {
    /// The viewpoint that the command line asks for.
    pub fn new(args: &Args, scene: &Scene, size: [u32; 2]) -> Result<Self> {
        let cameras = scene.cameras();
        let chosen = match args.camera {
            Some(index) => Some(cameras.get(index).with_context(|| {
                format!("there is no camera {index}: the scene has {}, counted from 0", cameras.len())
            })?),
            None => cameras.first(),
        };
        let fov_y = args.fov.map_or(Camera::DEFAULT_FOV, f32::to_radians);
        let mut viewpoint = if let Some((eye, target)) = args.eye.zip(args.target) {
            ensure!(eye != target, "--eye and --target are the same point");
            let lens = chosen.map(|camera| camera.projection).filter(|it| matches!(it, Projection::Perspective { .. }));
            let lens = lens.unwrap_or(Projection::Perspective { fov_y, near: scene.default_near() });
            let mut camera = Camera::look_at(eye, target, lens);
            camera.rotation *= DQuat::from_rotation_z(f64::from(args.roll).to_radians());
            Self { camera, target }
        } else if let Some(&camera) = chosen {
            Self { camera, target: camera.eye + camera.forward() * SCENE_TARGET_DISTANCE }
        } else {
            Self { camera: scene.framing_camera(size, fov_y), target: scene.bounds().center() }
        };

        let lens = &mut viewpoint.camera.projection;
        let (Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) = lens;
        *near = args.near.unwrap_or(*near);
        if args.fov.is_some() {
            *lens = Projection::Perspective { fov_y, near: if *near > 0.0 { *near } else { scene.default_near() } };
        }
        if let Some(height) = args.orthographic {
            *lens = Projection::Orthographic { half_height: height / 2.0, near: 0.0, far: 0.0 };
            viewpoint.unclip(scene.bounds());
        }
        Ok(viewpoint)
    }

    /// Puts the whole scene between an orthographic camera's planes, which were placed for its first view alone.
    pub fn unclip(&mut self, bounds: Bounds) {
        let forward = self.camera.forward();
        if let Projection::Orthographic { near, far, .. } = &mut self.camera.projection {
            let reach = 1.01 * (bounds.radius() + self.target.distance(bounds.center()));
            self.camera.eye = self.target - forward * reach;
            (*near, *far) = (0.0, (2.0 * reach as f32).max(f32::MIN_POSITIVE));
        }
    }

    /// Half the height that the camera sees at its target.
    pub fn half_height(&self) -> f64 {
        match self.camera.projection {
            Projection::Perspective { fov_y, .. } => self.distance() * f64::from(fov_y / 2.0).tan(),
            Projection::Orthographic { half_height, .. } => half_height.into(),
        }
    }

    /// How far the camera is from its target.
    pub fn distance(&self) -> f64 {
        self.camera.eye.distance(self.target)
    }

    /// Turns the camera about the vertical through its target.
    pub fn orbit(&mut self, degrees: f32) {
        if degrees != 0.0 {
            self.turn(DQuat::from_rotation_y(f64::from(degrees).to_radians()));
        }
    }

    /// Turns the camera about its target.
    pub fn turn(&mut self, rotation: DQuat) {
        self.camera.eye = self.target + rotation * (self.camera.eye - self.target);
        self.camera.rotation = (rotation * self.camera.rotation).normalize();
    }
}
