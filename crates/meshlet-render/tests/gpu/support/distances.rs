//! Comparing the distances of a frame with another's, or with the ray caster's.

use meshlet_render::glam::DVec2;
use meshlet_render::{Camera, Settings};

use super::caster::{Caster, Ray, pixel_centers, pixel_index};
use super::rig::label;

/// How far snapping and quantization may move an edge, in pixels, on a device with four bits below the pixel.
const EDGE_SLACK: f64 = 0.09;
/// How far they may move a surface, as a share of its distance, or of one unit if it is nearer.
const DEPTH_SLACK: f32 = 5e-4;

/// For each pixel, the distance along the camera's axis, or zero.
pub struct Distances {
    settings: Settings,
    pub values: Vec<f32>,
}

fn cast(caster: &Caster, ray: &Ray) -> f32 {
    caster.hit(ray).map_or(0.0, |hit| hit.t as f32)
}

fn is_close(a: f32, b: f32) -> bool {
    (a - b).abs() <= DEPTH_SLACK * b.max(1.0)
}

impl Distances {
    pub fn new(settings: &Settings, values: Vec<f32>) -> Self {
        assert_eq!(values.len() as u32, settings.size[0] * settings.size[1]);
        Self { settings: *settings, values }
    }

    pub fn cast(caster: &Caster, camera: &Camera, settings: &Settings) -> Self {
        let size = settings.size;
        Self::new(
            settings,
            pixel_centers(size).map(|center| cast(caster, &Ray::through(camera, size, center))).collect(),
        )
    }

    pub fn at(&self, point: DVec2) -> f32 {
        self.values[pixel_index(self.settings.size, point)]
    }

    /// How many pixels show a surface.
    pub fn covered(&self) -> usize {
        self.values.iter().filter(|distance| **distance > 0.0).count()
    }

    /// At most `allowed` pixels fail a test of their centre, their distance and the other frame's.
    #[track_caller]
    pub fn assert_against(&self, other: &Self, allowed: usize, agrees: impl Fn(DVec2, f32, f32) -> bool) {
        let pixels = pixel_centers(self.settings.size).zip(self.values.iter().zip(&other.values));
        let wrong: Vec<_> = pixels.filter(|(center, (got, expected))| !agrees(*center, **got, **expected)).collect();
        let (label, count) = (label(&self.settings), wrong.len());
        assert!(
            count <= allowed,
            "{label}: {count} pixels differ; (at, (got, expected)): {:?}",
            &wrong[..count.min(6)]
        );
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Self) {
        self.assert_against(other, 0, |_, got, expected| got == expected);
    }

    /// Equal but for rounding, in all but `allowed` pixels.
    #[track_caller]
    pub fn assert_close(&self, other: &Self, allowed: usize) {
        self.assert_against(other, allowed, |_, got, expected| is_close(got, expected));
    }

    /// Each pixel shows what the ray through its centre finds, or else what rays a hair away from that one do.
    #[track_caller]
    pub fn assert_matches_rays(&self, centers: &Self, caster: &Caster, camera: &Camera) {
        self.assert_against(centers, 0, |center, got, expected| {
            is_close(got, expected)
                || [3, 33].iter().any(|steps| self.is_found_nearby(caster, camera, center, *steps, got))
        });
    }

    fn is_found_nearby(&self, caster: &Caster, camera: &Camera, center: DVec2, steps: u32, distance: f32) -> bool {
        let offsets = pixel_centers([steps; 2]).map(|step| ((step - 0.5) / f64::from(steps / 2) - 1.0) * EDGE_SLACK);
        let rays = offsets.map(|offset| Ray::through(camera, self.settings.size, center + offset));
        // A surface that has moved a hair meets the near plane somewhere else.
        let rays = rays.flat_map(|ray| [-1e-3, 1e-3].map(|by| Ray { near: ray.near + by * (1.0 + ray.near), ..ray }));
        let found: Vec<_> = rays.map(|ray| cast(caster, &ray)).collect();
        let is_between = found.iter().any(|other| *other > 0.0 && *other < distance)
            && found.iter().any(|other| *other == 0.0 || *other > distance);
        // A triangle seen edge-on is so thin that these rays find only some of its distances.
        let is_edge_on = found.contains(&0.0) && found.iter().any(|other| (other - distance).abs() < 0.02 * distance);
        is_between || is_edge_on || found.iter().any(|other| is_close(distance, *other))
    }
}
