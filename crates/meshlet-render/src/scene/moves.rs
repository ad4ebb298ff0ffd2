//! Sending transforms to the GPU, which keeps the instances and their cells.

use std::sync::Arc;

use glam::{DAffine3, Vec4};
use meshlet_gpu::Buffer;
use meshlet_shaders::layout::{CELL_SIZE, Cell, Instance, Move, SceneTables};

use super::spread::concatenate;
use crate::camera::split;
use crate::upload::Uploads;
use crate::{Error, Result};

#[inline]
pub(super) fn is_placeable(transform: &DAffine3) -> Result<()> {
    Error::check(transform.is_finite(), "a transform must be finite")
}

/// The rows of a matrix, rounded.
pub(super) fn rows(transform: &DAffine3) -> [Vec4; 3] {
    [0, 1, 2].map(|row| transform.matrix3.row(row).extend(transform.translation[row]).as_vec4())
}

/// What lies beyond the reach of floats is hidden.
pub(crate) fn to_move(instance: u32, transform: &DAffine3) -> Move {
    const FARTHEST: f32 = 1e18;
    let rows = rows(transform);
    let fits = rows.iter().all(|row| row.abs().cmplt(Vec4::splat(FARTHEST)).all());
    if fits { Move { rows, translation_low: split(transform.translation).1, instance } } else { hide(instance) }
}

pub(super) fn hide(instance: u32) -> Move {
    Move { instance, ..Move::default() }
}

/// The GPU's arrays, and what the next frame must do to them.
#[derive(Default)]
pub(crate) struct Moves {
    /// Addresses and lengths of lists of moves. No list names an instance twice.
    pub batches: Vec<(u64, u32)>,
    /// Whether every cell has new members.
    pub refits_all: bool,
    capacity: u32,
    buffers: Vec<Arc<Buffer>>,
}

impl Moves {
    /// Makes room for this many instances. Returns whether that has emptied the arrays.
    pub(super) fn reserve(&mut self, count: u32, uploads: &mut Uploads, tables: &mut SceneTables) -> Result<bool> {
        let grows = count > self.capacity;
        if grows {
            let capacity = count.max(2 * self.capacity).next_multiple_of(CELL_SIZE);
            let (instances, cells) =
                (capacity as usize * size_of::<Instance>(), (capacity / CELL_SIZE) as usize * size_of::<Cell>());
            let buffers = [instances, instances, cells].into_iter().map(|bytes| uploads.zeros("the instances", bytes));
            *self = Self { batches: Vec::new(), refits_all: true, capacity, buffers: buffers.collect::<Result<_>>()? };
            [tables.instances, tables.previous_instances, tables.cells] =
                [0, 1, 2].map(|index| self.buffers[index].address().into());
        }
        (tables.instance_count, tables.cell_count) = (count, count.div_ceil(CELL_SIZE));
        Ok(grows)
    }

    /// Queues lists of moves as one batch. Returns its length.
    pub(super) fn send(&mut self, lists: &[&[Move]], uploads: &mut Uploads) -> Result<u32> {
        let count: usize = lists.iter().map(|list| list.len()).sum();
        if count > 0 {
            let (staged, room) = uploads.stage_for_shader("the instances", count * size_of::<Move>())?;
            concatenate(bytemuck::cast_slice_mut(room), lists.iter().copied());
            self.batches.push((uploads.address(staged), count as u32));
        }
        Ok(count as u32)
    }

    pub fn finish(&mut self) {
        self.batches.clear();
        self.refits_all = false;
    }
}
