//! From cells of instances to bins of clusters.

use meshlet_gpu::Work;
use meshlet_shaders::Shader;
use meshlet_shaders::layout::*;

use super::Passes;
use crate::{Path, Stage};

impl Passes<'_, '_> {
    /// Applies the transforms that have changed, and fits the cells that they are in.
    pub fn move_instances(&mut self) {
        let (moves, cells) = (&self.job.scene.moves, self.job.scene.addresses.cell_count);
        for (batch, &(address, count)) in moves.batches.iter().enumerate() {
            match batch {
                0 => self.next("moves", Work::Compute),
                _ => self.commands.barrier(Work::Compute),
            }
            self.bind(
                Shader::Moves,
                Variant::default(),
                Step { index: count, moves: address.into(), ..Step::default() },
            );
            self.commands.dispatch([count.div_ceil(CULL_GROUP).min(MAX_GRID), 1]);
        }
        if moves.refits_all || !moves.batches.is_empty() {
            self.next("refit", Work::Compute);
            self.bind(Shader::Refit, Variant::default(), Step { index: moves.refits_all.into(), ..Step::default() });
            self.commands.dispatch([cells.min(MAX_GRID), 1]);
        }
    }

    /// Shares its pass with the first culling dispatch, which touches nothing that is cleared.
    pub fn clear(&mut self) {
        /// Each lane clears about this many pixels.
        const PIXELS_PER_LANE: u32 = 8;
        let shape = self.shape();
        let skips_cells = self.queues().round.takes_all_cells != 0;
        self.next(if skips_cells { "clear and instances" } else { "clear and cells" }, Work::Compute);
        let variant = Variant { overdraw: shape.counts_overdraw.into(), ..self.pixel_variant() };
        self.bind(Shader::Clear, variant, Step::default());
        let pixels = shape.size[0] * shape.size[1];
        self.commands.dispatch([pixels.div_ceil(PIXELS_PER_LANE * CLEAR_GROUP).min(MAX_GRID), 1]);
    }

    /// Also shares its pass with the first culling dispatch.
    pub fn clear_shadows(&mut self) {
        const TEXELS_PER_LANE: u32 = 32;
        let (side, batches) = (self.job.resources.lights.viewport, self.job.resources.lights.batches.len() as u32);
        self.begin(Stage::Shadows, "shadow clear and cells", Work::Compute);
        self.bind(Shader::ClearShadows, Variant::default(), Step::default());
        self.commands.dispatch([side.pow(2).div_ceil(TEXELS_PER_LANE * CLEAR_GROUP), batches]);
    }

    pub fn cull(&mut self, phase: u32) {
        self.is_culling = true;
        let variant = Variant {
            streaming: self.job.scene.features.streaming.into(),
            observing: self.is_observing.into(),
            ..self.variant()
        };
        let step = Step { phase, ..Step::default() };
        let cells = self.job.scene.addresses.cell_count;
        if phase == EARLY && self.queues().round.takes_all_cells != 0 {
            self.work_on([cells * CELL_SIZE, 1], Shader::Instances, variant, step);
        } else {
            if phase == EARLY {
                let batches = if self.in_shadows() { self.job.resources.lights.batches.len() as u32 } else { 1 };
                self.work_on([cells, batches], Shader::Cells, variant, step);
            }
            self.next(self.name(phase, ["instances", "late instances", "shadow instances"]), Work::Compute);
            self.work_through(QUEUE_CELLS, Shader::Instances, variant, step);
        }

        for layer in (0..self.queues().shape.load.tree_layers).rev() {
            self.next(self.name(phase, ["nodes", "late nodes", "shadow nodes"]), Work::Compute);
            self.work_through(QUEUE_NODES + layer, Shader::Nodes, variant, Step { index: layer, ..step });
        }

        self.next(self.name(phase, ["clusters", "late clusters", "shadow clusters"]), Work::Compute);
        let path = self.queues().shape.path;
        let variant = Variant {
            task_path: (path == Path::Task).into(),
            indirect_path: (path == Path::Indirect).into(),
            ..variant
        };
        self.work_through(QUEUE_CANDIDATES, Shader::Clusters, variant, step);
        self.is_culling = false;
    }

    pub fn pyramid(&mut self) {
        self.next("pyramid", Work::Compute);
        let variant = Variant { attachments: self.shape().attachments.into(), ..Variant::default() };
        self.bind(Shader::Pyramid, variant, Step::default());
        self.commands.dispatch(self.shape().size.map(|side| side.div_ceil(1 << PYRAMID_GROUP_LEVEL)));
    }
}
