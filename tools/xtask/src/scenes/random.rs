//! Seeded numbers and noise. They are made here so that a seed gives the same scene whatever the crates' versions.

use std::f32::consts::TAU;

use glam::{FloatExt, IVec3, Quat, Vec3};

/// A stream of random numbers.
pub struct Random(u64);

impl Random {
    /// The stream for a seed.
    pub fn new(seed: u64) -> Self {
        Self(scramble(seed))
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(1);
        low.lerp(high, fraction(scramble(self.0)))
    }

    /// A point of the cube that reaches this far from the origin.
    pub fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }

    /// A colour that is nowhere darker than `least`.
    pub fn tint(&mut self, least: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(least, 1.0)))
    }

    /// A rotation, with none likelier than another.
    pub fn rotation(&mut self) -> Quat {
        let share = self.between(0.0, 1.0);
        let [(x, y), (z, w)] = [(); 2].map(|()| self.between(0.0, TAU).sin_cos());
        let (first, second) = (share.sqrt(), (1.0 - share).sqrt());
        Quat::from_xyzw(first * x, first * y, second * z, second * w)
    }
}

/// Smooth noise, mostly within -1 to 1. Its largest features are a unit across, and each further octave adds some
/// of half the size and half the height.
pub fn fractal(seed: u64, point: Vec3, octaves: u32) -> f32 {
    let octave = |index: u32| {
        let frequency = (1 << index) as f32;
        noise(scramble(scramble(seed).wrapping_add(index.into())), point * frequency) / frequency
    };
    (0..octaves).map(octave).sum()
}

/// Random values at whole coordinates, blended smoothly in between.
fn noise(seed: u64, point: Vec3) -> f32 {
    let (cell, offset) = (point.floor().as_ivec3(), point - point.floor());
    let blend = offset * offset * (3.0 - 2.0 * offset);
    let corner = |x, y, z| {
        let at = (cell + IVec3::new(x, y, z)).as_i64vec3();
        fraction(scramble(seed ^ (at.x + (at.y << 21) + (at.z << 42)) as u64))
    };
    let edge = |y, z| corner(0, y, z).lerp(corner(1, y, z), blend.x);
    let face = |z| edge(0, z).lerp(edge(1, z), blend.y);
    face(0).lerp(face(1), blend.z) * 2.0 - 1.0
}

/// Each product carries every bit upwards, and each shift brings the well-mixed upper half back down.
fn scramble(value: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (0..3).fold(!value, |bits, _| (bits ^ (bits >> 32)).wrapping_mul(GOLDEN_RATIO))
}

fn fraction(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 24) as f32
}
