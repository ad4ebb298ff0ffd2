//! Punctual lights on the GPU: their records, their bins and their shadow views.

mod atlas;
mod cascades;
mod punctual;
mod shadows;

use std::sync::Arc;

use glam::Vec2;
use meshlet_gpu::{Buffer, Commands, Device, Memory};
use meshlet_shaders::layout::{Frame, LIGHT_TILE, Light, View};

pub(crate) use self::cascades::{Range, Splits};
use self::punctual::{Sky, Source};
use self::shadows::Shadows;
use crate::{Bounds, Camera, Result, Scene, Settings};

/// Binning costs a pass, which this many lights do not earn back.
const FEW_LIGHTS: usize = 3;

/// The settings that the buffers are made for.
#[derive(Clone, Copy, PartialEq)]
struct LightShape {
    size: [u32; 2],
    /// The error that shadow views accept, in their own texels; `None` without shadows.
    shadow_error: Option<f32>,
}

impl LightShape {
    fn new(settings: &Settings) -> Self {
        // The filter hides anything finer, and anything coarser would lift shadows off their casters.
        Self {
            size: settings.view_size(),
            shadow_error: settings.shadows.then_some(settings.lod_error.clamp(0.25, 1.0)),
        }
    }
}

pub(crate) struct Lights {
    shape: LightShape,
    sky: Sky,
    /// The shadow views that this frame draws, and their largest side.
    pub batches: Vec<[u32; 2]>,
    pub viewport: u32,
    sources: Vec<Source>,
    shadows: Option<Shadows>,
    /// What the shadow views last followed.
    followed: Option<(Camera, View, Range)>,
    is_sent: bool,
    light_buffer: Buffer,
    bin_buffer: Buffer,
    view_buffer: Buffer,
    batch_buffer: Buffer,
    atlas: Buffer,
}

impl Lights {
    pub fn new(device: &Arc<Device>, scene: &Scene, settings: &Settings) -> Result<Self> {
        let (shape, sky) = (LightShape::new(settings), Sky::new(settings));
        let sources = punctual::sources(&scene.lights, sky);
        let shadows = shape.shadow_error.map(|error| Shadows::new(&sources, scene, shape.size[1], error));
        let (views, texels) = shadows.as_ref().map_or((0, 0), |it| (it.views.len(), it.atlas_texels() as usize));
        let tiles: usize = shape.size.iter().map(|side| side.div_ceil(LIGHT_TILE) as usize).product();
        let tile_words = sources.len().div_ceil(32) + sources.len().div_ceil(32 * 32);
        let buffer = |name, bytes: usize| Buffer::new(device, name, bytes as u64, Memory::Device);
        Ok(Self {
            shape,
            sky,
            batches: Vec::new(),
            viewport: 0,
            light_buffer: buffer("the lights", sources.len() * size_of::<Light>())?,
            bin_buffer: buffer(
                "the lights' bins",
                if sources.len() > FEW_LIGHTS { tiles * tile_words * 4 } else { 0 },
            )?,
            view_buffer: buffer("the shadow views", views * size_of::<View>())?,
            batch_buffer: buffer("the shadow views", views * size_of::<[u32; 2]>())?,
            atlas: buffer("the shadows", texels * 4)?,
            sources,
            shadows,
            followed: None,
            is_sent: false,
        })
    }

    /// Follows lights that have moved or changed. `None` if lights have come or gone, or the settings call for other buffers.
    pub fn refreshed(mut self, scene: &Scene, settings: &Settings) -> Option<Self> {
        let sky = Sky::new(settings);
        if self.shape != LightShape::new(settings) {
            return None;
        }
        if !scene.changes.lights && self.sky == sky {
            return Some(self);
        }
        let sources =
            Some(punctual::sources(&scene.lights, sky)).filter(|sources| sources.len() == self.sources.len())?;
        for (light, (old, new)) in self.sources.iter().zip(&sources).enumerate() {
            // A light that only dims casts the same shadows.
            let is_same = Source { light: Light { intensity: old.light.intensity, ..new.light }, ..*new } == *old;
            if !is_same && self.shadows.as_mut().is_some_and(|shadows| !shadows.change_light(light, new)) {
                return None;
            }
        }
        Some(Self { sky, sources, followed: None, is_sent: false, ..self })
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

    /// Decides which shadow views this frame draws, given where the scene has changed. Returns whether any view has moved.
    pub fn plan(
        &mut self,
        camera: &Camera,
        settings: &Settings,
        visible: Range,
        scene: &Bounds,
        changes: &[Bounds],
    ) -> bool {
        let Some(shadows) = &mut self.shadows else { return false };
        let view = settings.view(camera, Vec2::ZERO);
        let followed = Some((*camera, view, visible));
        if shadows.follow_bounds(&self.sources, scene) | (std::mem::replace(&mut self.followed, followed) != followed) {
            shadows.follow(&self.sources, camera, &view, visible);
        }
        shadows.forget_within(changes);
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
            let with_views = |(index, source): (usize, &Source)| {
                let (first_view, view_count) = self.shadows.as_ref().map_or((0, 0), |shadows| shadows.views_of(index));
                Light { first_view, view_count, ..source.light }
            };
            let lights: Vec<_> = self.sources.iter().enumerate().map(with_views).collect();
            commands.update(&self.light_buffer, 0, bytemuck::cast_slice(&lights));
        }
        if let Some(shadows) = self.shadows.as_mut().filter(|shadows| shadows.views_changed) {
            commands.update(&self.view_buffer, 0, bytemuck::cast_slice(&shadows.views));
            shadows.views_changed = false;
        }
        commands.update(&self.batch_buffer, 0, bytemuck::cast_slice(&self.batches));
    }
}
