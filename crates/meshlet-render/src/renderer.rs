//! The renderer: what lasts from frame to frame, and the frame itself.

use std::collections::VecDeque;
use std::sync::Arc;

use meshlet_gpu::{Buffer, Commands, Device, Image, Work};

use crate::feedback::{Feedback, Sent};
use crate::host::HostOutput;
use crate::pace::Workload;
use crate::passes::Job;
use crate::pipelines::Pipelines;
use crate::plan::{Past, Plan};
use crate::resources::{Needs, Resources};
use crate::surface_shader::SurfacePipeline;
use crate::{Camera, Capacities, Environment, Error, HostFrame, Path, Report, Result, Scene, Settings, SurfaceShader};

/// Reports that nobody takes are dropped beyond this many.
const MAX_REPORTS: usize = 64;

/// Where a frame goes, beside or instead of the renderer's own picture.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outputs<'a> {
    /// Gets one float for each pixel: how far along the camera's axis its surface is.
    pub distances: Option<&'a Buffer>,
    pub host: Option<&'a HostOutput<'a>>,
}

/// Draws a scene. It records into the caller's command buffers, and never submits or waits.
pub struct Renderer {
    device: Arc<Device>,
    pipelines: Pipelines,
    scene: Scene,
    environment: Environment,
    surface_shader: Option<Arc<SurfacePipeline>>,
    resources: Option<Resources>,
    capacities: [Capacities; 2],
    feedback: Feedback,
    reports: VecDeque<Report>,
    past: Past,
    /// Whether the last frame heard of had a full queue that has grown since.
    is_growing: bool,
    /// Whether the last frame could not have its resources.
    has_failed: bool,
}

impl Renderer {
    /// Makes a renderer for a scene on the same device, under the built-in sky.
    pub fn new(device: &Arc<Device>, scene: Scene) -> Result<Self> {
        check_device(device, &scene.uploads.device)?;
        Ok(Self {
            device: device.clone(),
            pipelines: Pipelines::new(device)?,
            scene,
            environment: Environment::sky(device)?,
            surface_shader: None,
            resources: None,
            capacities: Default::default(),
            feedback: Feedback::default(),
            reports: VecDeque::new(),
            past: Past::default(),
            is_growing: false,
            has_failed: false,
        })
    }

    /// The scene that is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to be edited between frames.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Draws another scene of the same device from the next frame on.
    pub fn set_scene(&mut self, scene: Scene) -> Result<()> {
        check_device(&self.device, &scene.uploads.device)?;
        (self.scene, self.resources, self.past) = (scene, None, Past::default());
        Ok(())
    }

    /// Lights the scene with another environment of the same device from the next frame on.
    pub fn set_environment(&mut self, environment: Environment) {
        (self.environment, self.resources) = (environment, None);
    }

    /// Lets a user's shader change every surface before it is lit, or none. After an error the last one stays.
    pub fn set_surface_shader(&mut self, shader: Option<&SurfaceShader>) -> Result<()> {
        self.surface_shader =
            shader.map(|shader| SurfacePipeline::new(&self.device, shader).map(Arc::new)).transpose()?;
        self.resources = None;
        self.past.pace.forget();
        Ok(())
    }

    /// Resizes the queues. They still grow when they are found full.
    pub fn set_capacities(&mut self, capacities: Capacities) {
        self.capacities = [capacities.within_limits(); 2];
    }

    /// Says that the next frame has nothing to do with the last, so that none of the last shows through.
    pub fn cut(&mut self) {
        (self.past.history, self.past.occlusion_pause) = Default::default();
        self.past.pace.forget();
    }

    /// Takes the report of the oldest complete frame that has not been taken.
    pub fn take_report(&mut self) -> Result<Option<Report>> {
        self.listen()?;
        Ok(self.reports.pop_front())
    }

    /// Whether every frame is complete, and drawing the last one again, with no edit, would give the same picture.
    pub fn is_settled(&mut self) -> Result<bool> {
        self.listen()?;
        let last = self.resources.as_ref().and_then(|resources| resources.canvas.previous.as_ref());
        let is_streamed = self.scene.streamer.as_ref().is_none_or(|streamer| streamer.is_settled());
        Ok(last.is_some_and(|last| self.past.is_final(last))
            && is_streamed
            && !self.is_growing
            && !self.feedback.is_waiting())
    }

    /// Records a frame, which the caller must submit. Returns the picture: 8-bit sRGB-encoded RGBA in the general
    /// layout, good until the next frame.
    pub fn record(&mut self, commands: &mut Commands, camera: &Camera, settings: &Settings) -> Result<Arc<Image>> {
        self.record_to(commands, camera, settings, Outputs::default())
    }

    /// Records a frame that overwrites a host's colour and depth images, as seen through the host's matrices.
    /// Later commands see the result without a barrier of the host's.
    pub fn record_for_host(&mut self, commands: &mut Commands, host: &HostFrame, settings: &Settings) -> Result<()> {
        let (camera, settings, output) = host.translate(settings)?;
        self.record_to(commands, &camera, &settings, Outputs { host: Some(&output), ..Outputs::default() })?;
        commands.barrier(Work::Any);
        Ok(())
    }

