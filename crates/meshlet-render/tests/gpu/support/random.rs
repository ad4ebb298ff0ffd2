//! Seeded points, transforms and cameras.

use meshlet_render::Camera;
use meshlet_render::glam::{DAffine3, DMat3, DQuat, DVec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::views::{PERSPECTIVE, orthographic};

pub struct Random(SmallRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SmallRng::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    /// In a cube about the origin.
    pub fn point(&mut self, reach: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.between(-reach, reach)))
    }

    pub fn direction(&mut self) -> DVec3 {
        self.point(1.0).normalize()
    }

    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_scaled_axis(self.point(3.0))
    }

    /// Stretches along axes that are not the mesh's own, which shears it, and mirrors half of the time.
    pub fn distortion(&mut self) -> DAffine3 {
        let mirror = if self.chance(0.5) { -1.0 } else { 1.0 };
        let scale = DMat3::from_diagonal(self.point(0.8).exp() * mirror);
        DAffine3::from_mat3(DMat3::from_quat(self.rotation()) * scale * DMat3::from_quat(self.rotation()))
    }

    /// Of either projection and any roll, at this distance from the origin, and looking within `stray` of it.
    pub fn camera(&mut self, distance: f64, stray: f64) -> Camera {
        let projection = if self.chance(0.3) { orthographic(0.4 * distance as f32) } else { PERSPECTIVE };
        let eye = self.direction() * distance;
        Camera::look_along(eye, self.point(stray) - eye, self.direction(), projection)
    }
}
