//! Reading an image's mip levels in the form that the device can hold.

use std::io::{Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use meshlet_format::Reader;
use meshlet_format::texture::{Encoding, ImageInfo};
use meshlet_gpu::{Buffer, Device, vk};
use rayon::prelude::*;

use crate::Result;
use crate::upload::StagedImage;

/// An image on its way to the GPU.
pub(super) struct LoadedImage {
    pub staged: StagedImage,
    pub bytes: u64,
}

/// How an image is held on a device, and its levels that neither the device nor `largest_side` forbid.
fn resident_form(device: &Device, info: &ImageInfo, largest_side: u32) -> (ImageInfo, Range<u32>) {
    let capabilities = device.capabilities();
    let largest = largest_side.min(capabilities.limits.max_image_dimension2_d);
    let first = (0..info.level_count()).find(|level| info.level_size(*level).iter().all(|side| *side <= largest));
    let encoding = if capabilities.block_compression { info.encoding } else { Encoding::Rgba8 };
    (ImageInfo { name: String::new(), encoding, ..*info }, first.unwrap_or_default()..info.level_count())
}

/// The GPU memory that [`load_image`] would take.
pub(super) fn image_bytes(device: &Device, info: &ImageInfo, largest_side: u32) -> u64 {
    let (form, levels) = resident_form(device, info, largest_side);
    levels.map(|level| form.level_bytes(level)).sum()
}

pub(super) fn load_image(
    device: &Arc<Device>,
    reader: &mut Reader<impl Read + Seek>,
    index: u32,
    largest_side: u32,
) -> Result<LoadedImage> {
    let info = reader.contents().images[index as usize].clone();
    let (form, levels) = resident_form(device, &info, largest_side);
    let stage = |level| -> Result<_> {
        let stored = reader.read_image_level(index, level)?;
        let texels = if form.encoding == info.encoding { stored } else { expand_bc7(&stored, info.level_size(level)) };
        Ok(Buffer::with_bytes(device, "a texture", &texels)?)
    };
    let format = match (form.encoding, info.srgb) {
        (Encoding::Bc7, true) => vk::Format::BC7_SRGB_BLOCK,
        (Encoding::Bc7, false) => vk::Format::BC7_UNORM_BLOCK,
        (Encoding::Rgba8, true) => vk::Format::R8G8B8A8_SRGB,
        (Encoding::Rgba8, false) => vk::Format::R8G8B8A8_UNORM,
    };
    let staged =
        StagedImage::new(device, info.level_size(levels.start), format, levels.map(stage).collect::<Result<_>>()?)?;
    Ok(LoadedImage { staged, bytes: image_bytes(device, &info, largest_side) })
}

fn expand_bc7(blocks: &[u8], size: [u32; 2]) -> Vec<u8> {
    let [width, height] = size.map(|side| side as usize);
    let mut texels = vec![0; width * height * 4];
    texels.par_chunks_mut(width * 16).zip(blocks.par_chunks(width.div_ceil(4) * 16)).for_each(|(rows, blocks)| {
        for (column, block) in blocks.chunks(16).enumerate() {
            let mut decoded = [0; 64];
            bcdec_rs::bc7(block, &mut decoded, 16);
            for (row, decoded) in rows.chunks_mut(width * 4).zip(decoded.chunks(16)) {
                let length = (row.len() - column * 16).min(16);
                row[column * 16..][..length].copy_from_slice(&decoded[..length]);
            }
        }
    });
    texels
}
