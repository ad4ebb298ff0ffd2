//! A frame's passes, and the recorder that gives each its barrier and its timestamp.

mod cull;
mod raster;
mod shade;

use meshlet_gpu::{Commands, Timer, Work};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{EARLY, LATE, Step, Variant};

use crate::pipelines::{Pipelines, Program};
use crate::renderer::Resources;
use crate::round::{Queues, Tally};
use crate::{Result, Scene, Settings, Stage};

pub(crate) type Span = (Stage, &'static str);

/// Records one frame.
pub(crate) struct Passes<'a, 'device> {
    pub commands: &'a mut Commands<'device>,
    pub pipelines: &'a mut Pipelines,
    pub timer: &'a mut Timer<Span>,
    pub scene: &'a Scene,
    pub resources: &'a Resources,
    pub settings: &'a Settings,
    /// The span that is open.
    pub span: Span,
    /// The lanes of a mesh workgroup.
    pub mesh_group_size: u32,
}

impl<'a> Passes<'a, '_> {
    /// From empty queues to the camera's visibility buffer.
    pub fn geometry(&mut self, trusts_previous_frame: bool) -> Result<()> {
        self.clear()?;
        self.cull(EARLY)?;
        self.draw_opaque(EARLY)?;
        if self.settings.occlusion {
            self.pyramid()?;
        }
        if trusts_previous_frame {
            self.cull(LATE)?;
            self.draw_opaque(LATE)?;
        }
        Ok(())
    }

    /// The same passes once more, for all shadow views that are out of date.
    pub fn shadows(&mut self) -> Result<()> {
        if self.resources.lights.batches.is_empty() {
            return Ok(());
        }
        self.clear_shadows()?;
        self.cull(EARLY)?;
        self.draw_opaque(EARLY)
    }

    fn in_shadows(&self) -> bool {
        self.span.0 == Stage::Shadows
    }

    fn queues(&self) -> &'a Queues {
        &self.resources.queues[usize::from(self.in_shadows())]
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
        if self.settings.time_passes || stage != self.span.0 {
            self.timer.end_span(self.commands, self.span);
            self.span = (stage, name);
        }
        self.commands.barrier(work);
    }

    /// Opens another pass of the same stage.
    fn next(&mut self, name: &'static str, work: Work) {
        self.begin(self.span.0, name, work);
    }

    pub fn finish(self) {
        self.commands.barrier_for_host();
        self.timer.end_span(self.commands, self.span);
    }

    /// The constants that every shader depends on.
    fn variant(&self) -> Variant {
        Variant { deformation: self.scene.features.deformation.into(), shadow_round: self.in_shadows().into(), ..Variant::default() }
    }

    fn bind(&mut self, shader: Shader, variant: Variant, step: Step) -> Result<()> {
        self.pipelines.bind(self.commands, Program::Compute(shader), variant, step)
    }

    /// Runs the grid that earlier passes have sized for a queue.
    fn dispatch_queue(&mut self, phase: u32, queue: u32) {
        self.commands.dispatch_indirect(&self.queues().tally, Tally::command_offset(phase, queue));
    }
}

pub(crate) fn knob(name: &str, default: u32) -> u32 {
    std::env::var(format!("K_{name}")).map_or(default, |it| it.parse().unwrap())
}
