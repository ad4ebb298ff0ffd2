//! The renderer: what lasts from frame to frame, and the frame itself.

use std::collections::VecDeque;
use std::sync::Arc;

use meshlet_gpu::{Buffer, Commands, Descriptor, DescriptorSet, Device, Image, Memory, Work};
use meshlet_shaders::layout::{self, Frame, View};

use crate::antialias::{Blend, History};
use crate::calibration::known_software_edge;
use crate::camera::HUGE;
use crate::feedback::{Feedback, Sent};
use crate::lights::{LightShape, Lights};
use crate::passes::{Passes, knob};
use crate::pipelines::Pipelines;
use crate::round::{Queues, RoundShape};
use crate::sighting::Sighting;
use crate::targets::{TargetShape, Targets};
use crate::upload::Uploads;
use crate::{Camera, Capacities, Environment, Path, Raster, Report, Result, Scene, Settings, Stage};

/// Reports that nobody takes are dropped beyond this many.
const MAX_REPORTS: usize = 64;

/// What a frame draws with. Each part is kept for the next frame if it still fits the settings. A frame that fails
/// drops them all, so that nothing counts as done that was never submitted.
pub(crate) struct Resources {
    pub targets: Targets,
    pub lights: Lights,
    /// The camera's queues, and the shadow views'.
    pub queues: [Queues; 2],
    set: DescriptorSet,
    previous: Option<Previous>,
}

/// The frame before this one.
struct Previous {
    camera: Camera,
    settings: Settings,
    view: View,
    /// Whether its cascades, if any, were fitted to what this very camera sees.
    is_fitted: bool,
}

/// Draws a scene. It records into the caller's command buffers, and never submits or waits.
pub struct Renderer {
    device: Arc<Device>,
    pipelines: Pipelines,
    scene: Scene,
    environment: Environment,
    uniforms: Buffer,
    resources: Option<Resources>,
    capacities: [Capacities; 2],
    feedback: Feedback,
    reports: VecDeque<Report>,
    history: History,
    sighting: Option<Sighting>,
    /// Whether the last frame heard of had a full queue that has grown since.
    is_growing: bool,
}

