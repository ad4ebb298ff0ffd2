//! The renderer: what lasts from frame to frame, and the frame itself.

use std::collections::VecDeque;
use std::sync::Arc;

use meshlet_gpu::{Buffer, Commands, Descriptor, DescriptorSet, Device, Image, Memory, Work, vk};
use meshlet_shaders::layout::{self, Frame, Light, View};

use crate::antialias::{Blend, History};
use crate::calibration::known_software_edge;
use crate::camera::HUGE;
use crate::feedback::{Feedback, Sent};
use crate::lights::frame_lights;
use crate::passes::{Passes, knob};
use crate::pipelines::Pipelines;
use crate::round::{Queues, RoundShape};
use crate::targets::{TargetShape, Targets};
use crate::upload::Uploads;
use crate::{Camera, Capacities, Environment, Path, Raster, Report, Result, Scene, Settings, Stage};

/// Reports that nobody takes are dropped beyond this many.
const MAX_REPORTS: usize = 64;

/// The frame before this one.
struct Previous {
    camera: Camera,
    settings: Settings,
    view: View,
}

/// Draws a scene. It records into the caller's command buffers, and never submits or waits.
pub struct Renderer {
    device: Arc<Device>,
    pipelines: Pipelines,
    scene: Scene,
    environment: Environment,
    uniforms: Buffer,
    lights: Buffer,
    targets: Option<(Targets, DescriptorSet)>,
    queues: Option<Queues>,
    capacities: Capacities,
    feedback: Feedback,
    reports: VecDeque<Report>,
    previous: Option<Previous>,
    history: History,
    /// Whether the last frame heard of had a full queue that has grown since.
    is_growing: bool,
}

