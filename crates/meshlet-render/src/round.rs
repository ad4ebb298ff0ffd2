//! The queues that take a set of views from cells to pixels.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use meshlet_gpu::{Buffer, Commands, Device, Memory};
use meshlet_shaders::layout::{self, *};

use crate::scene::{Features, Load};
use crate::{Capacities, Path, Result};

/// A pixel's id has this many slots.
pub(crate) const MAX_SLOTS: u32 = 1 << (32 - TRIANGLE_BITS);
/// A scene with no more cells than this is not worth a pass of its own for them.
const FEW_CELLS: u32 = 256;
/// The most cells that all shadow views of one frame can see together.
const MAX_SHADOW_CELLS: u32 = 1 << 23;
/// The most roots that stand in, in all shadow views of one frame.
const MAX_SHADOW_ROOTS: u64 = 1 << 21;

/// The room that a round has.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// As far as the scene needs it, and the device and the pixels' ids allow it.
    given: Capacities,
    cells: u32,
    roots: u32,
}

impl Room {
    /// The most workgroups that one of its passes can have to draw. Roots are tiny as a rule.
    pub fn most_jobs(&self) -> u32 {
        (self.given.clusters + self.roots / TINY_PER_GROUP).max(self.given.tiles)
    }

    /// Whether the picture was as asked. Triangles and tiles that do not fit are only drawn more slowly.
    pub fn holds(&self, tally: &Tally) -> bool {
        let (demand, given) = (tally.demand(), self.given);
        let cells = tally.queues[EARLY as usize][QUEUE_CELLS as usize].count;
        cells <= self.cells && demand.nodes <= given.nodes && demand.clusters <= given.clusters
    }
}

/// The lengths and counters of one round, as they lie on the GPU.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tally {
    pub queues: [[Queue; QUEUE_COUNT as usize]; 2],
    pub counters: [u32; COUNTER_COUNT as usize],
}

impl Tally {
    /// Empty queues, with commands that do nothing.
    fn empty() -> Self {
        let queue = |index: usize| {
            let hardware = |first: u32| (first..first + SOFTWARE_BINS).contains(&(index as u32));
            let command = match () {
                () if hardware(QUEUE_PIECES) => [0, 1, 0, 0],
                () if hardware(QUEUE_SPILLS) => [3 * CLUSTER_SIZE, 0, 0, 0],
                () => [0, 1, 1, 0],
            };
            Queue { command, ..Queue::default() }
        };
        Self { queues: [std::array::from_fn(queue); 2], counters: [0; COUNTER_COUNT as usize] }
    }

    /// Where a queue's indirect command is.
    pub fn command_offset(phase: u32, queue: u32) -> usize {
        (phase * QUEUE_COUNT + queue) as usize * size_of::<Queue>()
    }

    /// The room that the frame asked for in these queues, which hold no fragments.
    pub fn demand(&self) -> Capacities {
        let lengths = |first: u32, count: u32| {
            self.queues
                .iter()
                .flat_map(move |phase| &phase[first as usize..][..count as usize])
                .map(|queue| queue.count)
        };
        let longest = |first, count| lengths(first, count).max().unwrap_or(0);
        Capacities {
            nodes: longest(QUEUE_NODES, TREE_LAYERS),
            clusters: lengths(QUEUE_CANDIDATES, 1).fold(0, u32::saturating_add),
            triangles: longest(QUEUE_PIECES, SOFTWARE_BINS),
            tiles: longest(QUEUE_PIECES + SOFTWARE_BINS, BIN_COUNT - SOFTWARE_BINS).max(longest(QUEUE_THIN, BIN_COUNT)),
            fragments: 0,
        }
    }
}

/// What a round's queues are made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RoundShape {
    pub capacities: Capacities,
    pub load: Load,
    pub features: Features,
    pub path: Path,
    pub software: bool,
    pub hardware: bool,
    /// `None` for the camera's round.
    pub shadow_views: Option<u32>,
}

pub(crate) struct Queues {
    pub shape: RoundShape,
    pub room: Room,
    pub round: layout::Round,
    pub tally: Buffer,
    overflows: Buffer,
    /// Whether a frame has cleared `overflows`.
    is_used: bool,
    _buffers: Vec<Buffer>,
}