    pub(crate) fn record_to(
        &mut self,
        commands: &mut Commands,
        camera: &Camera,
        settings: &Settings,
        outputs: Outputs,
    ) -> Result<Arc<Image>> {
        camera.check()?;
        let (mut settings, path) = settings.resolve(self.device.capabilities())?;
        self.listen()?;
        self.scene.update()?;
        self.past.pace.begin(commands.frame(), Workload::new(&self.scene, &settings, path));
        // Streaming needs occlusion culling too, to keep hidden pages out of the pool.
        let may_pause = !settings.watches_occlusion() && self.scene.streamer.is_none();
        settings.occlusion &= !(may_pause && self.past.occlusion_pause.holds(commands.frame()));
        let mut resources = self.take_resources(&settings, path, outputs.host.is_some())?;
        let mut mailbox = self.feedback.mailbox(&self.device)?;
        let plan = self.plan(&mut resources, camera, &settings, commands.frame(), outputs);

        let job = Job { scene: &self.scene, resources: &resources, settings: &settings, plan: &plan, outputs };
        job.record(&mut commands.rehearsal(), &mut self.pipelines, &mut mailbox);
        self.pipelines.make_missing()?;

        // Nothing fails from here on, so a frame is recorded whole or not at all.
        mailbox.timer.start(commands);
        self.record_update(commands, &mut resources, &plan);
        let job = Job { scene: &self.scene, resources: &resources, settings: &settings, plan: &plan, outputs };
        let span = job.record(commands, &mut self.pipelines, &mut mailbox);
        let sent = Sent::new(commands.frame(), job, *camera, path, self.capacities);
        self.scene
            .streamer
            .iter_mut()
            .filter(|_| plan.records_wants)
            .for_each(|streamer| streamer.record_wants(commands));
        commands.barrier_for_host();
        mailbox.timer.end_span(commands, span);

        let frame = commands.frame();
        self.feedback.send(sent, mailbox);
        self.scene.finish_frame(frame);
        self.environment.uploads.finish(frame);
        resources.canvas.targets.swap();
        Ok(self.resources.insert(resources).canvas.targets.picture.clone())
    }

    /// The last frame's resources, made to fit this one.
    fn take_resources(&mut self, settings: &Settings, path: Path, is_for_host: bool) -> Result<Resources> {
        let needs = Needs {
            device: &self.device,
            pipelines: &self.pipelines,
            scene: &self.scene,
            environment: &self.environment,
            surface_shader: self.surface_shader.as_ref(),
            settings,
            path,
            capacities: self.capacities,
            is_for_host,
        };
        let resources = Resources::fitting(self.resources.take(), &needs);
        // The first failure may be for want of what the old resources hold. After a second, lighter views get a chance.
        if std::mem::replace(&mut self.has_failed, resources.is_err()) && self.has_failed {
            self.capacities = Default::default();
        }
        resources
    }

    fn plan(
        &mut self,
        resources: &mut Resources,
        camera: &Camera,
        settings: &Settings,
        number: u64,
        outputs: Outputs,
    ) -> Plan {
        let mut plan = self.past.plan(resources, &mut self.scene, camera, settings, number);
        plan.frame.subpixels = (1 << self.device.capabilities().limits.sub_pixel_precision_bits.min(8)) as f32;
        plan.frame.environment_scale = self.environment.scale(!self.scene.lights.is_empty());
        plan.frame.distances = outputs.distances.map_or(0, Buffer::address).into();
        outputs.host.iter().for_each(|host| host.describe(&mut plan.frame));
        plan
    }

    /// Everything that the CPU sends for a frame, once the frame before is done with it.
    fn record_update(&self, commands: &mut Commands, resources: &mut Resources, plan: &Plan) {
        commands.barrier(Work::Any);
        self.scene.uploads.record(commands);
        self.environment.uploads.record(commands);
        resources.record_update(commands);
        resources.record_view(commands, &plan.frame);
        if let Some(streamer) = &self.scene.streamer {
            let forgets_shadows =
                self.scene.changes.shadow_detail || (plan.records_wants && resources.lights.view_count() == 0);
            streamer.record_reset(commands, plan.records_wants, forgets_shadows);
        }
    }

    /// Reads the records of complete frames, and fits the queues to them.
    fn listen(&mut self) -> Result<()> {
        while let Some(heard) = self.feedback.hear(&self.device)? {
            let report = heard.report(&self.scene);
            let may_shrink = self.past.pace.hear(&report, heard.sent.bands) && !report.overflowed;
            let mut has_grown = false;
            for ((room, used), demand) in self.capacities.iter_mut().zip(heard.sent.capacities).zip(heard.demands()) {
                let Some(demand) = demand else { continue };
                *room = if may_shrink { room.shrunk_for(demand) } else { *room }.grown_for(demand);
                has_grown |= *room != used;
            }
            self.is_growing = report.overflowed && has_grown;
            if self.is_growing {
                self.cut();
                self.resources.iter_mut().for_each(|resources| resources.lights.forget_shadows());
            }
            self.past.occlusion_pause.hear(heard.sent.frame, heard.sent.tested_occlusion, &heard.tallies[0]);
            if heard.sent.settings.shadows {
                self.past.see(heard.sighting(self.past.sighting));
            }
            if self.reports.len() == MAX_REPORTS {
                self.reports.pop_front();
            }
            self.reports.push_back(report);
        }
        Ok(())
    }
}

fn check_device(ours: &Arc<Device>, theirs: &Arc<Device>) -> Result<()> {
    Error::check(Arc::ptr_eq(ours, theirs), "the scene belongs to another device")
}
