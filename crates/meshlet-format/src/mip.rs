//! The stored form of one mip level.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::container::Extent;
use crate::error::require;

/// Higher levels gain a few percent on block-compressed texels, at several times the cost.
const ZSTD_LEVEL: i32 = 1;
/// Compression must save this fraction of a level to be worth undoing at every load.
const LEAST_SAVING: usize = 16;
/// Bounds the memory that a frame can make the decoder take, to 8 MiB.
const MAX_WINDOW_LOG: u32 = 23;

/// Where a level is, and in what form.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StoredLevel {
    pub extent: Extent,
    pub compression: Compression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compression {
    None,
    Zstd,
}

/// The bytes to store for a level.
pub fn compress(texels: &[u8]) -> io::Result<(Compression, Cow<'_, [u8]>)> {
    let packed = zstd::bulk::compress(texels, ZSTD_LEVEL)?;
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
