//! Drawing into a host engine's images, through its matrices.

use glam::{DMat3, DMat4, DQuat, DVec4, Mat4, Vec2};
use meshlet_gpu::{Attachment, vk};
use meshlet_shaders::layout::Frame;

use crate::{Camera, Error, Projection, Result, Settings};

/// A host's view and images, for [`Renderer::record_for_host`](crate::Renderer::record_for_host).
///
/// Every pixel of both images is overwritten, so draw the host's own things afterwards, testing against this depth.
/// Where nothing opaque is, depth is the far plane's. A perspective's far plane clips nothing: surfaces beyond it are
/// drawn, at its depth.
#[derive(Clone, Copy)]
pub struct HostFrame<'a> {
    /// A rotation and a translation, of either handedness.
    pub view_from_world: DMat4,
    /// A perspective or orthographic projection with depth from 0 to 1. It may be off-centre, jittered, infinite or
    /// of either handedness, but not sheared or oblique.
    pub clip_from_view: Mat4,
    /// Whether depth is 1 at the near plane.
    pub reversed_depth: bool,
    /// Whether the host draws with a viewport of negative height.
    pub flipped_viewport: bool,
    /// At least [`Settings::size`] large. An 8- or 10-bit `UNORM` format gets sRGB-encoded values, and any other gets
    /// linear ones. Colours are premultiplied by alpha.
    pub color: Attachment<'a>,
    /// As large, in any depth format.
    pub depth: Attachment<'a>,
}

/// What the last pass needs of a [`HostFrame`].
pub(crate) struct HostOutput<'a> {
    pub color: Attachment<'a>,
    pub depth: Attachment<'a>,
    depth_terms: [f32; 4],
    is_mirrored: bool,
}

impl<'a> HostFrame<'a> {
    /// The camera and lens that see what the matrices do. If they see the world mirrored, so does the last pass.
    pub(crate) fn translate(&self, settings: &Settings) -> Result<(Camera, Settings, HostOutput<'a>)> {
        let is_perspective = self.clip_from_view.z_axis.w != 0.0;
        let unit = if is_perspective { self.clip_from_view.z_axis.w.abs() } else { self.clip_from_view.w_axis.w };
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = self.clip_from_view / unit;
        let (offset, unused) = if is_perspective { (z, w) } else { (w, z) };
        let is_plain = [x.y, x.z, x.w, y.x, y.z, y.w, unused.x, unused.y, unused.w].iter().all(|term| *term == 0.0);
        Error::check(
            is_plain && (x.x * y.y).is_normal(),
            "the projection must be perspective or orthographic, without shear",
        )?;
        Error::check(settings.observer.is_none(), "an observer's view cannot go to a host's images")?;

        // Clip-space Z is `slope * distance + w.z`, where the distance is view-space Z times `ahead`.
        let near_depth = f32::from(self.reversed_depth);
        let ahead = if is_perspective { z.w } else { z.z.signum() * (1.0 - 2.0 * near_depth) };
        let slope = z.z * ahead;
        let (projection, depth_terms) = if is_perspective {
            let fov_y = 2.0 * y.y.abs().recip().atan();
            Error::check(
                (w.z > 0.0) == self.reversed_depth,
                "the projection does not have the depth order that was named",
            )?;
            (Projection::Perspective { fov_y, near: w.z / (near_depth - slope) }, [slope, w.z, 1.0, 0.0])
        } else {
            let [near, far] = [near_depth, 1.0 - near_depth].map(|depth| (depth - w.z) / slope);
            (Projection::Orthographic { half_height: y.y.abs().recip(), near, far }, [slope, w.z, 0.0, 1.0])
        };

        let world_from_view = self.view_from_world.inverse();
        let axes = DMat3::from_mat4(world_from_view);
        let is_affine = self.view_from_world.row(3).abs_diff_eq(DVec4::W, 1e-3);
        let is_rigid = is_affine && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-3);
        Error::check(is_rigid, "the view matrix must be a rotation and a translation")?;
        let flip = if self.flipped_viewport { -1.0 } else { 1.0 };
        let (up, back) = (axes.y_axis * f64::from(-y.y.signum() * flip), axes.z_axis * f64::from(-ahead));
        let right = up.cross(back);
        let is_mirrored = right.dot(axes.x_axis) * f64::from(x.x) < 0.0;
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, up, back)).normalize();

        let [width, height] = settings.size.map(|side| side as f32);
        let mirror =
            |[x, y]: [u32; 2]| [if is_mirrored { settings.size[0].wrapping_sub(x).wrapping_sub(1) } else { x }, y];
        let settings = Settings {
            shift: Vec2::new(offset.x, offset.y)
                * Vec2::new(if is_mirrored { -1.0 } else { 1.0 }, flip)
                * if is_perspective { ahead } else { 1.0 },
            pixel_aspect: (y.y * height / (x.x * width)).abs(),
            pick: settings.pick.map(mirror),
            ..*settings
        };
        let camera = Camera { eye: world_from_view.w_axis.truncate(), rotation, projection };
        Ok((camera, settings, HostOutput { color: self.color, depth: self.depth, depth_terms, is_mirrored }))
    }
}

impl HostOutput<'_> {
    pub fn describe(&self, frame: &mut Frame) {
        type Format = vk::Format;
        let plain = [
            Format::R8G8B8A8_UNORM,
            Format::B8G8R8A8_UNORM,
            Format::A8B8G8R8_UNORM_PACK32,
            Format::A2B10G10R10_UNORM_PACK32,
            Format::A2R10G10B10_UNORM_PACK32,
        ];
        frame.host_encodes = plain.contains(&self.color.format()).into();
        frame.host_depth = self.depth_terms;
        frame.host_mirrors = self.is_mirrored.into();
    }
}
