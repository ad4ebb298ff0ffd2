//! Decodes the Basis Universal KTX2 files of `KHR_texture_basisu`.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use crate::error::{Error, Result, ensure};

// Offsets of words in the header.
const WIDTH: usize = 20;
const HEIGHT: usize = 24;
const LAYER_COUNT: usize = 32;
const FACE_COUNT: usize = 36;
const DESCRIPTOR_OFFSET: usize = 48;
const DESCRIPTOR_LENGTH: usize = 52;
/// The 64-bit length of the largest level before supercompression.
const INFLATED_LENGTH: usize = 96;

pub fn is_ktx2(file: &[u8]) -> bool {
    file.starts_with(b"\xABKTX 20\xBB\r\n\x1A\n")
}

/// The width and height. Also checks the header's other counts, which the transcoder allocates by.
pub fn size(file: &[u8]) -> Result<[u32; 2]> {
    let [width, height] = [word(file, WIDTH)?, word(file, HEIGHT)?];
    ensure!(word(file, LAYER_COUNT)? <= 1 && word(file, FACE_COUNT)? == 1, "it is an array or a cube map");
    let inflated = u64::from(word(file, INFLATED_LENGTH)?) | u64::from(word(file, INFLATED_LENGTH + 4)?) << 32;
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    ensure!(inflated / 16 <= blocks, "it is not Basis Universal data of its stated size");
    Ok([width, height])
}

/// The RGBA bytes of the largest level.
pub fn decode(file: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Transcoder::new(file)
        .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|error| Error::new(format_args!("it cannot be decoded as Basis Universal KTX2 ({error:?})")))?;
    if descriptor(file).is_some_and(has_green_in_alpha) {
        bytes.as_chunks_mut().0.iter_mut().for_each(|texel: &mut [u8; 4]| *texel = [texel[0], texel[3], 0, 255]);
    }
    Ok(bytes)
}

fn descriptor(file: &[u8]) -> Option<&[u8]> {
    file.get(word(file, DESCRIPTOR_OFFSET).ok()? as usize..)?.get(..word(file, DESCRIPTOR_LENGTH).ok()? as usize)
}

/// Whether a data format descriptor is that of a red-green ETC1S image, whose second slice decodes as alpha.
fn has_green_in_alpha(descriptor: &[u8]) -> bool {
    const MODEL_ETC1S: u8 = 163;
    const CHANNEL_GGG: u8 = 4;
    // A length word and a header of 24 bytes come before samples of 16 bytes, whose fourth names the channel.
    descriptor.len() >= 60 && descriptor[12] == MODEL_ETC1S && descriptor[47] & 15 == CHANNEL_GGG
}

fn word(file: &[u8], offset: usize) -> Result<u32> {
    let bytes = file.get(offset..).and_then(<[u8]>::first_chunk);
    bytes.copied().map(u32::from_le_bytes).ok_or_else(|| Error::new("its KTX2 header is truncated"))
}

#[cfg(test)]
mod tests {
    use super::has_green_in_alpha;

    fn descriptor(model: u32, channels: &[u32]) -> Vec<u8> {
        let samples = channels.iter().flat_map(|channel| [channel << 24 | 63 << 16, 0, 0, !0]);
        [0, 0, 2, model, 0x303, 0, 0].into_iter().chain(samples).flat_map(u32::to_le_bytes).collect()
    }

    #[test]
    fn only_a_second_etc1s_slice_of_green_is_moved() {
        assert!(has_green_in_alpha(&descriptor(163, &[3, 4])));
        assert!(!has_green_in_alpha(&descriptor(163, &[0, 15])));
        assert!(!has_green_in_alpha(&descriptor(163, &[3])));
        assert!(!has_green_in_alpha(&descriptor(166, &[4])));
    }
}
