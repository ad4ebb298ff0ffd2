//! A window's image while it is being filled.

use ash::vk;

use crate::commands::record;
use crate::{Commands, Image, Work};

/// The one level of a window's image.
pub(super) const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub(super) struct Target {
    pub image: vk::Image,
    #[cfg_attr(not(feature = "egui"), expect(dead_code, reason = "only the overlay draws to it"))]
    pub view: vk::ImageView,
    pub size: [u32; 2],
    pub layout: vk::ImageLayout,
}

impl Target {
    pub fn change_layout(&mut self, commands: &mut Commands, layout: vk::ImageLayout) {
        commands.transition_raw(&[(self.image, WHOLE)], std::mem::replace(&mut self.layout, layout), layout);
    }

    #[cfg(feature = "egui")]
    pub fn clear(&mut self, commands: &mut Commands) {
        self.change_layout(commands, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let black = vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] };
        record!(commands.raw.cmd_clear_color_image(self.image, self.layout, &black, &[WHOLE]));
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
        let (from, layout) = (from.handle.raw, vk::ImageLayout::GENERAL);
        record!(commands.raw.cmd_blit_image(from, layout, self.image, self.layout, &region, vk::Filter::NEAREST));
    }
}
