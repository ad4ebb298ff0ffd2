//! An array that the CPU edits and the GPU reads. Only what was edited is sent.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use meshlet_gpu::{Buffer, Memory};
use meshlet_shaders::layout::Address;

use super::spread::{concatenate, spread};
use crate::ranges::Ranges;
use crate::upload::Uploads;
use crate::{Error, Result};

pub(super) struct Table<T> {
    name: &'static str,
    items: Vec<T>,
    ranges: Ranges,
    edited: Vec<Range<u32>>,
    buffer: Option<Arc<Buffer>>,
}

impl<T: Pod + Send + Sync> Table<T> {
    /// Shaders reach into a table with 32-bit offsets.
    const LIMIT: u32 = i32::MAX as u32 / size_of::<T>() as u32;

    pub fn new(name: &'static str) -> Self {
        Self { name, items: Vec::new(), ranges: Ranges::default(), edited: Vec::new(), buffer: None }
    }

    /// Its length, gaps included.
    pub fn len(&self) -> u32 {
        self.items.len() as u32
    }

    /// Reserves a run, for the caller to edit.
    pub fn take(&mut self, count: usize) -> Result<Range<u32>> {
        let (what, total) = (self.name, self.items.len().saturating_add(count));
        let full = || Error::SceneTooLarge { what, count: total, limit: Self::LIMIT as usize };
        let run = u32::try_from(count).ok().and_then(|count| self.ranges.take(count, Self::LIMIT)).ok_or_else(full)?;
        self.lengthen(run.end);
        Ok(run)
    }

    pub fn give_back(&mut self, run: Range<u32>) {
        self.ranges.give_back(run);
    }

    pub fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    /// A table that shares another's indices needs no runs of its own, and grows as it is edited.
    pub fn edit(&mut self, run: Range<u32>) -> &mut [T] {
        self.lengthen(run.end);
        match self.edited.last_mut() {
            Some(last) if (last.start..=last.end).contains(&run.start) => last.end = last.end.max(run.end),
            _ => self.edited.push(run.clone()),
        }
        &mut self.items[run.start as usize..run.end as usize]
    }

    pub fn write(&mut self, first: u32, items: &[T]) {
        self.edit(first..first + items.len() as u32).copy_from_slice(items);
    }

    /// As [`Self::write`] for many runs that do not overlap.
    pub fn write_many<'a>(&mut self, runs: impl Iterator<Item = (u32, &'a [T])>) {
        let mut runs: Vec<_> = runs.filter(|(_, items)| !items.is_empty()).collect();
        runs.sort_unstable_by_key(|(first, _)| *first);
        runs.iter().for_each(|(first, items)| _ = self.edit(*first..first + items.len() as u32));
        spread(&mut self.items, runs.iter().map(|(first, items)| (*first as usize, *items)));
    }

    fn lengthen(&mut self, end: u32) {
        self.items.resize(self.items.len().max(end as usize), T::zeroed());
    }

    /// Queues the edits for the next frame, and returns where the table will be.
    pub fn flush(&mut self, uploads: &mut Uploads) -> Result<Address> {
        let bytes = size_of_val(&self.items[..]) as u64;
        let old = self.buffer.as_ref().map_or(0, |buffer| buffer.size());
        if bytes > old {
            self.buffer =
                Some(Arc::new(Buffer::new(&uploads.device, self.name, bytes.max(old + old / 2), Memory::Device)?));
            self.edited.push(0..self.len());
        }
        let Some(buffer) = &self.buffer else { return Ok(Address::default()) };
        if !self.edited.is_empty() {
            // Each region of a copy costs about as much as sending this many bytes more.
            let near = (256 / size_of::<T>()) as u32;
            self.edited.sort_unstable_by_key(|run| run.start);
            self.edited.dedup_by(|next, run| {
                next.start <= run.end + near && {
                    run.end = run.end.max(next.end);
                    true
                }
            });
            let runs = self.edited.iter().map(|run| &self.items[run.start as usize..run.end as usize]);
            let (staged, room) = uploads.stage(self.name, runs.clone().map(size_of_val).sum())?;
            concatenate(bytemuck::cast_slice_mut(room), runs);
            let in_bytes = |count: u32| u64::from(count) * size_of::<T>() as u64;
            uploads.scatter(
                staged,
                buffer,
                self.edited.drain(..).map(|run| (in_bytes(run.start), in_bytes(run.end - run.start))),
            );
        }
        Ok(buffer.address().into())
    }
}
