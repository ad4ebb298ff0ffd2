//! Comparing a picture with the colours that it should have.

use meshlet_render::glam::{DVec2, Vec3};
use meshlet_render::{Settings, Show};

use super::caster::{pixel_centers, pixel_index};
use super::looks::FILM_ALPHA;
use super::rig::label;

pub struct Picture {
    settings: Settings,
    /// From 0 to 255, in rows from the top.
    pub pixels: Vec<Vec3>,
}

pub fn decode_srgb(level: f32) -> f32 {
    let encoded = level / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn encode_srgb(linear: f32) -> f32 {
    255.0 * if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.min(1.0).powf(1.0 / 2.4) - 0.055 }
}

/// The Khronos PBR Neutral curve, from the equations of its specification.
fn tone_map(radiance: Vec3) -> Vec3 {
    let darkest = radiance.min_element().min(0.08);
    let lowered = radiance - darkest * (1.0 - darkest / 0.16);
    let peak = lowered.max_element();
    if peak <= 0.76 {
        return lowered;
    }
    let new_peak = 1.0 - 0.0576 / (peak - 0.52);
    let kept = 1.0 / (1.0 + 0.15 * (peak - new_peak));
    new_peak * (lowered / peak * kept + (1.0 - kept))
}

/// The pixel that shows a radiance, a base colour or a normal.
pub fn displayed(show: Show, value: Vec3) -> Vec3 {
    match show {
        Show::Shaded => tone_map(value).map(encode_srgb),
        Show::Normal => (value.normalize() + 1.0) * 127.5,
        _ => value.map(encode_srgb),
    }
}

impl Picture {
    pub fn new(settings: &Settings, rgba: Vec<u8>) -> Self {
        assert_eq!(rgba.len() as u32, 4 * settings.size[0] * settings.size[1]);
        let pixel = |&[r, g, b, alpha]: &[u8; 4]| {
            assert_eq!(alpha, 255);
            Vec3::from([r, g, b].map(f32::from))
        };
        Self { settings: *settings, pixels: rgba.as_chunks().0.iter().map(pixel).collect() }
    }

    pub fn at(&self, point: DVec2) -> Vec3 {
        self.pixels[pixel_index(self.settings.size, point)]
    }

    /// Each pixel is within some levels of showing the value that a function of its centre gives, if it gives one.
    #[track_caller]
    pub fn assert_shows(&self, levels: f32, value: impl Fn(DVec2) -> Option<Vec3>) {
        self.assert_pixels(levels, |center| Some(displayed(self.settings.show, value(center)?)));
    }

    #[track_caller]
    pub fn assert_close(&self, other: &Self, levels: f32) {
        self.assert_pixels(levels, |center| Some(other.at(center)));
    }

    #[track_caller]
    pub fn assert_pixels(&self, levels: f32, pixel: impl Fn(DVec2) -> Option<Vec3>) {
        let compare = |center| Some((center, self.at(center), pixel(center)?.round()));
        let mut pixels: Vec<_> = pixel_centers(self.settings.size).filter_map(compare).collect();
        let compared = pixels.len();
        assert!(compared > 0, "no pixel was compared");
        pixels.retain(|(_, got, expected)| !got.abs_diff_eq(*expected, levels));
        let examples = pixels.iter().step_by(pixels.len() / 8 + 1);
        let examples: String = examples.map(|(at, got, expected)| format!("\n{at} is {got}, not {expected}")).collect();
        assert!(pixels.is_empty(), "{}: {} of {compared} pixels differ{examples}", label(&self.settings), pixels.len());
    }

    /// How many layers of film each pixel of a picture of base colours shows.
    pub fn film_layers(&self) -> Vec<u32> {
        self.pixels.iter().map(|pixel| (1.0 - decode_srgb(pixel.x)).log(1.0 - FILM_ALPHA).round() as u32).collect()
    }
}
