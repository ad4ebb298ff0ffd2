//! Cameras, and the views that shaders see them as.

use glam::{DMat3, DQuat, DVec3, Vec2, Vec3};
use meshlet_format::scene::Projection;
use meshlet_shaders::layout::View;

use crate::{Bounds, Error, Result};

/// Stands in for infinity in shaders, which need not handle the real one.
pub(crate) const HUGE: f32 = 1e30;

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// Unrotated, it looks down -Z with Y up.
    pub rotation: DQuat,
    /// Its lens.
    pub projection: Projection,
}

impl Camera {
    /// The vertical field of view of a camera that the scene does not give, in radians.
    pub const DEFAULT_FOV: f32 = std::f32::consts::FRAC_PI_3;

    /// An upright camera that looks at a point.
    pub fn look_at(eye: DVec3, target: DVec3, projection: Projection) -> Self {
        Self::look_along(eye, target - eye, DVec3::Y, projection)
    }

    /// A camera that looks in a direction, with its top as near to `up` as can be.
    pub fn look_along(eye: DVec3, forward: DVec3, up: DVec3, projection: Projection) -> Self {
        let back = -forward.normalize_or(DVec3::NEG_Z);
        let across = |up: DVec3| Some(up.normalize_or_zero().cross(back)).filter(|right| right.length() > 1e-9);
        // Looking straight down, the top is -Z.
        let right = across(up).or(across(DVec3::NEG_Z * back.y)).unwrap_or(back.any_orthonormal_vector()).normalize();
        Self { eye, rotation: DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)), projection }
    }

    /// The way it looks.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// The camera that looks the same way at a box's centre, and sees all of it in a picture of this size.
    pub fn framing(mut self, bounds: &Bounds, [width, height]: [u32; 2]) -> Self {
        const FILL: f64 = 0.9;
        let corners = || bounds.corners().map(|corner| self.rotation.inverse() * (corner - bounds.center()));
        let reach = |corner: DVec3| (corner.x.abs() * f64::from(height) / f64::from(width)).max(corner.y.abs()) / FILL;
        let distance = match self.projection {
            Projection::Perspective { fov_y, .. } => corners()
                .map(|corner| corner.z + reach(corner) / (f64::from(fov_y) / 2.0).tan())
                .fold(f64::MIN_POSITIVE, f64::max),
            Projection::Orthographic { near, far, .. } => {
                let (half_height, distance) =
                    (corners().map(reach).fold(1e-20, f64::max) as f32, 2.0 * bounds.radius() as f32 + near);
                self.projection = Projection::Orthographic { half_height, near, far: far.max(2.0 * distance - near) };
                distance.into()
            }
        };
        self.eye = bounds.center() - self.forward() * distance;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        let placed = self.eye.as_vec3().is_finite() && (self.rotation.length() - 1.0).abs() < 1e-3;
        Error::check(placed, "the camera needs a finite position and a normalized rotation")?;
        match self.projection {
            Projection::Perspective { fov_y, near } => {
                Error::check(
                    fov_y > 0.0 && fov_y < std::f32::consts::PI,
                    "the field of view must be between 0 and 180 degrees",
                )?;
                Error::check(near > 0.0 && near.is_finite(), "the near plane must be in front of the camera")
            }
            Projection::Orthographic { half_height, near, far } => Error::check(
                half_height > 0.0 && near < far && (half_height + far - near).is_finite(),
                "an orthographic camera needs a height, and a far plane beyond its near one",
            ),
        }
    }

    /// The view for a picture of this size, shifted by `jitter` pixels.
    pub(crate) fn view(&self, size: [u32; 2], lod_error: f32, jitter: Vec2) -> View {
        let size = Vec2::new(size[0] as f32, size[1] as f32);
        let (half_height, near, far, orthographic) = match self.projection {
            Projection::Perspective { fov_y, near } => ((fov_y / 2.0).tan(), near, HUGE, false),
            Projection::Orthographic { half_height, near, far } => (half_height, near, far, true),
        };
        let focal = size.y / 2.0 / half_height;
        let axis = |axis: DVec3| (self.rotation.normalize() * axis).as_vec3();
        let (eye, eye_low) = split(self.eye);
        let mut view = View {
            right: axis(DVec3::X),
            down: axis(DVec3::NEG_Y),
            forward: axis(DVec3::NEG_Z),
            eye,
            eye_low,
            near,
            far,
            orthographic: orthographic.into(),
            focal,
            lod_focal: (focal / lod_error.abs()).min(HUGE),
            jitter: jitter * 2.0 / size,
            size,
            depth_scale: 1.0 / (far - near),
            ..View::default()
        };
        set_lens(&mut view, 1.0, Vec2::ZERO);
        view
    }
}

/// Gives a view its pixels' shape, and moves its centre in normalized device coordinates.
pub(crate) fn set_lens(view: &mut View, pixel_aspect: f32, shift: Vec2) {
    view.scale = view.focal * 2.0 / view.size / Vec2::new(pixel_aspect, 1.0);
    view.offset = shift + view.jitter;
    let slope = if view.orthographic != 0 { Vec2::ZERO } else { 1.0 + view.offset.abs() };
    view.plane_scale = (view.scale * view.scale + slope * slope).map(f32::sqrt);
}

/// As `view.glsl` has it.
pub(crate) fn unproject(view: &View, pixel: Vec2, distance: f32) -> Vec3 {
    let side = (pixel / view.size * 2.0 - 1.0 - view.offset) / view.scale
        * if view.orthographic != 0 { 1.0 } else { distance };
    view.right * side.x + view.down * side.y + view.forward * distance
}

/// As `view.glsl` has it.
pub(crate) fn distance_at(view: &View, depth: f32) -> f32 {
    if view.orthographic != 0 { view.far - depth / view.depth_scale } else { view.near / depth }
}

/// As `bounds.glsl` has it, for a centre relative to the eye.
pub(crate) fn is_sphere_outside(view: &View, center: Vec3, radius: f32) -> bool {
    let center = Vec3::new(view.right.dot(center), view.down.dot(center), view.forward.dot(center));
    let (w, distance) = if view.orthographic != 0 { (1.0, center.z) } else { (center.z, center.length()) };
    let beyond_sides = (center.truncate() * view.scale + view.offset * w).abs() - w;
    distance - radius > view.far || center.z + radius < view.near || beyond_sides.cmpgt(radius * view.plane_scale).any()
}

/// A position as two floats whose sum keeps its precision far from the origin.
pub(crate) fn split(position: DVec3) -> (Vec3, Vec3) {
    let rounded = position.as_vec3();
    (rounded, (position - rounded.as_dvec3()).as_vec3())
}
