//! The scene's lights and the sun, as shaders read them.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_4;

use glam::{DVec3, Vec3};
use meshlet_format::scene::LightKind;
use meshlet_shaders::layout::Light;

use crate::Settings;
use crate::camera::split;

/// Towards the default sun.
const DEFAULT_SUN: Vec3 = Vec3::new(-0.55, 0.7, 0.45);
/// Its illuminance, slightly warm.
const SUNLIGHT: Vec3 = Vec3::new(2.6, 2.4, 2.05);
/// A light without a range ends where it gives this illuminance, after exposure: too little to change a pixel.
const FAINTEST: f32 = 1.0 / 2048.0;

/// A light that gives any light.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    pub light: Light,
    pub kind: LightKind,
    pub position: DVec3,
}

/// The settings that the sources depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sky {
    sun: Option<Vec3>,
    default_sun: bool,
    /// At least the exposure, in coarse steps so that changing that seldom changes any light.
    exposure: f32,
}

impl Sky {
    pub fn new(settings: &Settings) -> Self {
        Self {
            sun: settings.sun,
            default_sun: settings.default_sun,
            exposure: ((settings.exposure / 4.0).ceil() * 4.0).exp2(),
        }
    }
}

/// A sun turns the first directional light or adds one.
pub(super) fn sources(placed: &[crate::Light], Sky { sun, default_sun, exposure }: Sky) -> Vec<Source> {
    let mut sources: Vec<_> = placed.iter().map(|light| convert(light, exposure)).collect();
    if let Some(sun) = sun.or((default_sun && placed.is_empty()).then_some(DEFAULT_SUN)) {
        let (direction, kind) = (-sun.normalize(), LightKind::Directional);
        match sources.iter_mut().find(|source| source.kind == kind) {
            Some(first) => first.light.direction = direction,
            None => sources.push(Source {
                light: Light { direction, intensity: SUNLIGHT, ..Light::default() },
                kind,
                position: DVec3::ZERO,
            }),
        }
    }
    sources.retain(|source| source.light.intensity.max_element() > 0.0);
    sources
}

/// Which of the frame before's lights a light continues.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub index: usize,
    /// Whether it casts the same shadows, as one that only dims does.
    pub is_same: bool,
}

/// While their number stays, lights keep their places. Otherwise each is known by its shadows.
pub(super) fn origins(new: &[Source], old: &[Source]) -> Vec<Option<Origin>> {
    let key = |source: &Source| -> [u8; size_of::<Light>()] {
        bytemuck::cast(Light { intensity: Vec3::ZERO, ..source.light })
    };
    if new.len() == old.len() {
        let origin = |index| Some(Origin { index, is_same: key(&new[index]) == key(&old[index]) });
        return (0..new.len()).map(origin).collect();
    }
    let mut places: HashMap<_, _> = old.iter().map(key).zip(0..).collect();
    new.iter().map(|source| places.remove(&key(source)).map(|index| Origin { index, is_same: true })).collect()
}

fn convert(placed: &crate::Light, exposure: f32) -> Source {
    let (kind, intensity) = (placed.kind, placed.color * placed.intensity);
    let range =
        placed.range.unwrap_or_else(|| (intensity.max_element() * exposure / FAINTEST).sqrt()).clamp(1e-15, 1e15);
    let (position, position_low) = split(placed.position);
    let direction = placed.direction.as_vec3();
    let mut light = Light {
        position,
        position_low,
        direction,
        intensity,
        range,
        sphere_radius: range,
        cone_offset: 1.0,
        ..Light::default()
    };
    match kind {
        LightKind::Directional => light.range = 0.0,
        LightKind::Point => {}
        LightKind::Spot { inner_angle, outer_angle } => {
            let (sin, cos) = outer_angle.sin_cos();
            light.cone_scale = 1.0 / (inner_angle.cos() - cos).max(1e-3);
            light.cone_offset = -cos * light.cone_scale;
            // A narrow cone's sphere passes through its tip and its rim; a wide one's is centred on the rim.
            let (offset, radius) = if outer_angle < FRAC_PI_4 { (0.5 / cos, 0.5 / cos) } else { (cos, sin) };
            (light.sphere_offset, light.sphere_radius) = (offset * range, radius * range);
        }
    }
    Source { light, kind, position: placed.position }
}
