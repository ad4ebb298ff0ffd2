//! The queues that carry work from pass to pass.

use glam::UVec4;

use super::{Address, TREE_LAYERS};

gpu_constants! {
    /// The phase that trusts the previous frame's depth pyramid.
    EARLY = 0;
    /// The phase that checks the early one's rejects against a fresh pyramid.
    LATE = 1;

    /// A raster class's coverage: opaque.
    OPAQUE = 0;
    /// A raster class's coverage: cut out by alpha.
    MASKED = 1;
    /// A raster class's coverage: blended or transmissive.
    BLENDED = 2;
    /// Bins below this are the hardware's, one for each raster class. The compute rasterizer has one for each coverage.
    SOFTWARE_BINS = 6;
    /// The number of bins.
    BIN_COUNT = SOFTWARE_BINS + 3;

    /// The queue of visible cells, or in the late phase of hidden ones. Its grid runs the instance pass.
    QUEUE_CELLS = 0;
    /// The queue of hidden instances.
    QUEUE_INSTANCES = 1;
    /// The queue of the clusters of selected groups. Its grid runs the cluster pass.
    QUEUE_CANDIDATES = 2;
    /// The queue of slots that are known to be in the cut: hidden clusters, and roots that stand in.
    QUEUE_CHOSEN = 3;
    /// Counts the slots taken by roots that stand in. Both phases use the early one.
    QUEUE_ROOTS = 4;
    /// The first of the queues of node runs, one for each layer of the tree.
    QUEUE_NODES = 5;
    /// The first of the queues of each bin's clusters.
    QUEUE_BINS = QUEUE_NODES + TREE_LAYERS;
    /// The first of the queues of each bin's tiny clusters.
    QUEUE_TINY = QUEUE_BINS + BIN_COUNT;
    /// The first of the queues of each bin's pieces: triangles for `indirect`, tiles for the compute rasterizer.
    QUEUE_PIECES = QUEUE_TINY + BIN_COUNT;
    /// The first of the queues of each bin's tiles of thin triangles. They share the grid of its pieces.
    QUEUE_THIN = QUEUE_PIECES + BIN_COUNT;
    /// The first of the queues of each bin's clusters whose pieces did not fit.
    QUEUE_SPILLS = QUEUE_THIN + BIN_COUNT;
    /// The queues of one phase.
    QUEUE_COUNT = QUEUE_SPILLS + BIN_COUNT;

    /// The lanes of a culling workgroup.
    CULL_GROUP = 64;
    /// The lanes of a workgroup that draws tiles.
    TILE_GROUP = 64;
    /// The lanes of a task workgroup.
    TASK_GROUP = 32;
    /// The most workgroups that one queue adds to a compute grid, which may serve two. They loop until all is done.
    MAX_GRID = 32767;
    /// The width of a grid of task or mesh workgroups.
    MESH_GRID_WIDTH = 1024;
    /// The bits of a pixel's id that name the triangle. Those above name the slot.
    TRIANGLE_BITS = 7;
    /// The most triangles or vertices in a cluster.
    CLUSTER_SIZE = 1 << TRIANGLE_BITS;
    /// Starting a workgroup costs more than drawing a few triangles, so this many tiny clusters share one.
    TINY_PER_GROUP = 4;
    /// The most triangles or vertices in a tiny cluster.
    TINY_SIZE = CLUSTER_SIZE / TINY_PER_GROUP;
    /// [`Candidate::view`]: the cluster is in a queue of spills.
    SPILLED = 1 << 31;
    /// A length stops growing here, far beyond any room, so that it never wraps round.
    COUNTLESS = 1 << 30;
    /// The most bands of rows that a picture is shaded in.
    MAX_BANDS = 64;
    /// The bits that number one pixel's blended fragments.
    LAYER_BITS = 14;
    /// The most blended fragments in one pixel.
    MAX_LAYERS = 1 << LAYER_BITS;

    /// The fate of something that is drawn.
    VISIBLE = 0;
    /// The fate of something outside the frustum.
    OUTSIDE = 1;
    /// The fate of a cluster that faces away.
    FACING_AWAY = 2;
    /// The fate of something behind the depth pyramid.
    HIDDEN = 3;
    /// The number of fates. Each stage has a counter for each.
    FATE_COUNT = 4;

    /// The counters of cells.
    COUNT_CELLS = 0;
    /// The counters of instances.
    COUNT_INSTANCES = FATE_COUNT;
    /// The counters of nodes and groups.
    COUNT_NODES = 2 * FATE_COUNT;
    /// The counters of clusters tested in compute.
    COUNT_CLUSTERS = 3 * FATE_COUNT;
    /// The counters of clusters tested in the task shader.
    COUNT_TASK = 4 * FATE_COUNT;
    /// Clusters drawn by the hardware, and next by the compute rasterizer.
    COUNT_DRAWN = 5 * FATE_COUNT;
    /// Their triangles.
    COUNT_TRIANGLES = COUNT_DRAWN + 2;
    /// Not zero if a pixel has more than [`MAX_LAYERS`] blended fragments.
    COUNT_TOO_DEEP = COUNT_TRIANGLES + 2;
    /// The bits of the greatest visible depth, if cascades need it.
    COUNT_NEAREST = COUNT_TOO_DEEP + 1;
    /// The inverted bits of the least.
    COUNT_FARTHEST = COUNT_TOO_DEEP + 2;
    /// The instance under the picked pixel, and next the bits of its depth.
    COUNT_PICKED = COUNT_TOO_DEEP + 3;
    /// For each of [`DEPTH_BINS`], how many of a sample of pixels it has.
    COUNT_DEPTHS = COUNT_TOO_DEEP + 8;
    /// The bins of depths, from 1 downwards.
    DEPTH_BINS = 64;
    /// The bits of a depth that do not decide its bin, which leaves two bins for each doubling of the distance.
    DEPTH_BIN_SHIFT = 22;
    /// For each band of rows, its blended fragments.
    COUNT_FRAGMENTS = COUNT_DEPTHS + DEPTH_BINS;
    /// The number of counters.
    COUNTER_COUNT = COUNT_FRAGMENTS + MAX_BANDS;
}

