//! Punctual lights on the GPU: their records, their bins and their shadow views.

mod atlas;
mod cascades;
mod punctual;
mod shadows;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use meshlet_gpu::{Buffer, Commands, Device, Memory};
use meshlet_shaders::layout::{Frame, LIGHT_TILE, Light, View};

pub(crate) use self::cascades::Range;
use self::punctual::Source;
use self::shadows::Shadows;
use crate::{Camera, Result, Scene, Settings};

/// Binning costs a pass, which this many lights do not earn back.
const FEW_LIGHTS: usize = 3;

/// The settings that lights depend on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LightShape {
    size: [u32; 2],
    sun: Option<Vec3>,
    exposure: f32,
    /// The error that shadow views accept, in their own texels; `None` without shadows.
    shadow_error: Option<f32>,
}

impl LightShape {
    pub fn new(settings: &Settings) -> Self {
        // The filter hides anything finer, and anything coarser would lift shadows off their casters.
        let shadow_error = settings.shadows.then_some(settings.lod_error.clamp(0.25, 1.0));
        Self { size: settings.size, sun: settings.sun, exposure: settings.exposure, shadow_error }
    }
}

pub(crate) struct Lights {
    pub shape: LightShape,
    /// The shadow views that this frame draws, and their largest side.
    pub batches: Vec<[u32; 2]>,
    pub viewport: u32,
    sources: Vec<Source>,
    shadows: Option<Shadows>,
    /// What the shadow views last followed.
    followed: Option<(Camera, Range)>,
    is_sent: bool,
    light_buffer: Buffer,
    bin_buffer: Buffer,
    view_buffer: Buffer,
    batch_buffer: Buffer,
    atlas: Buffer,
}

impl Lights {
    pub fn new(device: &Arc<Device>, scene: &Scene, shape: LightShape) -> Result<Self> {
        let mut sources = punctual::sources(&scene.lights, shape.sun, shape.exposure.exp2());
        let shadows = shape.shadow_error.map(|error| Shadows::new(&mut sources, scene, shape.size[1], error));
        let (views, texels) = shadows.as_ref().map_or((0, 0), |it| (it.views.len(), it.atlas_texels() as usize));
        let tiles: usize = shape.size.iter().map(|side| side.div_ceil(LIGHT_TILE) as usize).product();
        let tile_words = sources.len().div_ceil(32) + sources.len().div_ceil(32 * 32);
        let buffer = |name, bytes: usize| Buffer::new(device, name, bytes as u64, Memory::Device);
        Ok(Self {
            shape,
            batches: Vec::new(),
            viewport: 0,
            light_buffer: buffer("the lights", sources.len() * size_of::<Light>())?,
            bin_buffer: buffer("the lights' bins", if sources.len() > FEW_LIGHTS { tiles * tile_words * 4 } else { 0 })?,
            view_buffer: buffer("the shadow views", views * size_of::<View>())?,
            batch_buffer: buffer("the shadow views", views * size_of::<[u32; 2]>())?,
            atlas: buffer("the shadows", texels * 4)?,
            sources,
            shadows,
            followed: None,
            is_sent: false,
        })
    }

    pub fn are_binned(&self) -> bool {
        self.sources.len() > FEW_LIGHTS
    }

    pub fn view_count(&self) -> u32 {
        self.shadows.as_ref().map_or(0, |shadows| shadows.views.len() as u32)
    }

    pub fn have_cascades(&self) -> bool {
        self.shadows.as_ref().is_some_and(Shadows::has_cascades)
    }

    /// Makes the next frame draw every shadow view again.
    pub fn forget_shadows(&mut self) {
        self.shadows.iter_mut().for_each(Shadows::forget);
    }

    /// Decides which shadow views this frame draws. Returns whether any view has changed.
    pub fn plan(&mut self, camera: &Camera, visible: Range) -> bool {
        let Some(shadows) = &mut self.shadows else { return false };
        if self.followed.replace((*camera, visible)) != Some((*camera, visible)) {
            shadows.follow(&self.sources, camera, &camera.view(self.shape.size, 1.0, Vec2::ZERO), visible);
        }
        (self.batches, self.viewport) = shadows.take_batches();
        shadows.views_changed
    }

    pub fn describe(&self, frame: &mut Frame) {
        frame.lights = self.light_buffer.address().into();
        frame.light_count = self.sources.len() as u32;
        frame.light_bins = self.bin_buffer.address().into();
        frame.shadow_views = self.view_buffer.address().into();
        frame.shadow_batches = self.batch_buffer.address().into();
        frame.shadow_atlas = self.atlas.address().into();
        frame.shadow_viewport = Vec2::splat(self.viewport as f32);
    }

    /// Sends what has changed.
    pub fn record_update(&mut self, commands: &mut Commands) {
        if !std::mem::replace(&mut self.is_sent, true) {
            let lights: Vec<_> = self.sources.iter().map(|source| source.light).collect();
            commands.update(&self.light_buffer, 0, bytemuck::cast_slice(&lights));
        }
        if let Some(shadows) = self.shadows.as_mut().filter(|shadows| shadows.views_changed) {
            commands.update(&self.view_buffer, 0, bytemuck::cast_slice(&shadows.views));
            shadows.views_changed = false;
        }
        commands.update(&self.batch_buffer, 0, bytemuck::cast_slice(&self.batches));
    }
}
