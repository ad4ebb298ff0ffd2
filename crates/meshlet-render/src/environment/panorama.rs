//! Equirectangular images on the CPU.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rayon::prelude::*;

/// Rows from the top, with -Z at the centre.
#[derive(Clone)]
pub(super) struct Panorama {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    /// Evaluates a function of direction at each texel of an image half as tall as it is wide.
    pub fn from_fn(width: usize, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let mut panorama = Self { width, height: width / 2, texels: Vec::new() };
        panorama.texels =
            (0..width * panorama.height).into_par_iter().map(|index| radiance(panorama.direction(index))).collect();
        panorama
    }

    pub fn direction(&self, index: usize) -> Vec3 {
        let turn = (((index % self.width) as f32 + 0.5) / self.width as f32 - 0.5) * TAU;
        let (ring, y) = (((index / self.width) as f32 + 0.5) / self.height as f32 * PI).sin_cos();
        Vec3::new(ring * turn.sin(), y, -ring * turn.cos())
    }

    /// A bilinear sample.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let x = (1.5 + direction.x.atan2(-direction.z) / TAU) * self.width as f32 - 0.5;
        let y = (direction.y.clamp(-1.0, 1.0).acos() / PI * self.height as f32 - 0.5).max(0.0);
        let row = |row| self.texel(x as usize, row).lerp(self.texel(x as usize + 1, row), x.fract());
        row(y as usize).lerp(row(y as usize + 1), y.fract())
    }

    pub fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mean = |index: usize| {
            let (x, y) = (index % width * 2, index / width * 2);
            (self.texel(x, y) + self.texel(x + 1, y) + self.texel(x, y + 1) + self.texel(x + 1, y + 1)) / 4.0
        };
        Self { width, height, texels: (0..width * height).into_par_iter().map(mean).collect() }
    }

    fn texel(&self, x: usize, y: usize) -> Vec3 {
        self.texels[y.min(self.height - 1) * self.width + x % self.width]
    }
}
