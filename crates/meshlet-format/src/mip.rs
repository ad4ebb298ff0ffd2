//! The stored form of one mip level.

use std::io::{self, Read, Write};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::container::Extent;
use crate::error::require;
use crate::texture::{Image, ImageInfo};
use crate::{Error, Spool, Spooled};

/// Higher levels gain a few percent on block-compressed texels, at several times the cost.
const ZSTD_LEVEL: i32 = 1;
/// Compression must save this fraction of a level to be worth undoing at every load.
const LEAST_SAVING: usize = 16;
/// Bounds the memory that a frame can make the decoder take, to 8 MiB.
const MAX_WINDOW_LOG: u32 = 23;
/// The most that Zstandard expands: a block of 128 KiB from four bytes.
const MAX_RATIO: u64 = 1 << 15;

/// Where a level is, and in what form.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StoredLevel {
    pub extent: Extent,
    pub compression: Compression,
}

impl StoredLevel {
    /// Whether its stored bytes could give this many bytes of texels.
    pub fn can_hold(&self, length: u64) -> bool {
        match self.compression {
            Compression::None => length == self.extent.length,
            Compression::Zstd => length.div_ceil(MAX_RATIO) <= self.extent.length,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compression {
    None,
    Zstd,
}

/// An image with its levels in their stored form, ready for [`write_encoded`](crate::write_encoded).
#[derive(Clone, Debug, PartialEq)]
pub struct EncodedImage {
    pub(crate) info: ImageInfo,
    pub(crate) levels: Vec<(Compression, Spooled)>,
}

impl EncodedImage {
    /// Compresses the levels, which must be those that the image's shape calls for.
    pub fn new(Image { info, levels }: Image) -> Result<Self, Error> {
        let expected = (0..info.level_count()).map(|level| info.level_bytes(level));
        let fits = levels.iter().map(|level| level.len() as u64).eq(expected);
        require!(fits, "image {:?} has the wrong levels", info.name);
        Ok(Self { info, levels: levels.into_par_iter().map(compress).collect::<Result<_, _>>()? })
    }

    /// Hands its levels to a spool.
    pub fn spool(mut self, spool: &Spool) -> io::Result<Self> {
        self.levels.iter_mut().try_for_each(|(_, bytes)| spool.take_over(bytes)).map(|()| self)
    }

    /// Its shape.
    pub fn info(&self) -> &ImageInfo {
        &self.info
    }
}

/// The bytes to store for a level.
fn compress(texels: Vec<u8>) -> io::Result<(Compression, Spooled)> {
    let packed = zstd::bulk::compress(&texels, ZSTD_LEVEL)?;
    Ok(if packed.len() < texels.len() - texels.len() / LEAST_SAVING {
        (Compression::Zstd, packed.into())
    } else {
        (Compression::None, texels.into())
    })
}

/// Writes the texels of a level, which must come to `length` bytes.
pub fn expand(compression: Compression, stored: &[u8], length: u64, texels: &mut impl Write) -> Result<(), Error> {
    let mut source: Box<dyn Read> = match compression {
        Compression::None => Box::new(stored),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(stored)?;
            decoder.window_log_max(MAX_WINDOW_LOG)?;
            Box::new(decoder)
        }
    };
    let invalid = |error: io::Error| Error::Invalid(error.to_string());
    let written = io::copy(&mut source.by_ref().take(length), texels).map_err(invalid)?;
    require!(written == length && source.read(&mut [0]).map_err(invalid)? == 0, "it does not have {length} bytes");
    Ok(())
}
