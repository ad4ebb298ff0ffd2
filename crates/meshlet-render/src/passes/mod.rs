//! A frame's passes, and the recorder that gives each its barrier and its timestamp.

mod cull;
mod raster;
mod shade;

use meshlet_gpu::{Commands, Work};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{CULL_GROUP, EARLY, Frame, LATE, Step, Variant};

use crate::feedback::Mailbox;
use crate::pipelines::{Pipelines, Program};
use crate::plan::Plan;
use crate::renderer::Outputs;
use crate::resources::Resources;
use crate::round::{Queues, Tally};
use crate::targets::TargetShape;
use crate::{Scene, Settings, Stage};

pub(crate) type Span = (Stage, &'static str);

/// The passes that list blended fragments, which are always timed apart from the rest of shading.
pub(crate) const BLENDED_PASSES: [&str; 2] = ["blended triangles", "blended tiles and hardware"];

/// What one frame draws, and with what.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub scene: &'a Scene,
    pub resources: &'a Resources,
    pub settings: &'a Settings,
    pub plan: &'a Plan,
    pub outputs: Outputs<'a>,
}

/// Records one frame.
struct Passes<'a, 'device> {
    job: Job<'a>,
    commands: &'a mut Commands<'device>,
    pipelines: &'a mut Pipelines,
    mailbox: &'a mut Mailbox,
    /// The span that is open.
    span: Span,
    /// The slice and the band that are being recorded.
    slice: u32,
    band: u32,
    /// Whether the passes are the observer's.
    is_observing: bool,
}

impl Job<'_> {
    /// The frame, from top to bottom. Returns the span that is still open.
    pub fn record(self, commands: &mut Commands, pipelines: &mut Pipelines, mailbox: &mut Mailbox) -> Span {
        let span = (Stage::Geometry, "update");
        let mut passes =
            Passes { job: self, commands, pipelines, mailbox, span, slice: 0, band: 0, is_observing: false };
        passes.bind_sets();
        passes.move_instances();
        passes.geometry(self.plan.frame.occlusion[EARLY as usize] != 0);
        passes.shadows();
        passes.each_band(|passes| {
            passes.draw_blended();
            passes.survey();
            passes.change_surfaces();
            passes.shade();
        });
        passes.copy_tallies();
        passes.finish_picture();
        if let Some(observer) = &self.settings.observer {
            passes.observe(&self.plan.for_observer(observer, self.settings));
        }
        passes.span
    }
}

impl<'a> Passes<'a, '_> {
    /// From empty queues to the camera's visibility buffer.
    fn geometry(&mut self, trusts_previous_frame: bool) {
        self.clear();
        self.cull(EARLY);
        self.draw_opaque(EARLY);
        if self.job.settings.occlusion && !self.is_observing {
            self.pyramid();
        }
        if trusts_previous_frame {
            self.cull(LATE);
            self.draw_opaque(LATE);
        }
    }

    /// The same passes once more, for all shadow views that are out of date.
    fn shadows(&mut self) {
        if self.job.resources.lights.batches.is_empty() {
            return;
        }
        self.clear_shadows();
        self.cull(EARLY);
        self.draw_opaque(EARLY)
    }

    /// And once more for an observer, who sees the camera's cut coloured by its fate.
    fn observe(&mut self, frame: &Frame) {
        self.begin(Stage::Shading, "observer", Work::Any);
        self.is_observing = true;
        self.job.resources.record_view(self.commands, frame);
        self.geometry(false);
        self.each_band(|passes| {
            passes.draw_blended();
            passes.shade();
        });
        self.commands.copy(&self.job.resources.queues[0].tally, &self.mailbox.tallies, 2 * size_of::<Tally>() as u64);
    }

    fn in_shadows(&self) -> bool {
        self.span.0 == Stage::Shadows
    }

    fn queues(&self) -> &'a Queues {
        &self.job.resources.queues[usize::from(self.in_shadows())]
    }

    fn shape(&self) -> TargetShape {
        self.job.resources.canvas.targets.shape
    }

    /// The name of a pass that every phase and round has.
    fn name(&self, phase: u32, [early, late, shadow]: [&'static str; 3]) -> &'static str {
        match phase {
            _ if self.in_shadows() => shadow,
            EARLY => early,
            _ => late,
        }
    }

    /// Opens a pass, which sees everything that earlier ones wrote.
    fn begin(&mut self, stage: Stage, name: &'static str, work: Work) {
        let is_apart = stage != self.span.0 || BLENDED_PASSES.contains(&name) != BLENDED_PASSES.contains(&self.span.1);
        if !self.is_observing && (self.job.settings.time_passes || is_apart) {
            self.mailbox.timer.end_span(self.commands, self.span);
            self.span = (stage, name);
        }
        self.commands.barrier(work);
    }

    /// Opens another pass of the same stage.
    fn next(&mut self, name: &'static str, work: Work) {
        self.begin(self.span.0, name, work);
    }

    /// The constants that nearly every shader depends on.
    fn variant(&self) -> Variant {
        Variant {
            deformation: self.job.scene.features.deformation.into(),
            shadow_round: self.in_shadows().into(),
            ..Variant::default()
        }
    }

    /// The constants of the shaders that read the visibility buffer and the blended fragments.
    fn pixel_variant(&self) -> Variant {
        Variant {
            attachments: self.shape().attachments.into(),
            blending: self.shape().blending.into(),
            ..Variant::default()
        }
    }

    fn bind_sets(&mut self) {
        self.commands
            .bind_sets(&self.pipelines.layout, &[&self.job.resources.canvas.set, &self.job.scene.textures.set]);
    }

    fn bind(&mut self, program: impl Into<Program>, variant: Variant, step: Step) {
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

    fn each_slice(&mut self, mut record: impl FnMut(&mut Self)) {
        record(self);
        for slice in 1..self.slices() {
            self.slice = slice;
            self.split();
            record(self);
        }
        self.slice = 0;
    }

    fn each_band(&mut self, mut record: impl FnMut(&mut Self)) {
        record(self);
        for band in 1..self.job.plan.pieces.bands.count() {
            self.band = band;
            self.split();
            record(self);
        }
        self.band = 0;
    }

    /// Runs a shader on the grid that earlier passes have sized for one of its phase's queues.
    fn work_through(&mut self, queue: u32, shader: Shader, variant: Variant, step: Step) {
        self.each_slice(|passes| {
            passes.bind(shader, variant, step);
            passes.commands.dispatch_indirect(&passes.queues().tally, Tally::command_offset(step.phase, queue));
        });
    }

    /// Runs a shader that has one lane for each of this many items, in this many rows of workgroups.
    fn work_on(&mut self, [items, rows]: [u32; 2], shader: Shader, variant: Variant, step: Step) {
        self.each_slice(|passes| {
            passes.bind(shader, variant, step);
            passes.commands.dispatch([items.div_ceil(CULL_GROUP * passes.slices()), rows]);
        });
    }
}
