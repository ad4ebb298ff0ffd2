//! Lossless compression for arrays of records in which neighbours are alike, at a few cycles a word.
//!
//! Each word is stored as its difference from the same word of the record before, in as many bits as its block needs.

use bitpacking::{BitPacker, BitPacker1x};
use bytemuck::{cast_slice, cast_slice_mut};

/// The records in a block. What is left after the last whole block is stored as it is.
const BLOCK: usize = BitPacker1x::BLOCK_LEN;

/// Appends records of `N` words each.
pub(super) fn pack<const N: usize>(words: &[u32], bytes: &mut Vec<u8>) {
    let (packer, blocks) = (BitPacker1x::new(), words.chunks_exact(BLOCK * N));
    let (mut last, mut deltas, mut packed) = ([0; N], [[0; BLOCK]; N], [0; 4 * BLOCK]);
    for block in blocks.clone() {
        let mut used = [0; N];
        for (place, record) in block.as_chunks::<N>().0.iter().enumerate() {
            for channel in 0..N {
                let signed = record[channel].wrapping_sub(last[channel]) as i32;
                deltas[channel][place] = (signed << 1 ^ signed >> 31) as u32;
                used[channel] |= deltas[channel][place];
            }
            last = *record;
        }
        for (deltas, used) in deltas.iter().zip(used) {
            let bits = (u32::BITS - used.leading_zeros()) as u8;
            let length = packer.compress(deltas, &mut packed, bits);
            bytes.push(bits);
            bytes.extend_from_slice(&packed[..length]);
        }
    }
    bytes.extend_from_slice(cast_slice(blocks.remainder()));
}

/// Fills `words` with what [`pack`] made of as many, and returns the bytes that follow.
pub(super) fn unpack<'a, const N: usize>(mut bytes: &'a [u8], words: &mut [u32]) -> &'a [u8] {
    let (packer, mut blocks) = (BitPacker1x::new(), words.chunks_exact_mut(BLOCK * N));
    let (mut last, mut deltas) = ([0u32; N], [[0; BLOCK]; N]);
    for block in &mut blocks {
        for deltas in &mut deltas {
            bytes = &bytes[1 + packer.decompress(&bytes[1..], deltas, bytes[0])..];
        }
        for (place, record) in block.as_chunks_mut::<N>().0.iter_mut().enumerate() {
            for (last, deltas) in last.iter_mut().zip(&deltas) {
                *last = last.wrapping_add(deltas[place] >> 1 ^ (deltas[place] & 1).wrapping_neg());
            }
            *record = last;
        }
    }
    let tail = cast_slice_mut(blocks.into_remainder());
    let (stored, rest) = bytes.split_at(tail.len());
    tail.copy_from_slice(stored);
    rest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::id_map::mix;

    #[test]
    fn any_words_come_back_and_smooth_ones_shrink() {
        let noise = |index: u32| (mix(mix(1, index), index) >> 32) as u32;
        let smooth = |index: u32| (1.0 + index as f32 / 65536.0).to_bits();
        for (word, most_bits) in [(noise as fn(u32) -> u32, 33), (smooth, 16), (|_| u32::MAX, 4)] {
            for count in [0, 5, 96, 4099] {
                let (words, mut bytes) = (Vec::from_iter((0..count).map(word)), Vec::new());
                pack::<3>(&words, &mut bytes);
                assert!(count < 1000 || 8 * bytes.len() < most_bits * words.len(), "{} bytes", bytes.len());
                bytes.push(7);
                let mut read = vec![0; words.len()];
                assert_eq!((unpack::<3>(&bytes, &mut read), read), (&[7][..], words));
            }
        }
    }
}
