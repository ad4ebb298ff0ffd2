//! A window's image while it is being filled.

use ash::vk;

use crate::{Commands, Device, Image, Work};

/// The one level of a window's image.
pub(super) const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub(super) struct Target<'a> {
    pub device: &'a Device,
    pub image: vk::Image,
    #[cfg_attr(not(feature = "egui"), expect(dead_code, reason = "only the overlay draws to it"))]
    pub view: vk::ImageView,
    pub size: [u32; 2],
    pub layout: vk::ImageLayout,
}

impl Target<'_> {
    pub fn change_layout(&mut self, commands: &mut Commands, layout: vk::ImageLayout) {
        commands.transition_raw(&[(self.image, WHOLE)], std::mem::replace(&mut self.layout, layout), layout);
    }

    /// Stretches the top left of an image in the general layout over the top left of this one.
    pub fn blit(&mut self, commands: &mut Commands, from: &Image, from_size: [u32; 2], to_size: [u32; 2]) {
        let corners = |[x, y]: [u32; 2]| [vk::Offset3D::default(), vk::Offset3D { x: x as i32, y: y as i32, z: 1 }];
        let region = [vk::ImageBlit {
            src_subresource: from.shape().level(0),
            src_offsets: corners(from_size),
            dst_subresource: from.shape().level(0),
            dst_offsets: corners(to_size),
        }];
        commands.barrier(Work::Any);
        self.change_layout(commands, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let (device, from, layout) = (&self.device.raw, from.handle.raw, vk::ImageLayout::GENERAL);
        // SAFETY: the command buffer is recording, and both images are in the layouts named.
        unsafe {
            device.cmd_blit_image(commands.raw, from, layout, self.image, self.layout, &region, vk::Filter::NEAREST)
        };
    }
}
