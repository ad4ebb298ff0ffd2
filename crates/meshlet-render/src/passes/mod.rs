//! A frame's passes, and the recorder that gives each its barrier and its timestamp.

mod cull;
mod raster;
mod shade;

use meshlet_gpu::{Buffer, Commands, Timer, Work};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{EARLY, Frame, LATE, Step, Variant};

use crate::pipelines::{Pipelines, Program};
use crate::plan::Plan;
use crate::renderer::Outputs;
use crate::resources::Resources;
use crate::round::{Queues, Tally};
use crate::targets::TargetShape;
use crate::{Scene, Settings, Stage};

pub(crate) type Span = (Stage, &'static str);

/// Records one frame.
pub(crate) struct Passes<'a, 'device> {
    commands: &'a mut Commands<'device>,
    pipelines: &'a mut Pipelines,
    timer: &'a mut Timer<Span>,
    scene: &'a Scene,
    resources: &'a Resources,
    settings: &'a Settings,
    /// The span that is open.
    span: Span,
    /// Whether the passes are the observer's.
    is_observing: bool,
}

impl<'a, 'device> Passes<'a, 'device> {
    pub fn new(
        commands: &'a mut Commands<'device>,
        pipelines: &'a mut Pipelines,
        timer: &'a mut Timer<Span>,
        scene: &'a Scene,
        resources: &'a Resources,
        settings: &'a Settings,
    ) -> Self {
        Self {
            commands,
            pipelines,
            timer,
            scene,
            resources,
            settings,
            span: (Stage::Geometry, "update"),
            is_observing: false,
        }
    }

    /// The frame, from top to bottom. Returns the span that is still open.
    pub fn record(mut self, plan: &Plan, outputs: Outputs, tallies: &Buffer) -> Span {
        self.bind_sets();
        self.move_instances();
        self.geometry(plan.frame.occlusion[EARLY as usize] != 0);
        self.shadows();
        self.draw_blended();
        self.survey();
        self.change_surfaces();
        self.shade();
        self.copy_tallies(tallies);
        self.finish_picture(outputs);
        if let Some(observer) = &self.settings.observer {
            self.observe(&plan.for_observer(observer, self.settings), tallies);
        }
        self.span
    }

    /// From empty queues to the camera's visibility buffer.
    fn geometry(&mut self, trusts_previous_frame: bool) {
        self.clear();
        self.cull(EARLY);
        self.draw_opaque(EARLY);
        if self.settings.occlusion && !self.is_observing {
            self.pyramid();
        }
        if trusts_previous_frame {
            self.cull(LATE);
            self.draw_opaque(LATE);
        }
    }

    /// The same passes once more, for all shadow views that are out of date.
    fn shadows(&mut self) {
        if self.resources.lights.batches.is_empty() {
            return;
        }
        self.clear_shadows();
        self.cull(EARLY);
        self.draw_opaque(EARLY)
    }

    /// And once more for an observer, who sees the camera's cut coloured by its fate.
    fn observe(&mut self, frame: &Frame, tallies: &Buffer) {
        self.begin(Stage::Shading, "observer", Work::Any);
        self.is_observing = true;
        self.resources.record_view(self.commands, frame);
        self.geometry(false);
        self.draw_blended();
        self.shade();
        self.commands.copy(&self.resources.queues[0].tally, tallies, 2 * size_of::<Tally>() as u64);
    }

    fn in_shadows(&self) -> bool {
        self.span.0 == Stage::Shadows
    }

    fn queues(&self) -> &'a Queues {
        &self.resources.queues[usize::from(self.in_shadows())]
    }

    fn shape(&self) -> TargetShape {
        self.resources.canvas.targets.shape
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
        if !self.is_observing && (self.settings.time_passes || stage != self.span.0) {
            self.timer.end_span(self.commands, self.span);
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
            deformation: self.scene.features.deformation.into(),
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
        self.commands.bind_sets(&self.pipelines.layout, &[&self.resources.canvas.set, &self.scene.textures.set]);
    }

    fn bind(&mut self, shader: Shader, variant: Variant, step: Step) {
        self.pipelines.bind(self.commands, Program::Compute(shader), variant, step)
    }

    /// Runs the grid that earlier passes have sized for a queue.
    fn dispatch_queue(&mut self, phase: u32, queue: u32) {
        self.commands.dispatch_indirect(&self.queues().tally, Tally::command_offset(phase, queue));
    }
}
