//! Curves and noise for shaping and colouring.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec3, Vec3Swizzles};

/// The golden ratio's fractional part. Its multiples spread more evenly than any other number's.
pub const GOLDEN: f32 = 0.618_034;

/// A sine with a period of one.
pub fn wave(turns: f32) -> f32 {
    (turns * TAU).sin()
}

/// A row of round ridges: zero in a crease at each whole number, and one half-way between.
pub fn ridges(at: f32) -> f32 {
    (at * PI).sin().abs()
}

/// Rises smoothly from zero at `from` to one at `to`.
pub fn ease(from: f32, to: f32, at: f32) -> f32 {
    let share = f32::inverse_lerp(from, to, at).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A bump that is one at `centre` and nothing beyond `reach` from it.
pub fn bump(centre: f32, reach: f32, at: f32) -> f32 {
    (1.0 - ((at - centre) / reach).powi(2)).max(0.0).sqrt()
}

/// A number from 0 to 1 that looks unrelated to those of nearby indices.
pub fn scatter(index: u32) -> f32 {
    let mixed = (0..2).fold(!index, |bits, _| (bits ^ (bits >> 15)).wrapping_mul(0x9e37_79b1));
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// Layers of smooth noise from about -1 to 1, each with about half the wavelength of the one before. The first's is
/// about six. Each is a gyroid, turned and bent by the one before so that the whole never repeats.
pub fn octaves(mut at: Vec3) -> impl Iterator<Item = f32> {
    std::iter::repeat_with(move || {
        let value = at.map(f32::sin).dot(at.yzx().map(f32::cos)) / 1.5;
        at = Vec3::new(0.8 * at.y + 0.6 * at.z, 0.8 * at.z - 0.6 * at.y, at.x) * 1.93 + 0.6 * value + 1.7;
        value
    })
}

/// The sum of some [`octaves`], each of half the height of the one before.
pub fn noise(at: Vec3, count: i32) -> f32 {
    (0..count).zip(octaves(at)).map(|(index, value)| value * 0.5f32.powi(index)).sum()
}
