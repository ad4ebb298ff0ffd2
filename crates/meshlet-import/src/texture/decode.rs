//! Decodes PNG, JPEG, WebP and KTX2 files, which are told apart by their first bytes.

use std::io::Cursor;

use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Level, ktx2};
use crate::error::{Result, Within, bail, ensure};

/// The longest side of an image.
const MAX_SIDE: u32 = 32768;
/// An image up to this size is believed, however small its file.
const PLAUSIBLE_TEXELS: u64 = 4096 * 4096;
/// A larger one is not, if it claims twice the density of a blank one-bit PNG.
const MAX_TEXELS_PER_BYTE: u64 = 16384;
/// JPEG spends at least a bit on each 8x8 block. Its decoder would make up whatever the file lacks.
const MAX_JPEG_TEXELS_PER_BYTE: u64 = 512;

/// The width and height, checked against the limits, from the start of a file of this length. Decodes no texels.
pub fn size(file: &[u8], length: u64) -> Result<[u32; 2]> {
    let [width, height] = if ktx2::is_ktx2(file) { ktx2::size(file)? } else { decoder(file)?.dimensions().into() };
    let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(fits, "it is {width}x{height}, but a side may be from 1 to {MAX_SIDE}");
    let density = if is_jpeg(file) { MAX_JPEG_TEXELS_PER_BYTE } else { MAX_TEXELS_PER_BYTE };
    ensure!(
        u64::from(width) * u64::from(height) <= PLAUSIBLE_TEXELS.max(length.saturating_mul(density)),
        "it claims to be {width}x{height} in only {length} bytes"
    );
    Ok([width, height])
}

/// The largest level. As glTF demands, colour profiles and orientation tags are ignored.
pub fn decode(file: &[u8]) -> Result<Level> {
    let [width, height] = size(file, file.len() as u64)?.map(|side| side as usize);
    let bytes = if ktx2::is_ktx2(file) {
        ktx2::decode(file)?
    } else {
        ensure!(!is_truncated_jpeg(file), "it is truncated");
        DynamicImage::from_decoder(decoder(file)?).within(|| "it cannot be decoded")?.into_rgba8().into_raw()
    };
    ensure!(bytes.len() == width * height * 4, "its texels do not match its size");
    let texels = bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
    Ok(Level { width, height, texels })
}

/// The reader's default limits bound a decoder's metadata and rows, but not its output, which [`size`] bounds.
fn decoder(file: &[u8]) -> Result<impl ImageDecoder> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(file) else {
        bail!("it is not a PNG, JPEG, WebP or KTX2 image")
    };
    // The decoder trusts the sizes in an animation's frames, and panics if they disagree.
    let is_animated = WebPDecoder::new(Cursor::new(file)).is_ok_and(|webp| webp.has_animation());
    ensure!(!is_animated, "it is an animated WebP; save one frame as a still image");
    ImageReader::with_format(Cursor::new(file), format).into_decoder().within(|| "it cannot be decoded")
}

fn is_jpeg(file: &[u8]) -> bool {
    matches!(image::guess_format(file), Ok(ImageFormat::Jpeg))
}

/// The image crate paints the lost part of a JPEG grey and reports nothing. A strict decoder refuses harmless quirks
/// too, so it is asked only about files that do not close with the end marker, and only whether the data ran out.
fn is_truncated_jpeg(file: &[u8]) -> bool {
    let unpadded = file.iter().rposition(|byte| !matches!(byte, 0 | b' ')).map_or(file, |last| &file[..=last]);
    if !is_jpeg(file) || unpadded.ends_with(&[0xFF, 0xD9]) {
        return false;
    }
    let side = MAX_SIDE as usize;
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(side).set_max_height(side);
    let result = JpegDecoder::new_with_options(ZCursor::new(file), options).decode();
    matches!(result, Err(DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_)))
}
