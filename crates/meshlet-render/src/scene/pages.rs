//! Reading pages: those that stay resident for as long as their asset is loaded, and batches of streamed ones.

use std::io::{Read, Seek};

use meshlet_format::{Contents, Reader, StoredPage};
use meshlet_shaders::layout::Page;
use rayon::prelude::*;

use super::pool::{Place, Pool};
use crate::Result;
use crate::upload::Uploads;

/// An asset's pages go in runs of about this size, far below any device's limit on one allocation.
const RUN_BYTES: u64 = 256 << 20;

pub(super) fn page_bytes(contents: &Contents, page: usize) -> u64 {
    4 * u64::from(contents.pages[page].words)
}

/// How many of these sizes, from the first, it takes to reach `enough`, and their sum.
pub(super) fn batch(sizes: impl Iterator<Item = u64>, enough: u64) -> (usize, u64) {
    let sums = sizes.scan(0, |sum, size| (*sum < enough).then(|| std::mem::replace(sum, *sum + size) + size));
    sums.fold((0, 0), |(count, _), sum| (count + 1, sum))
}

/// Checks and decodes pages one after another into `room`, on the current rayon pool. Each comes with its file's
/// tables and its index there.
pub(super) fn decode<'a>(
    pages: impl Iterator<Item = Result<(&'a Contents, usize, StoredPage)>>,
    room: &mut [u8],
) -> Result<()> {
    /// Waking a thread takes about as long as decoding a page.
    const PAGES_A_TASK: usize = 4;
    let (mut rest, mut jobs): (&mut [u32], _) = (bytemuck::cast_slice_mut(room), Vec::new());
    for page in pages {
        let (contents, index, stored) = page?;
        let (words, after) = rest.split_at_mut(contents.pages[index].words as usize);
        jobs.push((contents, stored, words));
        rest = after;
    }
    let jobs = jobs.into_par_iter().with_min_len(PAGES_A_TASK);
    Ok(jobs.try_for_each(|(contents, stored, words)| contents.decode_page(&stored, words))?)
}

/// Loads a file's first `count` pages, and returns a record for each of all its pages. Whatever it takes of the pool
/// is added to `places`, even if it fails.
pub(super) fn load_resident(
    reader: &mut Reader<impl Read + Seek>,
    count: usize,
    pool: &mut Pool,
    places: &mut Vec<Place>,
    uploads: &mut Uploads,
) -> Result<Vec<Page>> {
    let (contents, mut table) = (reader.contents().clone(), Vec::new());
    while table.len() < count {
        let first = table.len();
        let (length, bytes) = batch((first..count).map(|page| page_bytes(&contents, page)), RUN_BYTES);
        // Small assets share chunks, which grow with their number.
        let place = pool.take(bytes).unwrap_or_else(|| pool.take_new(bytes, (pool.capacity() / 8).min(16 << 20)));
        places.push(place.clone());
        let chunk = pool.buffer(&place, &uploads.device)?;
        let (staged, room) = uploads.stage("the geometry", bytes as usize)?;
        decode((first..first + length).map(|page| Ok((&*contents, page, reader.read_page(page as u32)?))), room)?;
        uploads.scatter(staged, &chunk, [(place.offset(), bytes)]);

        let mut address = chunk.address() + place.offset();
        for page in first..first + length {
            table.push(Page { address: address.into() });
            address += page_bytes(&contents, page);
        }
    }
    table.resize(contents.pages.len(), Page::default());
    Ok(table)
}
