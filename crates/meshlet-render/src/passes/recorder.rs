//! What every pass is recorded with: its barrier and timestamp, its constants, and its slices and bands.

use meshlet_gpu::Work;
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{CULL_GROUP, EARLY, Step, Variant};

use super::{BLENDED_PASSES, Passes};
use crate::Stage;
use crate::pipelines::Program;
use crate::round::{Queues, Tally};
use crate::targets::TargetShape;

impl<'a> Passes<'a, '_> {
    pub fn in_shadows(&self) -> bool {
        self.span.0 == Stage::Shadows
    }

    pub fn queues(&self) -> &'a Queues {
        &self.job.resources.queues[usize::from(self.in_shadows())]
    }

    pub fn shape(&self) -> TargetShape {
        self.job.resources.canvas.targets.shape
    }

    /// The name of a pass that every phase and round has.
    pub fn name(&self, phase: u32, [early, late, shadow]: [&'static str; 3]) -> &'static str {
        match phase {
            _ if self.in_shadows() => shadow,
            EARLY => early,
            _ => late,
        }
    }

    /// Opens a pass, which sees everything that earlier ones wrote.
    pub fn begin(&mut self, stage: Stage, name: &'static str, work: Work) {
        let is_apart = stage != self.span.0 || BLENDED_PASSES.contains(&name) != BLENDED_PASSES.contains(&self.span.1);
        if !self.is_observing && (self.job.settings.time_passes || is_apart) {
            self.mailbox.timer.end_span(self.commands, self.span);
            self.span = (stage, name);
        }
        self.commands.barrier(work);
    }

    /// Opens another pass of the same stage.
    pub fn next(&mut self, name: &'static str, work: Work) {
        self.begin(self.span.0, name, work);
    }

    /// The constants that nearly every shader depends on.
    pub fn variant(&self) -> Variant {
        Variant {
            deformation: self.job.scene.features.deformation.into(),
            shadow_round: self.in_shadows().into(),
            ..Variant::default()
        }
    }

    /// The constants of the shaders that read the visibility buffer and the blended fragments.
    pub fn pixel_variant(&self) -> Variant {
        Variant {
            attachments: self.shape().attachments.into(),
            blending: self.shape().blending.into(),
            ..Variant::default()
        }
    }

    pub fn bind_sets(&mut self) {
        self.commands
            .bind_sets(&self.pipelines.layout, &[&self.job.resources.canvas.set, &self.job.scene.textures.set]);
    }

    pub fn bind(&mut self, program: impl Into<Program>, variant: Variant, step: Step) {
        let step = Step { slice: self.slice, band: self.band, ..step };
        self.pipelines.bind(self.commands, program.into(), variant, step)
    }

    /// Goes on in another submission.
    fn split(&mut self) {
        self.commands.split();
        self.commands.barrier(Work::Any);
        self.bind_sets();
    }

    fn slices(&self) -> u32 {
        self.job.plan.pieces.slices[usize::from(self.in_shadows())]
    }

    pub fn each_slice(&mut self, mut record: impl FnMut(&mut Self)) {
        /// A submission costs tens of microseconds, and culling takes a small part of the time that drawing does.
        const CULLING_SLICES_PER_SUBMISSION: u32 = 8;
        record(self);
        for slice in 1..self.slices() {
            self.slice = slice;
            if !self.is_culling || slice % CULLING_SLICES_PER_SUBMISSION == 0 {
                self.split();
            }
            record(self);
        }
        self.slice = 0;
    }

    pub fn each_band(&mut self, mut record: impl FnMut(&mut Self)) {
        record(self);
        for band in 1..self.job.plan.pieces.bands.count() {
            self.band = band;
            self.split();
            record(self);
        }
        self.band = 0;
    }

    /// Runs a shader on the grid that earlier passes have sized for one of its phase's queues.
    pub fn work_through(&mut self, queue: u32, shader: Shader, variant: Variant, step: Step) {
        self.each_slice(|passes| {
            passes.bind(shader, variant, step);
            passes.commands.dispatch_indirect(&passes.queues().tally, Tally::command_offset(step.phase, queue));
        });
    }

    /// Runs a shader that has one lane for each of this many items, in this many rows of workgroups.
    pub fn work_on(&mut self, [items, rows]: [u32; 2], shader: Shader, variant: Variant, step: Step) {
        self.each_slice(|passes| {
            passes.bind(shader, variant, step);
            passes.commands.dispatch([items.div_ceil(CULL_GROUP * passes.slices()), rows]);
        });
    }
}
