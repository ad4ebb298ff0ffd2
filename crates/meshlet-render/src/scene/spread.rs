//! Copying many pieces into one array, on every core if they are large together.

use rayon::prelude::*;

/// The bytes that are worth a task of their own.
const TASK_BYTES: usize = 256 << 10;

/// Copies each piece to its index. The pieces are in order and do not overlap.
pub(super) fn spread<'a, T: Copy + Send + Sync + 'a>(
    mut target: &mut [T],
    pieces: impl Iterator<Item = (usize, &'a [T])> + Clone,
) {
    let bytes: usize = pieces.clone().map(|(_, piece)| size_of_val(piece)).sum();
    if bytes < 4 * TASK_BYTES {
        return pieces.for_each(|(index, piece)| target[index..][..piece.len()].copy_from_slice(piece));
    }
    let (mut jobs, mut passed, length) = (Vec::new(), 0, TASK_BYTES / size_of::<T>());
    for (index, piece) in pieces {
        let (place, rest) = target[index - passed..].split_at_mut(piece.len());
        jobs.extend(place.chunks_mut(length).zip(piece.chunks(length)));
        (target, passed) = (rest, index + piece.len());
    }
    let per_task = (jobs.len() * TASK_BYTES).div_ceil(bytes);
    jobs.into_par_iter().with_min_len(per_task).for_each(|(place, piece)| place.copy_from_slice(piece));
}

/// Copies the pieces one after another.
pub(super) fn concatenate<'a, T: Copy + Send + Sync + 'a>(
    target: &mut [T],
    pieces: impl Iterator<Item = &'a [T]> + Clone,
) {
    spread(target, pieces.scan(0, |next, piece| Some((std::mem::replace(next, *next + piece.len()), piece))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_land_at_their_indices_however_large_they_are() {
        for length in [3, TASK_BYTES + 1] {
            let source = Vec::from_iter(1..=length as u32);
            let mut target = vec![0; 2 * length + 3];
            spread(&mut target, [(1, &source[..]), (length + 1, &[]), (length + 2, &source)].into_iter());
            assert_eq!(target, [&[0], &source[..], &[0], &source, &[0]].concat());
        }
    }
}
