//! Random choices that favour the awkward ones.

use meshlet_render::LightKind;
use meshlet_render::glam::{DAffine3, DVec3, Vec3, Vec4};

use crate::support::random::Random;
use crate::support::world::{scaled, sized};

impl Random {
    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From 0 to 1, and often exactly one of them.
    pub fn factor(&mut self) -> f32 {
        self.between(-0.2, 1.2).clamp(0.0, 1.0) as f32
    }

    pub fn color(&mut self) -> Vec4 {
        Vec4::from_array([(); 4].map(|()| self.factor()))
    }

    pub fn unit(&mut self) -> Vec3 {
        self.direction().as_vec3()
    }

    /// Within `reach` of the origin: mostly sheared, often mirrored, and now and then flat, tiny, huge or a point.
    pub fn placement(&mut self, reach: f64) -> DAffine3 {
        let shape = match self.below(24) {
            0 => self.distortion() * scaled(1.0, 0.0, 1.0),
            1 => sized(self.one_of(&[0.0, 1e-30, 1e-4])),
            2 => sized(self.one_of(&[30.0, -1e3])),
            3 => self.distortion() * scaled(50.0, 0.01, 0.01),
            4..8 => DAffine3::IDENTITY,
            _ => self.distortion(),
        };
        DAffine3::from_translation(if self.chance(0.1) { DVec3::ZERO } else { self.point(reach) }) * shape
    }

    pub fn light_kind(&mut self) -> LightKind {
        let outer_angle = self.factor() * std::f32::consts::FRAC_PI_2;
        let spot = LightKind::Spot { inner_angle: outer_angle * self.factor(), outer_angle };
        self.one_of(&[LightKind::Directional, LightKind::Point, spot, spot])
    }
}
