//! The schedule of temporal anti-aliasing: where each frame samples its pixels, and how much that sample counts.

use glam::Vec2;

/// A still picture is the mean of this many samples, and then stops changing.
const SAMPLES: u32 = 8;
/// A moving picture's history counts as this many samples.
const MOVING_HISTORY: u32 = 7;
/// When motion stops, the history counts as only this many, so that its blur soon fades.
const RESTING_HISTORY: u32 = 2;

/// How a frame joins the history.
#[derive(Clone, Copy, Default)]
pub(crate) struct Blend {
    /// In pixels.
    pub jitter: Vec2,
    pub weight: f32,
    pub moved: bool,
}

/// What the history holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct History {
    frames: u32,
    /// What it counts as, in samples.
    weight: u32,
    /// The samples taken since anything changed.
    still: u32,
}

impl History {
    /// Adds a frame, which shows something else than the last if `moved`.
    pub fn advance(&mut self, moved: bool) -> Blend {
        // A lattice with one sample in each row and each column, taken in strides that spread any few of them.
        let column = self.frames.wrapping_mul(5) % SAMPLES;
        let jitter = (Vec2::new(column as f32, (column * 3 % SAMPLES) as f32) + 0.5) / SAMPLES as f32 - 0.5;
        self.frames = self.frames.wrapping_add(1);
        if moved && self.weight > 0 {
            (self.weight, self.still) = (RESTING_HISTORY, 0);
            return Blend { jitter, weight: 1.0 / (MOVING_HISTORY + 1) as f32, moved };
        }
        if self.is_complete() {
            return Blend { jitter, weight: 0.0, moved: false };
        }
        self.weight += 1;
        self.still += 1;
        Blend { jitter, weight: 1.0 / self.weight as f32, moved: false }
    }

    /// Whether it holds nothing but samples of one still picture.
    pub fn is_still(&self) -> bool {
        self.weight == self.still
    }

    /// Whether more frames of the same picture would change nothing.
    pub fn is_complete(&self) -> bool {
        self.still >= SAMPLES
    }
}
