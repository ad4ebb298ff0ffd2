//! Finding the point that a scene's own camera should move round.

use glam::DVec3;
use meshlet_render::{Camera, Offscreen, Settings};

/// The side of the picture that is searched. It is odd, so that one pixel is on the camera's axis.
const SIDE: u32 = 65;

/// The point on the camera's axis that is as far away as the surface nearest the picture's centre. If the camera
/// sees nothing, it is as far away as the scene's centre.
pub fn find(offscreen: &mut Offscreen, camera: &Camera, settings: &Settings) -> DVec3 {
    let Settings { path, raster, show, .. } = *settings;
    let settings = Settings { size: [SIDE; 2], path, raster, show, ..Settings::default() };
    // Whatever makes this fail is met again by the next frame, which tells of it.
    let distances = offscreen.distances(camera, &settings).unwrap_or_default();
    let hits = (0..).zip(distances).filter(|(_, distance)| *distance > 0.0);
    let off_centre =
        |pixel: u32| [pixel % SIDE, pixel / SIDE].map(|at| at.abs_diff(SIDE / 2).pow(2)).iter().sum::<u32>();
    let bounds = offscreen.renderer.scene().bounds();
    let distance = match hits.min_by_key(|(pixel, _)| off_centre(*pixel)) {
        Some((_, distance)) => distance.into(),
        None => camera.eye.distance(bounds.center()).max(bounds.radius()),
    };
    camera.eye + camera.forward() * distance
}
