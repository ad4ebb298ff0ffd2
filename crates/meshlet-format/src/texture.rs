//! Mipmapped images, as the GPU samples them.

use serde::{Deserialize, Serialize};

/// The most texels along one side of an image.
pub const MAX_IMAGE_SIDE: u32 = 32768;

/// The shape of an image. Each mip level is half the one before, rounded down, to 1x1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageInfo {
    /// The source's name or URI, or empty.
    pub name: String,
    /// Of the largest level.
    pub width: u32,
    /// Of the largest level.
    pub height: u32,
    /// How texels are stored.
    pub encoding: Encoding,
    /// Whether RGB is sRGB-encoded. Alpha is always linear.
    pub srgb: bool,
}

/// How an image's texels are stored, in rows from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// Four bytes a texel.
    Rgba8,
    /// Sixteen bytes for each block of 4x4 texels.
    Bc7,
}

impl ImageInfo {
    /// The number of mip levels.
    pub fn level_count(&self) -> u32 {
        self.width.max(self.height).max(1).ilog2() + 1
    }

    /// The width and height of a level.
    pub fn level_size(&self, level: u32) -> [u32; 2] {
        [self.width, self.height].map(|side| (side >> level).max(1))
    }

    /// The bytes that a level takes.
    pub fn level_bytes(&self, level: u32) -> u64 {
        let [width, height] = self.level_size(level).map(u64::from);
        match self.encoding {
            Encoding::Rgba8 => width * height * 4,
            Encoding::Bc7 => width.div_ceil(4) * height.div_ceil(4) * 16,
        }
    }
}

/// An image with its texels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its shape.
    pub info: ImageInfo,
    /// Every level, largest first.
    pub levels: Vec<Vec<u8>>,
}