impl Renderer {
    /// Makes a renderer for a scene on the same device, under the built-in sky.
    pub fn new(device: &Arc<Device>, scene: Scene) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            pipelines: Pipelines::new(device)?,
            scene,
            environment: Environment::sky(device)?,
            uniforms: Buffer::new(device, "the uniforms", size_of::<Frame>() as u64, Memory::Device)?,
            resources: None,
            capacities: Default::default(),
            feedback: Feedback::default(),
            reports: VecDeque::new(),
            history: History::default(),
            sighting: None,
            is_growing: false,
        })
    }

    /// The scene that is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Draws another scene from the next frame on.
    pub fn set_scene(&mut self, scene: Scene) -> Result<()> {
        (self.scene, self.resources, self.sighting) = (scene, None, None);
        Ok(())
    }

    /// Lights the scene with another environment from the next frame on.
    pub fn set_environment(&mut self, environment: Environment) {
        (self.environment, self.resources) = (environment, None);
    }

    /// Resizes the queues. They still grow when they are found full.
    pub fn set_capacities(&mut self, capacities: Capacities) {
        self.capacities = [capacities.within_limits(); 2];
    }

    /// Says that the next frame has nothing to do with the last, so that none of the last shows through.
    pub fn cut(&mut self) {
        self.history = History::default();
    }

    /// Takes the report of the oldest complete frame that has not been taken.
    pub fn take_report(&mut self) -> Result<Option<Report>> {
        self.listen()?;
        Ok(self.reports.pop_front())
    }

    /// Whether every frame is complete, and drawing the last one again would give the same picture.
    pub fn is_settled(&mut self) -> Result<bool> {
        self.listen()?;
        let is_final = |last: &Previous| last.is_fitted && (!last.settings.antialiasing || self.history.is_complete());
        let last = self.resources.as_ref().and_then(|resources| resources.previous.as_ref());
        Ok(last.is_some_and(is_final) && !self.is_growing && !self.feedback.is_waiting())
    }

    /// Records a frame, which the caller must submit. Returns the picture: 8-bit sRGB-encoded RGBA in the general
    /// layout, good until the next frame.
    pub fn record(&mut self, commands: &mut Commands, camera: &Camera, settings: &Settings) -> Result<Arc<Image>> {
        self.record_with_distances(commands, camera, settings, None)
    }

    /// Also writes one float for each pixel to `distances`: how far along the camera's axis its surface is.
    pub(crate) fn record_with_distances(
        &mut self,
        commands: &mut Commands,
        camera: &Camera,
        settings: &Settings,
        distances: Option<&Buffer>,
    ) -> Result<Arc<Image>> {
        camera.check()?;
        let (settings, path) = settings.resolve(self.device.capabilities())?;
        self.listen()?;
        let mut resources = self.take_resources(&settings, path)?;
        let mut mailbox = self.feedback.mailbox(&self.device)?;
        let mut frame = self.plan(&mut resources, camera, &settings, commands.frame());
        frame.distances = distances.map_or(0, Buffer::address).into();

        mailbox.timer.start(commands);
        self.record_update(commands, &mut resources, &frame);
        commands.bind_sets(&self.pipelines.layout, &[&resources.set, &self.scene.textures.set]);
        let mut passes = Passes {
            commands,
            pipelines: &mut self.pipelines,
            timer: &mut mailbox.timer,
            scene: &self.scene,
            resources: &resources,
            settings: &settings,
            span: (Stage::Geometry, "update"),
            mesh_group_size: knob("MESH", self.device.capabilities().preferred_mesh_group_size.clamp(32, layout::CLUSTER_SIZE)),
        };
        passes.geometry(frame.occlusion[0] != 0)?;
        passes.shadows()?;
        passes.draw_blended()?;
        passes.survey()?;
        passes.shade(&mailbox.tallies)?;
        if settings.antialiasing {
            passes.antialias()?;
        }
        if distances.is_some() {
            passes.write_distances()?;
        }
        passes.finish();

        let shadow_views = resources.lights.batches.iter().map(|[_, views]| views).sum();
        let rooms = [Some(resources.queues[0].room), (shadow_views > 0).then_some(resources.queues[1].room)];
        self.feedback.send(Sent { frame: commands.frame(), camera: *camera, settings, path, shadow_views, rooms }, mailbox);
        (self.scene.uploads, self.environment.uploads) = (Uploads::default(), Uploads::default());
        resources.targets.swap();
        Ok(self.resources.insert(resources).targets.picture.clone())
    }

    /// Reads the records of complete frames, and grows the queues that they filled.
    fn listen(&mut self) -> Result<()> {
        while let Some(heard) = self.feedback.hear(&self.device)? {
            let mut has_grown = false;
            for ((capacities, room), tally) in self.capacities.iter_mut().zip(heard.sent.rooms).zip(&heard.tallies) {
                let Some(room) = room else { continue };
                *capacities = capacities.grown_for(tally.demand());
                has_grown |= *capacities != room.asked;
            }
            self.is_growing = heard.report.overflowed && has_grown;
            if self.is_growing {
                self.cut();
                self.resources.iter_mut().for_each(|resources| resources.lights.forget_shadows());
            }
            if heard.sent.settings.shadows {
                self.sighting = Some(Sighting { camera: heard.sent.camera, size: heard.sent.settings.size, range: heard.visible_range() });
            }
            if self.reports.len() == MAX_REPORTS {
                self.reports.pop_front();
            }
            self.reports.push_back(heard.report);
        }
        Ok(())
    }

    fn take_resources(&mut self, settings: &Settings, path: Path) -> Result<Resources> {
        let (targets, lights, [camera_queues, shadow_queues]) = match self.resources.take() {
            Some(old) => (Some((old.targets, old.set, old.previous)), Some(old.lights), old.queues.map(Some)),
            None => Default::default(),
        };
        let (device, scene) = (&self.device, &self.scene);

        let shape = TargetShape {
            size: settings.size,
            attachments: !device.capabilities().atomics_64 || (knob("ATTACH", 0) > 0 && settings.raster == Raster::Hardware),
            blending: scene.features.has_coverage(layout::BLENDED),
            antialiasing: settings.antialiasing,
        };
        let kept = targets.filter(|(targets, ..)| targets.shape == shape);
        let (targets, set, previous) = kept.map_or_else(|| self.make_targets(shape).map(|(targets, set)| (targets, set, None)), Ok)?;

        let shape = LightShape::new(settings);
        let lights = lights.filter(|lights| lights.shape == shape).map_or_else(|| Lights::new(device, scene, shape), Ok)?;

        let edge = self.software_edge(settings);
        let queues = |old: Option<Queues>, capacities, shadow_views| {
            let shape = RoundShape { capacities, path, software: edge > 0.0, hardware: edge < HUGE, shadow_views };
            old.filter(|queues| queues.shape == shape).map_or_else(|| Queues::new(device, shape, scene), Ok)
        };
        let queues = [queues(camera_queues, self.capacities[0], None)?, queues(shadow_queues, self.capacities[1], Some(lights.view_count()))?];
        Ok(Resources { targets, lights, queues, set, previous })
    }

    fn make_targets(&self, shape: TargetShape) -> Result<(Targets, DescriptorSet)> {
        let targets = Targets::new(&self.device, shape)?;
        let descriptors = [
            Descriptor::Buffer(&self.uniforms),
            Descriptor::Image(&targets.depths),
            Descriptor::Image(&targets.ids),
            Descriptor::Image(&targets.picture),
            Descriptor::Textures(&self.environment.textures()),
        ];
        let set = DescriptorSet::new(&self.pipelines.frame_layout, &descriptors)?;
        Ok((targets, set))
    }

    fn software_edge(&self, settings: &Settings) -> f32 {
        const TYPICAL: f32 = 16.0;
        match settings.raster {
            Raster::Auto => settings.software_edge.or(known_software_edge(self.device.capabilities())).unwrap_or(TYPICAL).min(HUGE),
            Raster::Hardware => 0.0,
        }
    }

    /// Moves the shadow views and the anti-aliasing on by a frame, and works out its uniforms.
    fn plan(&mut self, resources: &mut Resources, camera: &Camera, settings: &Settings, number: u64) -> Frame {
        let Resources { targets, lights, queues, previous, .. } = resources;
        if !settings.shadow_cache {
            lights.forget_shadows();
        }
        let shadows_changed = lights.plan(camera, Sighting::predict(self.sighting, camera, &self.scene.bounds()));
        let moved = previous.as_ref().is_some_and(|it| it.camera != *camera || !it.settings.looks_like(settings));
        if previous.is_none() || (shadows_changed && !moved && self.history.is_fresh()) {
            self.cut();
        }
        let blend = if settings.antialiasing { self.history.advance(moved || shadows_changed) } else { Blend::default() };
        let view = camera.view(settings.size, settings.lod_error, blend.jitter);
        let is_fitted = !lights.have_cascades() || self.sighting.is_some_and(|it| it.is_of(camera, settings.size));
        let before = previous.replace(Previous { camera: *camera, settings: *settings, view, is_fitted });

        let trusts_previous = settings.occlusion && before.as_ref().is_some_and(|it| it.settings.occlusion);
        let mut frame = Frame {
            camera: view,
            previous_camera: before.map_or(view, |it| it.view),
            scene: self.scene.tables,
            rounds: queues.each_ref().map(|queues| queues.round),
            fragments: queues[0].fragments.address().into(),
            fragment_capacity: queues[0].room.given.fragments,
            occlusion: [trusts_previous.into(), settings.occlusion.into()],
            culling: settings.culling.into(),
            counting: settings.count.into(),
            stamp: (number % u64::from(u32::MAX)) as u32 + 1,
            software_edge: self.software_edge(settings),
            subpixels: (1 << self.device.capabilities().limits.sub_pixel_precision_bits.min(8)) as f32,
            environment_scale: self.environment.scale(!self.scene.lights.is_empty()),
            exposure: settings.exposure.exp2(),
            sample_weight: blend.weight,
            history_moved: blend.moved.into(),
            knobs: [knob("SMALL", 256), knob("A", 0), knob("B", 0), knob("C", 0)],
            ..targets.frame()
        };
        lights.describe(&mut frame);
        frame
    }

    /// Everything that the CPU sends for a frame, once the frame before is done with it.
    fn record_update(&self, commands: &mut Commands, resources: &mut Resources, frame: &Frame) {
        commands.barrier(Work::Any);
        self.scene.uploads.record(commands);
        self.environment.uploads.record(commands);
        commands.update(&self.uniforms, 0, bytemuck::bytes_of(frame));
        resources.targets.record_first_use(commands);
        resources.lights.record_update(commands);
        resources.queues[0].record_reset(commands);
        if !resources.lights.batches.is_empty() {
            resources.queues[1].record_reset(commands);
        }
    }
}
