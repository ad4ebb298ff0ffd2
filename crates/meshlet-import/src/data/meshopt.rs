//! Decodes buffer views for `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The meshopt crate's safe vertex decoder needs the stride at compile time, so this module makes the foreign calls.
#![allow(unsafe_code)]

use meshopt::ffi;

use super::Budget;
use crate::error::{Result, ensure};
use crate::schema::{Meshopt, MeshoptFilter as Filter, MeshoptMode as Mode};

/// The densest encoding, of attributes that never change, spends two bits on a block of 256 bytes.
const MAX_RATIO: u64 = 1024;

/// The length of a compressed view, or less if its data could not expand to that.
pub fn decoded_length(view: &Meshopt) -> u64 {
    (u64::from(view.count.0) * u64::from(view.byte_stride.0)).min(view.byte_length.0.saturating_mul(MAX_RATIO))
}

/// The bytes of a compressed view.
pub fn decode_meshopt(view: &Meshopt, encoded: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let (count, stride, mode, filter) = (view.count.index(), view.byte_stride.index(), view.mode, view.filter);
    // The library asserts each of these conditions, which would abort the process.
    let valid = match (mode, filter) {
        (Mode::Attributes, Filter::None | Filter::Exponential) => stride % 4 == 0 && (4..=256).contains(&stride),
        (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
        (Mode::Attributes, Filter::Quaternion) => stride == 8,
        (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && count % 3 == 0,
        (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
        (Mode::Triangles | Mode::Indices, _) => false,
    };
    ensure!(valid, "meshopt's mode {mode:?} and filter {filter:?} do not allow {count} elements of {stride} bytes");
    let size = count as u64 * stride as u64;
    ensure!(size <= encoded.len() as u64 * MAX_RATIO, "its count, {count}, is more than its meshopt data can hold");

    let decode = match mode {
        Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
        Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
        Mode::Indices => ffi::meshopt_decodeIndexSequence,
    };
    let unfilter: Option<unsafe extern "C" fn(_, _, _)> = match filter {
        Filter::None => None,
        Filter::Octahedral => Some(ffi::meshopt_decodeFilterOct),
        Filter::Quaternion => Some(ffi::meshopt_decodeFilterQuat),
        Filter::Exponential => Some(ffi::meshopt_decodeFilterExp),
        Filter::Color => Some(ffi::meshopt_decodeFilterColor),
    };
    // Spare bytes let the output start on a word, as the library writes it through wider types.
    let mut bytes = budget.zeroed::<u8>(usize::try_from(size + 3).unwrap_or(usize::MAX))?;
    let skip = bytes.as_ptr().addr().wrapping_neg() % 4;
    let target = bytes[skip..].as_mut_ptr().cast();
    // SAFETY: `target` is aligned and has `count * stride` bytes, the count and stride suit the mode, and the decoders
    // check their input against the length given.
    let status = unsafe { decode(target, count, stride, encoded.as_ptr(), encoded.len()) };
    ensure!(status == 0, "its meshopt data is damaged");
    if let Some(unfilter) = unfilter {
        // SAFETY: `target` is as above, the stride suits the filter, and the filters take any bit pattern.
        unsafe { unfilter(target, count, stride) };
    }
    bytes.drain(..skip);
    bytes.truncate(size as usize);
    Ok(bytes)
}
