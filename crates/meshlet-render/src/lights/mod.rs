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
    /// The lights, their bins, the shadow views, the batches of those and the atlas.
    buffers: [Buffer; 5],
}

impl Lights {
    /// The scene's lights as they are now. Whatever still holds of the old ones is kept, their shadows above all.
    pub fn fitting(old: Option<Self>, device: &Arc<Device>, scene: &Scene, settings: &Settings) -> Result<Self> {
        let (shape, sky) = (LightShape::new(settings), Sky::new(settings));
        let (old_sources, old_shadows, old_buffers) = match old.filter(|old| old.shape == shape) {
            Some(old) if !scene.changes.lights && old.sky == sky => return Ok(old),
            Some(old) => (old.sources, old.shadows, old.buffers.map(Some)),
            None => Default::default(),
        };
        let sources = punctual::sources(&scene.lights, sky);
        let shadows = shape.shadow_error.map(|error| {
            let shadows = old_shadows.unwrap_or_else(|| Shadows::new(scene, shape.size[1], error));
            shadows.for_lights(scene, &sources, &punctual::origins(&sources, &old_sources))
        });
        let (views, texels) = shadows.as_ref().map_or((0, 0), |it| (it.views.len(), it.atlas_texels() as usize));
        let tiles: usize = shape.size.iter().map(|side| side.div_ceil(LIGHT_TILE) as usize).product();
        let tile_words = sources.len().div_ceil(32) + sources.len().div_ceil(32 * 32);
        let buffer = |old: Option<Buffer>, name, bytes: usize| {
            let old = old.filter(|old| (bytes as u64..=2 * bytes as u64 + 4096).contains(&old.size()));
            old.map_or_else(|| Buffer::new(device, name, bytes as u64, Memory::Device), Ok)
        };
        let [lights, bins, view_list, batches, atlas] = old_buffers;
        let buffers = [
            buffer(lights, "the lights", sources.len() * size_of::<Light>())?,
            buffer(bins, "the lights' bins", if sources.len() > FEW_LIGHTS { tiles * tile_words * 4 } else { 0 })?,
            buffer(view_list, "the shadow views", views * size_of::<View>())?,
            buffer(batches, "the shadow views", views * size_of::<[u32; 2]>())?,
            buffer(atlas, "the shadows", texels * 4)?,
        ];
        Ok(Self {
            shape,
            sky,
            batches: Vec::new(),
            viewport: 0,
            sources,
            shadows,
            followed: None,
            is_sent: false,
            buffers,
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

    /// Draws every shadow view again, a few in each frame.
    pub fn refine_shadows(&mut self) {
        self.shadows.iter_mut().for_each(Shadows::refine);
    }

    pub fn are_refining(&self) -> bool {
        self.shadows.as_ref().is_some_and(Shadows::is_refining)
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
        [frame.lights, frame.light_bins, frame.shadow_views, frame.shadow_batches, frame.shadow_atlas] =
            self.buffers.each_ref().map(|buffer| buffer.address().into());
        frame.light_count = self.sources.len() as u32;
        frame.shadow_viewport = Vec2::splat(self.viewport as f32);
    }

    /// Sends what has changed.
    pub fn record_update(&mut self, commands: &mut Commands) {
        let [light_buffer, _, view_buffer, batch_buffer, _] = &self.buffers;
        if !std::mem::replace(&mut self.is_sent, true) {
            let with_views = |(index, source): (usize, &Source)| {
                let (first_view, view_count) = self.shadows.as_ref().map_or((0, 0), |shadows| shadows.views_of(index));
                Light { first_view, view_count, ..source.light }
            };
            let lights: Vec<_> = self.sources.iter().enumerate().map(with_views).collect();
            commands.update(light_buffer, 0, bytemuck::cast_slice(&lights));
        }
        if let Some(shadows) = self.shadows.as_mut().filter(|shadows| shadows.views_changed) {
            commands.update(view_buffer, 0, bytemuck::cast_slice(&shadows.views));
            shadows.views_changed = false;
        }
        commands.update(batch_buffer, 0, bytemuck::cast_slice(&self.batches));
    }
}
