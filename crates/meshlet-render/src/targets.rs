//! Everything whose size follows the picture's.

use std::sync::Arc;

use meshlet_gpu::{AttachmentFormats, Buffer, Commands, Device, Image, ImageShape, Memory, vk};
use meshlet_shaders::layout::{Frame, PYRAMID_LEVELS};

use crate::Result;

pub(crate) const ATTACHMENT_FORMATS: AttachmentFormats =
    AttachmentFormats { color: vk::Format::R32_UINT, depth: vk::Format::D32_SFLOAT, test: vk::CompareOp::GREATER };

/// What the targets are made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TargetShape {
    /// Of one view.
    pub size: [u32; 2],
    pub picture_size: [u32; 2],
    /// Whether the visibility buffer is a pair of attachments.
    pub attachments: bool,
    pub blending: bool,
    pub antialiasing: bool,
    /// Whether shading writes colours for a later pass.
    pub keeps_colors: bool,
    pub counts_overdraw: bool,
}

/// What a shape does not need is as small as it can be.
pub(crate) struct Targets {
    pub shape: TargetShape,
    pub picture: Arc<Image>,
    pub ids: Image,
    pub depths: Image,
    visibility: Buffer,
    fragment_heads: Buffer,
    farthest_fragments: Buffer,
    colors: Buffer,
    overdraw: Buffer,
    /// The previous frame's and this one's, in turns.
    pyramids: [Buffer; 2],
    history: [Buffer; 2],
    is_used: bool,
}

impl Targets {
    pub fn new(device: &Arc<Device>, shape: TargetShape) -> Result<Self> {
        type Usage = vk::ImageUsageFlags;
        let image = |name, size, format, usage| Image::new(device, name, ImageShape { size, levels: 1, format }, usage);
        let attachment_size = if shape.attachments { shape.size } else { [1, 1] };
        // Clearing writes two pixels at a time.
        let pixels = (u64::from(shape.size[0]) * u64::from(shape.size[1])).next_multiple_of(2);
        let buffer = |name, needed: bool, bytes: u64| {
            Buffer::new(device, name, u64::from(needed) * pixels * bytes, Memory::Device)
        };
        let pyramid_bytes = u64::from(pyramid_offsets(shape.size)[PYRAMID_LEVELS as usize]) * 4;
        let pyramid = || Buffer::new(device, "the depth pyramid", pyramid_bytes, Memory::Device);
        let history = || buffer("anti-aliasing", shape.antialiasing, 8);
        let AttachmentFormats { color, depth, .. } = ATTACHMENT_FORMATS;
        Ok(Self {
            shape,
            picture: Arc::new(image(
                "the picture",
                shape.picture_size,
                vk::Format::R8G8B8A8_UNORM,
                Usage::STORAGE | Usage::TRANSFER_SRC,
            )?),
            ids: image("the visibility buffer", attachment_size, color, Usage::COLOR_ATTACHMENT | Usage::SAMPLED)?,
            depths: image(
                "the visibility buffer",
                attachment_size,
                depth,
                Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED,
            )?,
            visibility: buffer("the visibility buffer", !shape.attachments, 8)?,
            fragment_heads: buffer("blending", shape.blending, 4)?,
            farthest_fragments: buffer("blending", shape.blending, 4)?,
            colors: buffer("the colours", shape.keeps_colors, 8)?,
            overdraw: buffer("the overdraw", shape.counts_overdraw, 4)?,
            pyramids: [pyramid()?, pyramid()?],
            history: [history()?, history()?],
            is_used: false,
        })
    }

    /// A frame with these targets and nothing else.
    pub fn frame(&self) -> Frame {
        Frame {
            size: self.shape.size.into(),
            visibility: self.visibility.address().into(),
            fragment_heads: self.fragment_heads.address().into(),
            farthest_fragments: self.farthest_fragments.address().into(),
            colors: self.colors.address().into(),
            overdraw: self.overdraw.address().into(),
            pyramids: self.pyramids.each_ref().map(|buffer| buffer.address().into()),
            history: self.history.each_ref().map(|buffer| buffer.address().into()),
            pyramid_offsets: pyramid_offsets(self.shape.size),
            ..Frame::default()
        }
    }

    /// Puts the images into their layouts, unless an earlier frame has.
    pub fn record_first_use(&mut self, commands: &mut Commands) {
        if !std::mem::replace(&mut self.is_used, true) {
            commands.transition(&[&self.picture], vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
            commands.transition(
                &[&self.ids, &self.depths],
                vk::ImageLayout::UNDEFINED,
                vk::ImageLayout::READ_ONLY_OPTIMAL,
            );
        }
    }

    /// Makes this frame's pyramid and history the previous frame's.
    pub fn swap(&mut self) {
        self.pyramids.reverse();
        self.history.reverse();
    }
}

/// Level 0 would be the pixels themselves, and takes no room.
fn pyramid_offsets([width, height]: [u32; 2]) -> [u32; PYRAMID_LEVELS as usize + 1] {
    let mut offsets = [0; PYRAMID_LEVELS as usize + 1];
    for level in 1..PYRAMID_LEVELS as usize {
        offsets[level + 1] = offsets[level] + width.div_ceil(1 << level) * height.div_ceil(1 << level);
    }
    offsets
}
