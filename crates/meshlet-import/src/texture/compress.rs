//! Compresses mip chains to BC7, or keeps them exact where that would show.
//!
//! Every block is encoded with the encoder's fastest profile and decoded again. Only the blocks that came out badly
//! get the slow profile, and the error that remains decides whether the image is compressed at all.

use std::collections::HashSet;

use intel_tex_2::{RgbaSurface, bc7};
use meshlet_format::texture::Encoding;
use rayon::prelude::*;

use super::Level;
use super::usage::{Meaning, Usage};

/// Images up to this many texels are exact: they save little, and one texel may colour a whole object.
const TINY: usize = 64 * 64;
/// Images up to this many texels are exact if their texels are shown as squares.
const PIXEL_ART: usize = 1024 * 1024;
/// The most texels in a palette. In a larger one, the middle of each patch has blocks to itself and comes to no harm.
const PALETTE_TEXELS: usize = 256 * 256;
/// The most colours in a palette.
const PALETTE_COLORS: usize = 256;
/// The largest error, in steps of one channel, that a palette may have.
const PALETTE_ERROR: u8 = 4;
/// The root-mean-square error, in steps, above which a block is encoded again.
const RETRY_ERROR: u64 = 5;
/// The root-mean-square error, in steps, above which an image is exact. This is a PSNR of 30 dB.
const VISIBLE_ERROR: u64 = 8;
/// Blocks for each parallel job.
const JOB: usize = 256;

type Block = [[u8; 4]; 16];

pub fn compress(levels: Vec<Level>, usage: &Usage) -> (Encoding, Vec<Vec<u8>>) {
    match try_bc7(&levels, usage) {
        Some(compressed) => (Encoding::Bc7, compressed),
        None => (Encoding::Rgba8, levels.into_iter().map(|level| level.texels.into_flattened()).collect()),
    }
}

fn try_bc7(levels: &[Level], usage: &Usage) -> Option<Vec<Vec<u8>>> {
    let top = &levels[0];

    if top.texels.len() <= TINY || (top.texels.len() <= PIXEL_ART && usage.pixelated) {
        return None;
    }
    let (first, damage) = encode_level(top, usage);
    let visible = damage.exceeds(VISIBLE_ERROR) || (damage.worst > PALETTE_ERROR && is_palette(top));
    if visible || damage.breaks_mask {
        return None;
    }
    let rest = levels[1..].par_iter().map(|level| {
        let (encoded, damage) = encode_level(level, usage);
        (!damage.breaks_mask).then_some(encoded)
    });
    rayon::iter::once(Some(first)).chain(rest).collect()
}

/// Whether an image has few colours, mostly in flat patches. A greyscale photograph has as few, but is not flat.
fn is_palette(level: &Level) -> bool {
    if level.texels.len() > PALETTE_TEXELS {
        return false;
    }
    let mut colors = HashSet::new();
    let mut runs = 0;
    let few = level.texels.chunk_by(|a, b| a == b).all(|run| {
        runs += 1;
        colors.insert(run[0]);
        colors.len() <= PALETTE_COLORS
    });
    few && (runs <= level.texels.len() / 2 || colors.iter().any(|&[r, g, b, _]| r != g && g != b))
}

/// How decoded texels differ from their source.
#[derive(Clone, Copy, Default)]
struct Damage {
    squares: u64,
    samples: u64,
    worst: u8,
    /// A wholly opaque texel became a hole, or a wholly transparent one is drawn.
    breaks_mask: bool,
}

impl Damage {
    fn of(block: &Block, encoded: &[u8; 16], usage: &Usage) -> Self {
        let mut decoded: Block = [[0; 4]; 16];
        bcdec_rs::bc7(encoded, decoded.as_flattened_mut(), 16);
        let read = [usage.channels.map(|read| if read { 255 } else { 0 }); 16];
        let pairs = block.as_flattened().iter().zip(decoded.as_flattened());
        let errors = pairs.zip(read.as_flattened()).map(|((a, b), read)| a.abs_diff(*b) & read);
        Self {
            squares: errors.clone().map(|error| u32::from(error).pow(2)).sum::<u32>().into(),
            samples: 16 * usage.channels.iter().filter(|&&read| read).count() as u64,
            worst: errors.fold(0, u8::max),
            breaks_mask: match usage.meaning {
                Meaning::Masked { threshold } => (block.iter().zip(&decoded))
                    .any(|(a, b)| matches!(a[3], 0 | 255) && (a[3] >= threshold) != (b[3] >= threshold)),
                _ => false,
            },
        }
    }

