//! Room for pages on the GPU: runs of buffers that come and go with the need.

use std::ops::Range;
use std::sync::Arc;

use meshlet_gpu::{Buffer, Device, Memory};

use crate::Result;
use crate::ranges::Ranges;

/// Runs are measured in this many bytes, of which a page has a whole number.
const UNIT: u64 = 16;

/// A run of one chunk.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub chunk: usize,
    units: Range<u32>,
}

impl Place {
    pub fn offset(&self) -> u64 {
        u64::from(self.units.start) * UNIT
    }
}

/// One without units keeps the index of a chunk that has gone.
#[derive(Default)]
struct Chunk {
    units: u32,
    runs: Ranges,
    places: usize,
    buffer: Option<Arc<Buffer>>,
}

#[derive(Default)]
pub(super) struct Pool {
    chunks: Vec<Chunk>,
}

impl Pool {
    /// The bytes of all its chunks.
    pub fn capacity(&self) -> u64 {
        self.chunks.iter().map(|chunk| u64::from(chunk.units) * UNIT).sum()
    }

    pub fn last_chunk(&self) -> Option<usize> {
        self.chunks.iter().rposition(|chunk| chunk.units > 0)
    }

    /// A place in the first chunk that has room.
    pub fn take(&mut self, bytes: u64) -> Option<Place> {
        self.chunks.iter_mut().enumerate().find_map(|(index, chunk)| {
            let units = chunk.runs.take(bytes.div_ceil(UNIT) as u32, chunk.units)?;
            chunk.places += 1;
            Some(Place { chunk: index, units })
        })
    }

    /// A place at the start of a new chunk of `size` bytes, or of just enough if that is more.
    pub fn take_new(&mut self, bytes: u64, size: u64) -> Place {
        let index = self.chunks.iter().position(|chunk| chunk.units == 0).unwrap_or(self.chunks.len());
        self.chunks.resize_with(self.chunks.len().max(index + 1), Chunk::default);
        let (chunk, length) = (&mut self.chunks[index], bytes.div_ceil(UNIT) as u32);
        (chunk.units, chunk.places) = (length.max((size / UNIT) as u32), 1);
        Place { chunk: index, units: chunk.runs.take(length, chunk.units).expect("room in an empty chunk") }
    }

    pub fn give_back(&mut self, place: Place) {
        let chunk = &mut self.chunks[place.chunk];
        chunk.runs.give_back(place.units);
        chunk.places -= 1;
    }

    /// Frees the chunks that hold nothing. The page table of the next frame must not point into them.
    /// Returns whether there were any.
    pub fn trim(&mut self) -> bool {
        let unused = self.chunks.iter_mut().filter(|chunk| chunk.places == 0 && chunk.units > 0);
        unused.map(std::mem::take).count() > 0
    }

    /// A place's buffer, which is made when it is first asked for.
    pub fn buffer(&mut self, place: &Place, device: &Arc<Device>) -> Result<Arc<Buffer>> {
        let Chunk { units, buffer, .. } = &mut self.chunks[place.chunk];
        let make = || Buffer::new(device, "the geometry", u64::from(*units) * UNIT, Memory::Device).map(Arc::new);
        let made = buffer.clone().map_or_else(make, Ok)?;
        Ok(buffer.insert(made).clone())
    }
}
