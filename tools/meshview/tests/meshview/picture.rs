//! Looking at pictures.

use std::collections::HashSet;

use image::RgbImage;

/// The left, top, right and bottom edges of some pixels.
pub type Edges = [u32; 4];

pub fn edges(pixels: impl Iterator<Item = (u32, u32)>) -> Option<Edges> {
    let boxes = pixels.map(|(x, y)| [x, y, x + 1, y + 1]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

/// Whether two runs of channels differ by no more than rounding.
pub fn are_alike(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 1)
}

/// Where a colour is.
pub fn find(picture: &RgbImage, color: [u8; 3]) -> Option<Edges> {
    edges(picture.enumerate_pixels().filter(|(_, _, pixel)| are_alike(&pixel.0, &color)).map(|(x, y, _)| (x, y)))
}

pub fn color_count(picture: &RgbImage) -> usize {
    picture.pixels().collect::<HashSet<_>>().len()
}