    fn exceeds(&self, root_mean_square: u64) -> bool {
        self.squares > self.samples * root_mean_square.pow(2)
    }

    fn join(self, other: Self) -> Self {
        Self {
            squares: self.squares + other.squares,
            samples: self.samples + other.samples,
            worst: self.worst.max(other.worst),
            breaks_mask: self.breaks_mask || other.breaks_mask,
        }
    }
}

fn encode_level(level: &Level, usage: &Usage) -> (Vec<u8>, Damage) {
    let across = level.width.div_ceil(4);
    let mut encoded = vec![[0; 16]; across * level.height.div_ceil(4)];
    let jobs = encoded.par_chunks_mut(JOB).enumerate().map(|(job, encoded)| {
        let indices = job * JOB..job * JOB + encoded.len();
        let blocks: Vec<Block> = indices.map(|index| block_at(level, index % across * 4, index / across * 4)).collect();
        encode_well(&blocks, encoded, usage)
    });
    let damage = jobs.reduce(Damage::default, Damage::join);
    (encoded.into_flattened(), damage)
}

/// Past the image's edge, a block repeats the edge's texels.
fn block_at(level: &Level, left: usize, top: usize) -> Block {
    bytemuck::cast([0, 1, 2, 3].map(|y| {
        let row = &level.texels[(top + y).min(level.height - 1) * level.width..][left..level.width];
        row.first_chunk().copied().unwrap_or_else(|| [0, 1, 2, 3].map(|x| row[x.min(row.len() - 1)]))
    }))
}

fn encode_well(blocks: &[Block], encoded: &mut [[u8; 16]], usage: &Usage) -> Damage {
    let (fast, slow) = if usage.channels[3] {
        (bc7::alpha_ultra_fast_settings(), bc7::alpha_fast_settings())
    } else {
        (bc7::opaque_ultra_fast_settings(), bc7::opaque_very_fast_settings())
    };
    encode(blocks, &fast, encoded);
    let mut damage: Vec<_> = blocks.iter().zip(&*encoded).map(|(block, bits)| Damage::of(block, bits, usage)).collect();

    let bad = |&index: &usize| damage[index].exceeds(RETRY_ERROR) || damage[index].breaks_mask;
    let retried: Vec<usize> = (0..blocks.len()).filter(bad).collect();
    let mut again = vec![[0; 16]; retried.len()];
    encode(&retried.iter().map(|&index| blocks[index]).collect::<Vec<_>>(), &slow, &mut again);
    for (index, bits) in retried.into_iter().zip(again) {
        let (new, old) = (Damage::of(&blocks[index], &bits, usage), damage[index]);
        if (new.breaks_mask, new.squares) < (old.breaks_mask, old.squares) {
            (encoded[index], damage[index]) = (bits, new);
        }
    }
    damage.into_iter().fold(Damage::default(), Damage::join)
}

/// The encoder's SIMD lanes run along a row, so the blocks are set side by side.
fn encode(blocks: &[Block], settings: &bc7::EncodeSettings, encoded: &mut [[u8; 16]]) {
    let mut strip = Vec::with_capacity(blocks.len() * 16);
    for y in 0..4 {
        blocks.iter().for_each(|block| strip.extend_from_slice(&block[y * 4..][..4]));
    }
    let width = blocks.len() as u32 * 4;
    let surface = RgbaSurface { data: strip.as_flattened(), width, height: 4, stride: width * 4 };
    bc7::compress_blocks_into(settings, &surface, encoded.as_flattened_mut());
}
