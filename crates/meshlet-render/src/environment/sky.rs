//! The built-in sky: a clear day over pale ground, with the sun left to a light.

use glam::{FloatExt, Vec3};

/// No channel of the sky is brighter.
pub(super) const PEAK: f32 = 0.9;
/// Its peak in a scene that has lights, which leaves the look to them.
pub(super) const DIMMED_PEAK: f32 = 0.099;

pub(super) fn radiance(direction: Vec3) -> Vec3 {
    const ZENITH: Vec3 = Vec3::new(0.17, 0.28, 0.52);
    const HORIZON: Vec3 = Vec3::new(0.62, 0.67, 0.74);
    const GROUND: Vec3 = Vec3::new(0.17, 0.165, 0.16);
    let (far, haze) = if direction.y >= 0.0 { (ZENITH, 3.0) } else { (GROUND, 9.0) };
    // Soft clouds give a polished surface something to mirror.
    let waves = (5.0 * direction.x + 3.0 * direction.z).sin() * (4.0 * direction.z - 6.0 * direction.y + 1.0).sin();
    let cloud = waves.remap(0.1, 1.0, 0.0, 1.0).clamp(0.0, 1.0).powi(2) * (4.0 * direction.y).clamp(0.0, 0.7);
    HORIZON.lerp(far, 1.0 - (-haze * direction.y.abs()).exp()).lerp(Vec3::splat(PEAK), cloud)
}
