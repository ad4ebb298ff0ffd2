//! Makes mip chains with a box filter, in the space where each kind of texel averages correctly.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::srgb::SRGB;
use super::usage::{Meaning, Usage};
use super::{Level, coverage};

/// Texels for each parallel job, roughly.
const JOB: usize = 1 << 14;

/// Every level from `top` down to one texel.
pub fn chain(mut top: Level, usage: &Usage) -> Vec<Level> {
    clear_unread(&mut top, usage.channels);
    let mut levels = vec![top];
    while let Some(last) = levels.last().filter(|level| level.texels.len() > 1) {
        levels.push(halve(last, usage.meaning));
    }
    if matches!(usage.meaning, Meaning::Blended | Meaning::Masked { .. }) {
        for coarse in (1..levels.len()).rev() {
            let (finer, coarser) = levels.split_at_mut(coarse);
            fill_transparent(&mut finer[coarse - 1], &coarser[0]);
        }
    }
    if let Meaning::Masked { threshold } = usage.meaning {
        coverage::preserve(&mut levels, threshold);
    }
    levels
}

/// Makes the channels that nothing reads constant, so that compression spends nothing on them.
fn clear_unread(level: &mut Level, channels: [bool; 4]) {
    let unread = u32::from_ne_bytes(channels.map(|read| if read { 0 } else { 255 }));
    level.texels.par_chunks_mut(JOB).for_each(|texels| {
        texels.iter_mut().for_each(|texel| *texel = (u32::from_ne_bytes(*texel) | unread).to_ne_bytes());
    });
}

fn halve(level: &Level, meaning: Meaning) -> Level {
    let srgb = &*SRGB;
    let plain = |texel: [u8; 4]| Vec4::from_array(texel.map(f32::from));
    let round = |sum: Vec4| (sum + 0.5).to_array().map(|channel| channel as u8);
    let linear = |[r, g, b, _]: [u8; 4]| Vec3::new(srgb.decode(r), srgb.decode(g), srgb.decode(b));
    let encode = |rgb: Vec3, a: f32| [srgb.encode(rgb.x), srgb.encode(rgb.y), srgb.encode(rgb.z), (a + 0.5) as u8];
    match meaning {
        Meaning::Data => filter(level, plain, round),
        Meaning::Normals => filter(level, plain, |sum| {
            let direction = (sum.truncate() - 127.5).normalize_or(Vec3::Z);
            round((direction * 127.5 + 127.5).extend(sum.w))
        }),
        Meaning::Color => {
            filter(level, |texel| linear(texel).extend(texel[3].into()), |sum| encode(sum.truncate(), sum.w))
        }
        // Colours count by their alpha. An alpha of zero is left only where no colour is known.
        Meaning::Blended | Meaning::Masked { .. } => filter(
            level,
            |texel| linear(texel).extend(1.0) * f32::from(texel[3]),
            |sum| if sum.w > 0.0 { encode(sum.truncate() / sum.w, sum.w.max(1.0)) } else { [0; 4] },
        ),
    }
}

/// The texels that one texel of the next level covers along a side, and the share of each.
fn footprint(index: usize, side: usize) -> impl Iterator<Item = (usize, f32)> {
    let half = side / 2;
    let (shares, count) = match side {
        1 => ([1.0; 3], 1),
        _ if side.is_multiple_of(2) => ([0.5; 3], 2),
        _ => ([half - index, half, index + 1].map(|share| share as f32 / side as f32), 3),
    };
    (2 * index..).zip(shares).take(count)
}

/// The next level, averaged between `load` and `store`.
fn filter(level: &Level, load: impl Fn([u8; 4]) -> Vec4 + Sync, store: impl Fn(Vec4) -> [u8; 4] + Sync) -> Level {
    let (width, height) = ((level.width / 2).max(1), (level.height / 2).max(1));
    let mut texels = vec![[0; 4]; width * height];
    let rows = texels.par_chunks_mut(width).enumerate().with_min_len(JOB.div_ceil(width));
    rows.for_each_init(Vec::new, |columns, (y, row)| {
        columns.clear();
        columns.resize(level.width, Vec4::ZERO);
        for (source_y, share) in footprint(y, level.height) {
            for (sum, &texel) in columns.iter_mut().zip(&level.texels[source_y * level.width..]) {
                *sum += load(texel) * share;
            }
        }
        for (x, texel) in row.iter_mut().enumerate() {
            *texel = store(footprint(x, level.width).map(|(source_x, share)| columns[source_x] * share).sum());
        }
    });
    Level { width, height, texels }
}

/// Gives each wholly transparent texel the colour of its surroundings, as the GPU's filter mixes it in regardless.
fn fill_transparent(level: &mut Level, coarser: &Level) {
    // The coarser texels that cover a texel's neighbours on both sides.
    let around = |index: usize, side: usize| [index.saturating_sub(1) / 2, index.div_ceil(2)].map(|i| i.min(side - 1));
    let rows = level.texels.par_chunks_mut(level.width).enumerate().with_min_len(JOB.div_ceil(level.width));
    rows.for_each(|(y, row)| {
        let [top, bottom] = around(y, coarser.height).map(|y| &coarser.texels[y * coarser.width..]);
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel[3] == 0) {
            let [left, right] = around(x, coarser.width);
            // Texels that were themselves filled count only when there are no others.
            let weighted = |[r, g, b, a]: [u8; 4]| Vec4::new(r.into(), g.into(), b.into(), 1.0) * (f32::from(a) + 1e-3);
            let sum: Vec4 = [top[left], top[right], bottom[left], bottom[right]].map(weighted).iter().sum();
            let color = sum / sum.w + 0.5;
            *texel = [color.x as u8, color.y as u8, color.z as u8, 0];
        }
    });
}
