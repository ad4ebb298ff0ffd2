//! Decodes PNG, JPEG, WebP and KTX2 files, which are told apart by their first bytes.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::Level;
use crate::error::{Error, Result, Within, bail, ensure};

/// The longest side of an image.
const MAX_SIDE: u32 = 32768;
/// An image up to this size is believed, however small its file.
const PLAUSIBLE_TEXELS: u64 = 4096 * 4096;
/// A larger one is not, if it claims twice the density of a blank one-bit PNG.
const MAX_TEXELS_PER_BYTE: u64 = 16384;

const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";

/// The width and height, checked against the limits. Decodes no texels.
pub fn size(file: &[u8]) -> Result<[u32; 2]> {
    let (width, height) = if file.starts_with(KTX2_MAGIC) {
        word(file, 20).zip(word(file, 24)).ok_or_else(|| Error::new("the KTX2 header is truncated"))?
    } else {
        decoder(file)?.dimensions()
    };
    let sides = 1..=MAX_SIDE;
    ensure!(
        sides.contains(&width) && sides.contains(&height),
        "it is {width}x{height}, but a side may be 1 to {MAX_SIDE}"
    );
    ensure!(
        u64::from(width) * u64::from(height) <= PLAUSIBLE_TEXELS.max(file.len() as u64 * MAX_TEXELS_PER_BYTE),
        "it claims to be {width}x{height} in only {} bytes",
        file.len()
    );
    Ok([width, height])
}

/// The largest level. As glTF demands, colour profiles and orientation tags are ignored.
pub fn decode(file: &[u8]) -> Result<Level> {
    let [width, height] = size(file)?.map(|side| side as usize);
    let bytes = if file.starts_with(KTX2_MAGIC) {
        decode_ktx2(file)?
    } else {
        DynamicImage::from_decoder(decoder(file)?).within(|| "it cannot be decoded")?.into_rgba8().into_raw()
    };
    ensure!(bytes.len() == width * height * 4, "its texels do not match its size");
    let texels = bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
    Ok(Level { width, height, texels })
}

fn decoder(file: &[u8]) -> Result<impl ImageDecoder> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(file) else {
        bail!("it is not a PNG, JPEG, WebP or KTX2 image")
    };
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    // This bounds what a decoder allocates for metadata and rows. The texels are bounded by `size`.
    reader.limits(Limits::default());
    reader.into_decoder().within(|| "it cannot be decoded")
}

fn decode_ktx2(file: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Transcoder::new(file)
        .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|error| Error::new(format_args!("it cannot be decoded as Basis Universal KTX2 ({error:?})")))?;
    if has_green_in_alpha(file) {
        bytes.as_chunks_mut().0.iter_mut().for_each(|texel: &mut [u8; 4]| *texel = [texel[0], texel[3], 0, 255]);
    }
    Ok(bytes)
}

/// Whether the data format descriptor is that of a red-green ETC1S image, whose second slice decodes as alpha.
fn has_green_in_alpha(file: &[u8]) -> bool {
    const MODEL_ETC1S: u8 = 163;
    const CHANNEL_GGG: u8 = 4;
    let descriptor =
        word(file, 48).zip(word(file, 52)).and_then(|(start, len)| file.get(start as usize..)?.get(..len as usize));
    // A length word and a header of 24 bytes come before samples of 16 bytes.
    descriptor.is_some_and(|bytes| bytes.len() >= 60 && bytes[12] == MODEL_ETC1S && bytes[47] & 15 == CHANNEL_GGG)
}

fn word(file: &[u8], offset: usize) -> Option<u32> {
    file.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}
