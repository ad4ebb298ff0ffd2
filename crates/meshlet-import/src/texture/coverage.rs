//! Keeps the share of texels that pass an alpha test the same in every mip level, so that leaves do not thin out.

use rayon::prelude::*;

use super::Level;

/// How far adjusted alphas stay from the threshold, so that compression does not move them across it.
const MARGIN: usize = 6;

pub fn preserve(levels: &mut [Level], threshold: u8) {
    let (top, rest) = levels.split_first_mut().expect("a chain has a level");
    let passing = top.texels.par_iter().with_min_len(1 << 16).filter(|texel| texel[3] >= threshold).count();
    if passing == 0 || passing == top.texels.len() {
        // An average lies between its extremes, so every level already agrees.
        return;
    }
    let share = passing as f64 / top.texels.len() as f64;
    rest.par_iter_mut().for_each(|level| {
        // One texel always passes: in the far distance, solid is a better guess than absent.
        let wanted = ((share * level.texels.len() as f64).round() as usize).max(1);
        adjust(level, threshold.into(), wanted);
    });
}

/// Remaps alpha so that exactly the `wanted` most opaque texels reach the threshold.
fn adjust(level: &mut Level, threshold: usize, wanted: usize) {
    let mut counts = [0; 256];
    level.texels.iter().for_each(|texel| counts[usize::from(texel[3])] += 1);
    // Texels above the pivot pass, and so do `extra` of those that equal it.
    let (mut pivot, mut extra) = (255, wanted);
    while counts[pivot] < extra {
        extra -= counts[pivot];
        pivot -= 1;
    }
    let (failing, passing) = ((threshold - 1).saturating_sub(MARGIN), (threshold + MARGIN).min(255));
    let remapped: [u8; 256] = std::array::from_fn(|alpha| match alpha.checked_sub(pivot) {
        None => (alpha * failing / pivot) as u8,
        Some(_) if alpha == 255 => 255,
        Some(above) => (passing + above * (255 - passing) / (255 - pivot)) as u8,
    });

    // A regular pattern averages to one value everywhere. Such ties are spread evenly, along a path that winds
    // back and forth so that they form no stripes.
    let mut owed = counts[pivot] / 2;
    for (y, row) in level.texels.chunks_mut(level.width).enumerate() {
        for step in 0..row.len() {
            let alpha = &mut row[if y % 2 == 0 { step } else { level.width - 1 - step }][3];
            let tied = usize::from(*alpha) == pivot;
            *alpha = remapped[usize::from(*alpha)];
            if tied {
                owed += extra;
                match owed.checked_sub(counts[pivot]) {
                    Some(rest) => owed = rest,
                    None => *alpha = failing as u8,
                }
            }
        }
    }
}
