//! The sRGB transfer function, as tables.

use std::sync::LazyLock;

/// Entries in the encoding table. Near black, where the curve is steepest, each spans a fifth of a step.
const STEPS: usize = 1 << 14;

pub struct Srgb {
    linear: [f32; 256],
    encoded: [u8; STEPS],
}

pub static SRGB: LazyLock<Srgb> = LazyLock::new(|| Srgb {
    linear: std::array::from_fn(|byte| {
        let value = byte as f64 / 255.0;
        (if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }) as f32
    }),
    encoded: std::array::from_fn(|step| {
        let value = step as f64 / (STEPS - 1) as f64;
        let encoded = if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
        (encoded * 255.0).round() as u8
    }),
});

impl Srgb {
    #[inline]
    pub fn decode(&self, byte: u8) -> f32 {
        self.linear[usize::from(byte)]
    }

    #[inline]
    pub fn encode(&self, linear: f32) -> u8 {
        self.encoded[((linear * (STEPS - 1) as f32 + 0.5) as u32 as usize).min(STEPS - 1)]
    }
}
