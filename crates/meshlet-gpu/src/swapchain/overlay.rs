//! Drawing egui's output over a window's picture.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, ColorImage, ImageData, TextureId, TextureOptions, TexturesDelta};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, RendererError};

use super::{Swapchain, Target};
use crate::queue::FRAMES_IN_FLIGHT;
use crate::retire::Owned;
use crate::{Commands, Device, Error, Image, Queue, Result};

/// What egui has made of one frame.
pub struct OverlayFrame {
    /// Its triangles.
    pub primitives: Vec<ClippedPrimitive>,
    /// The textures that have changed since the last one.
    pub textures: TexturesDelta,
    /// The scale of the triangles.
    pub pixels_per_point: f32,
}

/// A swapchain that shows a picture with a user interface over it and beside it.
pub struct Overlay {
    /// First, since dropping it waits for the GPU and the renderer frees its objects at once.
    pub swapchain: Swapchain,
    renderer: Renderer<DefaultAllocator>,
    /// What each of its textures holds.
    images: HashMap<TextureId, Arc<ColorImage>>,
    /// For the renderer's uploads.
    pool: Owned<vk::CommandPool>,
    device: Arc<Device>,
}

impl Overlay {
    /// Takes over a swapchain.
    pub fn new(swapchain: Swapchain) -> Result<Self> {
        let device = swapchain.device.clone();
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: swapchain.format()?.format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let options = Options { in_flight_frames: FRAMES_IN_FLIGHT, ..Options::default() };
        let renderer =
            Renderer::with_default_allocator(&device.raw_instance, device.physical, device.raw.clone(), mode, options);
        let pool = device.command_pool()?;
        Ok(Self { swapchain, renderer: renderer.map_err(failed)?, images: HashMap::new(), pool, device })
    }

    /// As [`Swapchain::present`], but the picture, if there is one, keeps its size and is at the top left, on
    /// black. Every call must be given the same queue.
    pub fn present(
        &mut self,
        queue: &mut Queue,
        window_size: [u32; 2],
        picture: Option<&Image>,
        mut frame: OverlayFrame,
        before: impl FnOnce(),
    ) -> Result<bool> {
        let (set, free) = (std::mem::take(&mut frame.textures.set), std::mem::take(&mut frame.textures.free));
        set.iter().try_for_each(|(id, deltas)| self.set_texture(*id, deltas))?;
        let is_stale = self.swapchain.present_drawn(queue, window_size, before, |commands, target| {
            target.clear(commands);
            if let Some(picture) = picture {
                let [width, height] = picture.shape().size;
                let shown = [width.min(target.size[0]), height.min(target.size[1])];
                target.blit(commands, picture, shown, shown);
            }
            record(&mut self.renderer, commands, target, &frame)
        })?;
        for id in free {
            self.device.wait_idle()?;
            self.images.remove(&id);
            self.renderer.free_texture(id).map_err(failed)?;
        }
        Ok(is_stale)
    }

    /// Always sends the whole image. To change a part, the renderer would take the texture from the undefined layout,
    /// which lets a driver discard the rest.
    fn set_texture(&mut self, id: TextureId, deltas: &[ImageDelta]) -> Result<()> {
        let image = self.images.entry(id).or_default();
        for ImageDelta { image: ImageData::Color(part), pos, .. } in deltas {
            match *pos {
                None => *image = part.clone(),
                Some([left, top]) => {
                    let ColorImage { size: [width, _], pixels, .. } = Arc::make_mut(image);
                    for (y, row) in (top..).zip(part.pixels.chunks(part.width().max(1))) {
                        pixels[y * *width + left..][..row.len()].copy_from_slice(row);
                    }
                }
            }
        }
        // The renderer frees the old texture at once.
        self.device.wait_idle()?;
        let whole = ImageDelta::full(image.clone(), TextureOptions::LINEAR);
        self.renderer.set_texture(*self.device.queue()?, self.pool.raw, id, &whole).map_err(failed)
    }
}

fn record(
    renderer: &mut Renderer<DefaultAllocator>,
    commands: &mut Commands,
    target: &mut Target,
    frame: &OverlayFrame,
) -> Result<()> {
    if frame.primitives.is_empty() {
        return Ok(());
    }
    target.change_layout(commands, vk::ImageLayout::ATTACHMENT_OPTIMAL);
    let extent = vk::Extent2D { width: target.size[0], height: target.size[1] };
    let colors = [vk::RenderingAttachmentInfo::default()
        .image_view(target.view)
        .image_layout(target.layout)
        .load_op(vk::AttachmentLoadOp::LOAD)
        .store_op(vk::AttachmentStoreOp::STORE)];
    let info = vk::RenderingInfo::default().render_area(extent.into()).layer_count(1).color_attachments(&colors);
    // SAFETY: the command buffer is recording, and the view is of the renderer's format and in the layout named.
    // The renderer has a set of buffers for each frame that the queue keeps in flight.
    unsafe {
        commands.device.raw.cmd_begin_rendering(commands.raw, &info);
        let drawn = renderer.cmd_draw(commands.raw, extent, frame.pixels_per_point, &frame.primitives);
        commands.device.raw.cmd_end_rendering(commands.raw);
        drawn.map_err(failed)
    }
}

fn failed(error: RendererError) -> Error {
    match error {
        RendererError::Vulkan(result) => result.into(),
        other => Error::Window(other.to_string()),
    }
}
