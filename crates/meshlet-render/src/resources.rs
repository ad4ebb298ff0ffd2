//! What a frame draws with. Each part is kept for the next frame if it still fits the scene and the settings.

use std::sync::Arc;

use meshlet_gpu::{Buffer, Commands, Descriptor, DescriptorSet, Device, Memory};
use meshlet_shaders::layout::{self, Fragment, Frame};

use crate::bands::FragmentRoom;
use crate::camera::HUGE;
use crate::lights::Lights;
use crate::pipelines::Pipelines;
use crate::plan::Previous;
use crate::round::{Queues, RoundShape};
use crate::surface_shader::{SurfacePipeline, Surfaces};
use crate::targets::{TargetShape, Targets};
use crate::{Capacities, Environment, Path, Result, Scene, Settings};

/// The blended fragments that are kept at once, as a rule. A user's shader needs eight times the memory for each.
const USUAL_FRAGMENTS: u32 = 1 << 25;

/// The targets, with the set that names them and the frame that was last drawn to them.
pub(crate) struct Canvas {
    pub targets: Targets,
    pub uniforms: Buffer,
    pub set: DescriptorSet,
    pub previous: Option<Previous>,
}

/// A frame that fails drops them all, so that nothing counts as done that was never submitted.
pub(crate) struct Resources {
    pub canvas: Canvas,
    pub lights: Lights,
    /// The camera's queues, and the shadow views'.
    pub queues: [Queues; 2],
    pub fragment_room: FragmentRoom,
    pub fragments: Buffer,
    pub surfaces: Option<Surfaces>,
}

/// What the resources must fit.
pub(crate) struct Needs<'a> {
    pub device: &'a Arc<Device>,
    pub pipelines: &'a Pipelines,
    pub scene: &'a Scene,
    pub environment: &'a Environment,
    pub surface_shader: Option<&'a Arc<SurfacePipeline>>,
    pub settings: &'a Settings,
    pub path: Path,
    pub capacities: [Capacities; 2],
    pub is_for_host: bool,
}

impl Resources {
    pub fn fitting(old: Option<Self>, needs: &Needs) -> Result<Self> {
        let (canvas, lights, [camera_queues, shadow_queues], fragments, surfaces) =
            old.map_or_else(Default::default, |old| {
                (
                    Some(old.canvas),
                    Some(old.lights),
                    old.queues.map(Some),
                    Some((old.fragment_room, old.fragments)),
                    old.surfaces,
                )
            });
        let Needs { device, scene, settings, path, capacities, .. } = *needs;

        let shape = TargetShape {
            size: settings.view_size(),
            picture_size: if needs.is_for_host { [1, 1] } else { settings.size },
            attachments: !device.capabilities().atomics_64,
            blending: scene.features.has_coverage(layout::BLENDED),
            antialiasing: settings.antialiasing,
            keeps_colors: settings.antialiasing || needs.is_for_host,
            counts_overdraw: settings.show == crate::Show::Overdraw,
        };
        let canvas =
            canvas.filter(|canvas| canvas.targets.shape == shape).map_or_else(|| Canvas::new(shape, needs), Ok)?;

        let lights = Lights::fitting(lights, device, scene, settings)?;

        let edge = settings.software_edge.unwrap_or_default();
        let queues = |old: Option<Queues>, capacities, shadow_views| {
            let (load, features) = (scene.queue_load(), scene.features);
            let shape = RoundShape {
                capacities: Capacities { fragments: 0, ..capacities },
                load,
                features,
                path,
                software: edge > 0.0,
                hardware: edge < HUGE,
                shadow_views,
            };
            old.filter(|queues| queues.shape == shape).map_or_else(|| Queues::new(device, shape), Ok)
        };
        let queues = [
            queues(camera_queues, capacities[0], None)?,
            queues(shadow_queues, capacities[1], Some(lights.view_count()))?,
        ];

        let usual = if needs.surface_shader.is_some() { USUAL_FRAGMENTS / 8 } else { USUAL_FRAGMENTS };
        let room = FragmentRoom::new(shape.size, if shape.blending { capacities[0].fragments } else { 0 }, usual);
        let bytes = u64::from(room.fragments) * size_of::<Fragment>() as u64;
        let fragments = fragments.filter(|(old, _)| *old == room).map(|(_, buffer)| buffer);
        let fragments = fragments.map_or_else(|| Buffer::new(device, "blending", bytes, Memory::Device), Ok)?;

        let count = u64::from(shape.size[0] * room.bands.rows) + u64::from(room.fragments);
        let surfaces = needs.surface_shader.map(|shader| {
            surfaces.filter(|surfaces| surfaces.count == count).map_or_else(|| Surfaces::new(device, shader, count), Ok)
        });
        Ok(Self { canvas, lights, queues, fragment_room: room, fragments, surfaces: surfaces.transpose()? })
    }

    /// Empties what a frame adds to, and sends what it needs of the lights.
    pub fn record_update(&mut self, commands: &mut Commands) {
        self.canvas.targets.record_first_use(commands);
        self.queues[0].record_first_use(commands);
        self.lights.record_update(commands);
        if !self.lights.batches.is_empty() {
            self.queues[1].record_reset(commands);
        }
        self.surfaces.iter().for_each(|surfaces| surfaces.record_reset(commands));
    }

    /// Sets the uniforms and empties the camera's queues.
    pub fn record_view(&self, commands: &mut Commands, frame: &Frame) {
        commands.update(&self.canvas.uniforms, 0, bytemuck::bytes_of(frame));
        self.queues[0].record_reset(commands);
    }
}

impl Canvas {
    fn new(shape: TargetShape, needs: &Needs) -> Result<Self> {
        let targets = Targets::new(needs.device, shape)?;
        let uniforms = Buffer::new(needs.device, "the uniforms", size_of::<Frame>() as u64, Memory::Device)?;
        let descriptors = [
            Descriptor::Buffer(&uniforms, 0, uniforms.size()),
            Descriptor::Image(&targets.depths),
            Descriptor::Image(&targets.ids),
            Descriptor::Image(&targets.picture),
            Descriptor::Textures(&needs.environment.textures()),
        ];
        let set = DescriptorSet::new(&needs.pipelines.frame_layout, &descriptors)?;
        Ok(Self { targets, uniforms, set, previous: None })
    }
}
