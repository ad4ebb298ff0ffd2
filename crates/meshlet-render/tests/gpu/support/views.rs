//! Cameras and settings.

use meshlet_render::glam::DVec3;
use meshlet_render::{Camera, Projection, Settings};

pub const PERSPECTIVE: Projection = Projection::Perspective { fov_y: 1.0, near: 0.05 };

pub fn orthographic(half_height: f32) -> Projection {
    Projection::Orthographic { half_height, near: 0.0, far: 40.0 }
}

/// Looks at the origin from along +Z.
pub fn front(distance: f64) -> Camera {
    Camera::look_at(DVec3::Z * distance, DVec3::ZERO, PERSPECTIVE)
}

/// Looks at the origin from 10 along +Z, with parallel rays.
pub fn flat_front(half_height: f32) -> Camera {
    Camera { projection: orthographic(half_height), ..front(10.0) }
}

/// Source triangles, with neither shadows nor anti-aliasing.
pub fn plain(size: [u32; 2]) -> Settings {
    Settings { size, lod_error: 0.0, shadows: false, antialiasing: false, ..Settings::default() }
}