impl Queues {
    pub fn new(device: &Arc<Device>, shape: RoundShape) -> Result<Self> {
        let (mut load, features, is_camera) = (shape.load, shape.features, shape.shadow_views.is_none());
        let mut cells = load.instances.div_ceil(CELL_SIZE);
        if let Some(views) = shape.shadow_views {
            cells = cells.saturating_mul(views).min(MAX_SHADOW_CELLS);
            load.clusters = load.clusters.saturating_mul(views.into());
            load.root_clusters = load.root_clusters.saturating_mul(views.into()).min(MAX_SHADOW_ROOTS);
            load.tree_layers *= views.min(1);
            // Only the camera defers instances and marks those that do not fit.
            load.instances = 0;
        }
        let max_slots =
            if shape.path == Path::Mesh { MAX_SLOTS.min(device.capabilities().max_mesh_groups) } else { MAX_SLOTS };
        let max_slots = max_slots / MESH_GRID_WIDTH * MESH_GRID_WIDTH;
        let root_capacity = load.root_clusters.min(u64::from(max_slots / 2)) as u32;
        let clusters =
            shape.capacities.clusters.min(max_slots - root_capacity).min(load.clusters.try_into().unwrap_or(u32::MAX));
        let room = Capacities { clusters, ..shape.capacities };
        let slots = clusters + root_capacity;

        let new_buffer = |count: u32, bytes: usize| {
            Buffer::new(device, "the work queues", u64::from(count) * bytes as u64, Memory::Device)
        };
        let mut buffers = Vec::new();
        let mut array = |count: u32, bytes: usize| -> Result<Address> {
            buffers.push(new_buffer(count, bytes)?);
            Ok(buffers[buffers.len() - 1].address().into())
        };
        let mut bins = [Bin::default(); BIN_COUNT as usize];
        for (index, bin) in (0..).zip(&mut bins) {
            let (used, pieces, piece_bytes) = match index {
                ..SOFTWARE_BINS => (shape.hardware && features.has_class(index), room.triangles, 4),
                _ => (shape.software && features.has_coverage(index - SOFTWARE_BINS), 2 * room.tiles, 8),
            };
            let used = used && slots > 0;
            if used {
                bin.clusters = array(slots, 4)?;
            }
            if used && (index >= SOFTWARE_BINS || shape.path == Path::Indirect) {
                (bin.pieces, bin.spills) = (array(pieces, piece_bytes)?, array(slots, 4)?);
            }
        }
        let (tally, overflows) = (new_buffer(1, size_of::<Tally>())?, new_buffer(load.instances, 4)?);
        let round = layout::Round {
            queues: tally.address().into(),
            counters: (tally.address() + std::mem::offset_of!(Tally, counters) as u64).into(),
            cells: array(cells * if is_camera { 2 } else { 1 }, 8)?,
            instances: array(load.instances, 4)?,
            nodes: array(2 * load.tree_layers * room.nodes, size_of::<NodeRun>())?,
            candidates: array(slots, size_of::<Candidate>())?,
            chosen: [array(root_capacity, 4)?, array(if is_camera { slots } else { 0 }, 4)?],
            overflows: overflows.address().into(),
            bins,
            cell_capacity: cells,
            node_capacity: room.nodes,
            candidate_capacity: clusters,
            root_capacity,
            triangle_capacity: room.triangles,
            tile_capacity: room.tiles,
            takes_all_cells: (is_camera && cells <= FEW_CELLS).into(),
            slices: 1,
        };
        let room = Room { given: room, cells, roots: root_capacity };
        Ok(Self { shape, room, round, tally, overflows, is_used: false, _buffers: buffers })
    }

    pub fn record_first_use(&mut self, commands: &mut Commands) {
        if !std::mem::replace(&mut self.is_used, true) {
            commands.fill(&self.overflows, 0);
        }
    }

    pub fn record_reset(&self, commands: &mut Commands) {
        commands.update(&self.tally, 0, bytemuck::bytes_of(&Tally::empty()));
    }
}
