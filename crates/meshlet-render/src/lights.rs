//! A frame's punctual lights.

use glam::{DVec3, Vec3};
use meshlet_format::scene::LightKind;
use meshlet_shaders::layout::Light;

use crate::Settings;
use crate::scene::PlacedLight;

/// Towards the default sun.
const DEFAULT_SUN: Vec3 = Vec3::new(-0.45, 0.75, 0.5);
/// Its illuminance, slightly warm.
const SUNLIGHT: Vec3 = Vec3::new(2.3, 2.15, 1.9);
/// A light without a range ends where it gives this illuminance, after exposure: too little to change a pixel.
const FAINTEST: f32 = 1.0 / 2048.0;

/// The scene's lights with the sun that the settings ask for, relative to an eye.
pub(crate) fn frame_lights(placed: &[PlacedLight], settings: &Settings, eye: DVec3) -> Vec<Light> {
    let mut lights: Vec<_> = placed.iter().map(|light| convert(light, eye, settings.exposure.exp2())).collect();
    if let Some(sun) = settings.sun.or(placed.is_empty().then_some(DEFAULT_SUN)) {
        let direction = -sun.normalize();
        match lights.iter_mut().find(|light| light.range == 0.0) {
            Some(first) => first.direction = direction,
            None => lights.push(Light { direction, intensity: SUNLIGHT, ..Light::default() }),
        }
    }
    lights.retain(|light| light.intensity.max_element() > 0.0);
    lights
}

fn convert(PlacedLight { light, position, direction }: &PlacedLight, eye: DVec3, exposure: f32) -> Light {
    let intensity = light.color * light.intensity;
    let reach = light.range.unwrap_or_else(|| (intensity.max_element() * exposure / FAINTEST).sqrt());
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-3);
            (scale, -outer_angle.cos() * scale)
        }
        _ => (0.0, 1.0),
    };
    Light {
        position: (position - eye).as_vec3(),
        range: if light.kind == LightKind::Directional { 0.0 } else { reach.clamp(1e-15, 1e15) },
        direction: direction.as_vec3(),
        intensity,
        cone_scale,
        cone_offset,
    }
}