impl Renderer {
    /// Makes a renderer for a scene on the same device, under the built-in sky.
    pub fn new(device: &Arc<Device>, scene: Scene) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            pipelines: Pipelines::new(device)?,
            lights: light_buffer(device, &scene)?,
            scene,
            environment: Environment::sky(device)?,
            uniforms: Buffer::new(device, "the uniforms", size_of::<Frame>() as u64, Memory::Device)?,
            targets: None,
            queues: None,
            capacities: Capacities::default(),
            feedback: Feedback::default(),
            reports: VecDeque::new(),
            previous: None,
            history: History::default(),
            is_growing: false,
        })
    }

    /// The scene that is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Draws another scene from the next frame on.
    pub fn set_scene(&mut self, scene: Scene) -> Result<()> {
        self.lights = light_buffer(&self.device, &scene)?;
        (self.scene, self.queues, self.targets) = (scene, None, None);
        Ok(())
    }

    /// Lights the scene with another environment from the next frame on.
    pub fn set_environment(&mut self, environment: Environment) {
        (self.environment, self.targets) = (environment, None);
    }

    /// Resizes the queues. They still grow when they are found full.
    pub fn set_capacities(&mut self, capacities: Capacities) {
        self.capacities = capacities.grown_for(Capacities::NONE);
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
        let smooth = self.previous.as_ref().is_some_and(|previous| !previous.settings.antialiasing || self.history.is_complete());
        Ok(smooth && self.targets.is_some() && !self.is_growing && !self.feedback.is_waiting())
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
        let (mut targets, set) = self.take_targets(&settings)?;
        let mut queues = self.take_queues(&settings, path)?;
        let mut mailbox = self.feedback.mailbox(&self.device)?;
        let lights = frame_lights(&self.scene.lights, &settings, camera.eye);
        let mut frame = self.describe(camera, &settings, &targets, &queues, commands.frame());
        frame.light_count = lights.len() as u32;
        frame.distances = distances.map_or(0, Buffer::address).into();

        mailbox.timer.start(commands);
        self.update(commands, &frame, &lights, &targets, &queues);
        commands.bind_sets(&self.pipelines.layout, &[&set, &self.scene.textures.set]);
        let mut passes = Passes {
            commands,
            pipelines: &mut self.pipelines,
            timer: &mut mailbox.timer,
            scene: &self.scene,
            targets: &targets,
            queues: &queues,
            settings: &settings,
            span: (Stage::Geometry, "update"),
            mesh_group_size: knob("MESH", self.device.capabilities().preferred_mesh_group_size.clamp(32, layout::CLUSTER_SIZE)),
        };
        passes.geometry(frame.occlusion[0] != 0)?;
        passes.draw_blended()?;
        passes.shade()?;
        passes.commands.copy(&queues.tally, &mailbox.tally, 0);
        if settings.antialiasing {
            passes.antialias()?;
        }
        if distances.is_some() {
            passes.write_distances()?;
        }
        passes.finish();

        let sent = Sent { frame: commands.frame(), path, raster: settings.raster, counted: settings.count, room: queues.room };
        self.feedback.send(sent, mailbox);
        self.previous = Some(Previous { camera: *camera, settings, view: frame.camera });
        (self.scene.uploads, self.environment.uploads) = (Uploads::default(), Uploads::default());
        queues.is_used = true;
        targets.finish_frame();
        let picture = targets.picture.clone();
        (self.targets, self.queues) = (Some((targets, set)), Some(queues));
        Ok(picture)
    }

    /// Reads the records of complete frames, and grows the queues that they filled.
    fn listen(&mut self) -> Result<()> {
        while let Some(heard) = self.feedback.hear(&self.device)? {
            let before = self.capacities;
            self.capacities = before.grown_for(heard.demand);
            let has_grown = self.capacities != before || self.queues.as_ref().is_some_and(|queues| queues.room != heard.room);
            self.is_growing = heard.report.overflowed && has_grown;
            if self.is_growing {
                self.cut();
            }
            if self.reports.len() == MAX_REPORTS {
                self.reports.pop_front();
            }
            self.reports.push_back(heard.report);
        }
        Ok(())
    }

    fn take_targets(&mut self, settings: &Settings) -> Result<(Targets, DescriptorSet)> {
        let shape = TargetShape {
            size: settings.size,
            attachments: settings.raster == Raster::Hardware,
            blending: self.scene.features.has_coverage(layout::BLENDED),
            antialiasing: settings.antialiasing,
        };
        if let Some(kept) = self.targets.take().filter(|(targets, _)| targets.shape == shape) {
            return Ok(kept);
        }
        self.previous = None;
        self.cut();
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

    fn take_queues(&mut self, settings: &Settings, path: Path) -> Result<Queues> {
        let edge = self.software_edge(settings);
        let shape = RoundShape { capacities: self.capacities, path, software: edge > 0.0, hardware: edge < HUGE };
        match self.queues.take().filter(|queues| queues.shape == shape) {
            Some(kept) => Ok(kept),
            None => Queues::new(&self.device, shape, &self.scene.load, &self.scene.features),
        }
    }

    fn software_edge(&self, settings: &Settings) -> f32 {
        const TYPICAL: f32 = 16.0;
        match settings.raster {
            Raster::Auto => settings.software_edge.or(known_software_edge(self.device.capabilities())).unwrap_or(TYPICAL).min(HUGE),
            Raster::Hardware => 0.0,
        }
    }

    /// The frame's uniforms.
    fn describe(&mut self, camera: &Camera, settings: &Settings, targets: &Targets, queues: &Queues, number: u64) -> Frame {
        let picture_of = |settings: &Settings| Settings { time_passes: false, count: false, ..*settings };
        let previous = self.previous.as_ref();
        let moved = previous.is_none_or(|it| it.camera != *camera || picture_of(&it.settings) != picture_of(settings));
        let blend = if settings.antialiasing { self.history.advance(moved) } else { Blend::default() };
        let view = camera.view(settings.size, settings.lod_error, blend.jitter);
        let trusts_previous = settings.occlusion && previous.is_some_and(|it| it.settings.occlusion);
        Frame {
            camera: view,
            previous_camera: previous.map_or(view, |it| it.view),
            scene: self.scene.tables,
            rounds: [queues.round, layout::Round::default()],
            fragments: queues.fragments.address().into(),
            fragment_capacity: queues.room.fragments,
            lights: self.lights.address().into(),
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
        }
    }

    /// Everything that the CPU sends for a frame, once the frame before is done with it.
    fn update(&self, commands: &mut Commands, frame: &Frame, lights: &[Light], targets: &Targets, queues: &Queues) {
        commands.barrier(Work::Any);
        self.scene.uploads.record(commands);
        self.environment.uploads.record(commands);
        if !targets.is_used {
            commands.transition(&[&targets.picture], vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
            commands.transition(&[&targets.ids, &targets.depths], vk::ImageLayout::UNDEFINED, vk::ImageLayout::READ_ONLY_OPTIMAL);
        }
        commands.update(&self.uniforms, 0, bytemuck::bytes_of(frame));
        commands.update(&self.lights, 0, bytemuck::cast_slice(lights));
        queues.record_reset(commands);
    }
}

/// Has room for the scene's lights and a sun.
fn light_buffer(device: &Arc<Device>, scene: &Scene) -> Result<Buffer> {
    Ok(Buffer::new(device, "the lights", ((scene.lights.len() + 1) * size_of::<Light>()) as u64, Memory::Device)?)
}
