//! A frame's passes, in their order.

mod cull;
mod raster;
mod recorder;
mod shade;

use meshlet_gpu::{Commands, Work};
use meshlet_shaders::layout::{EARLY, Frame, LATE};

use crate::feedback::Mailbox;
use crate::pipelines::Pipelines;
use crate::plan::Plan;
use crate::renderer::Outputs;
use crate::resources::Resources;
use crate::round::Tally;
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
    /// Whether the passes only cull.
    is_culling: bool,
    /// Whether the passes are the observer's.
    is_observing: bool,
}

impl Job<'_> {
    /// The frame, from top to bottom. Returns the span that is still open.
    pub fn record(self, commands: &mut Commands, pipelines: &mut Pipelines, mailbox: &mut Mailbox) -> Span {
        let span = (Stage::Geometry, "update");
        let mut passes = Passes {
            job: self,
            commands,
            pipelines,
            mailbox,
            span,
            slice: 0,
            band: 0,
            is_culling: false,
            is_observing: false,
        };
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

impl Passes<'_, '_> {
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
}