gpu_structs! {
    /// The length of a queue, and the indirect command that works through it.
    struct Queue {
        /// A grid of workgroups, or a draw.
        command: [u32; 4],
        /// How many items were offered, which is more than were stored if the queue is full.
        count: u32,
        /// Keeps neighbouring queues' atomics apart.
        padding: [u32; 3],
    }

    /// Up to `TREE_WIDTH` consecutive nodes of one instance in one view.
    struct NodeRun {
        /// The instance.
        instance: u32,
        /// The view.
        view: u32,
        /// The first node.
        first: u32,
        /// How many.
        count: u32,
    }

    /// One cluster of one instance in one view. Its index is the slot in a pixel's id.
    struct Candidate {
        /// The cluster's header.
        header: Address,
        /// The instance.
        instance: u32,
        /// The view, and the [`SPILLED`] bit.
        view: u32,
    }

    /// Where one bin's queues keep their items.
    struct Bin {
        /// Slots: from the start, and those of tiny clusters from the end.
        clusters: Address,
        /// Ids of triangles, or two queues of pairs of an id and a tile.
        pieces: Address,
        /// Slots.
        spills: Address,
    }

    /// The queues that take a set of views from cells to pixels.
    struct Round {
        /// [`Queue`]s, for the early phase and then the late.
        queues: Address,
        /// Counters.
        counters: Address,
        /// For each phase, pairs of a cell and a view.
        cells: Address,
        /// Hidden instances.
        instances: Address,
        /// For each layer and phase, [`NodeRun`]s.
        nodes: Address,
        /// [`Candidate`]s: the early phase's, the late one's, and from `candidate_capacity` the roots that stand in.
        candidates: Address,
        /// For each phase, slots.
        chosen: [Address; 2],
        /// For each instance, the last frame in which it did not fit.
        overflows: Address,
        /// The bins.
        bins: [Bin; BIN_COUNT as usize],
        /// The room in each queue of cells.
        cell_capacity: u32,
        /// The room in each queue of node runs.
        node_capacity: u32,
        /// The room for candidates.
        candidate_capacity: u32,
        /// The room for roots that stand in.
        root_capacity: u32,
        /// The room in each queue of triangles.
        triangle_capacity: u32,
        /// The room in each queue of tiles.
        tile_capacity: u32,
        /// Whether the cell pass is skipped, so that the early instance pass takes every cell.
        takes_all_cells: u32,
        /// How many dispatches or draws share each pass's work.
        slices: u32,
    }

    /// A blended fragment, in its pixel's list.
    struct Fragment {
        /// Reversed depth.
        depth: f32,
        /// Slot and triangle.
        id: u32,
        /// The next fragment, or `NONE`.
        next: u32,
    }

    /// The push constants.
    struct Step {
        /// [`EARLY`] or [`LATE`].
        phase: u32,
        /// A layer of the tree, or a bin.
        index: u32,
        /// Which of a bin's queues is drawn, as the first queue of that kind.
        source: u32,
        /// Which of the round's slices this is.
        slice: u32,
        /// Which band of rows is being shaded.
        band: u32,
        /// For the pass that moves instances, the [`Move`](super::Move)s. `index` is then their number.
        moves: Address,
    }

    /// Sixteen bytes of anything.
    struct Quad {
        /// The words.
        words: UVec4,
    }
}
