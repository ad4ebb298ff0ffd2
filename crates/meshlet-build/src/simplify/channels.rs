//! The attributes that count in the error, and what a change in each is worth as a length.

use glam::{Vec3A, Vec4, Vec4Swizzles};

use crate::vertices::{Attribute, Field, Vertices};

/// The corners of triangles that a typical collapse sums over. Dividing by it turns a sum of squares into a mean.
const CORNERS: f32 = 12.0;
/// The error of a change of one in a normal's component, as a share of the triangle's size.
const NORMAL: f32 = 0.16;
/// A triangle across which the normal changes by this much counts half. Past it, more change looks little worse.
const SATURATION: f32 = 0.3;
/// The same for a colour's.
const COLOR: f32 = 0.2;
/// How far a vertex is taken to move when all of its weight goes to another joint, in radii of a joint's vertices.
const JOINT_TRAVEL: f32 = 0.3;

/// Up to four channels that are fitted together.
#[derive(Clone, Copy)]
pub(super) enum Block {
    /// Rewritten after simplifying.
    Stored(Field),
    /// With the length that a change of one stands for.
    Skin(f32),
    Morph(f32),
}

impl Block {
    /// The blocks of a mesh, for a patch whose coordinates are grid units times `scale`.
    pub fn all(pool: &Vertices, scale: f32) -> Vec<Self> {
        let mut blocks: Vec<_> = pool.fields.iter().copied().map(Self::Stored).collect();
        if !pool.deformation.influences.is_empty() {
            blocks.push(Self::Skin(pool.deformation.joint_radius * JOINT_TRAVEL * scale));
        }
        if !pool.deformation.targets.is_empty() {
            blocks.push(Self::Morph(scale));
        }
        blocks
    }

    #[inline]
    pub fn value(self, pool: &Vertices, id: u32, point: u32) -> Vec4 {
        match self {
            Self::Stored(field) => pool.value(id, field),
            Self::Skin(_) => pool.deformation.skin_signature(point as usize),
            Self::Morph(_) => pool.deformation.morph_signature(point as usize),
        }
    }

    /// Whether a jump in it along an edge is a line that shows, and that must keep its course.
    pub fn draws_seams(self) -> bool {
        matches!(self, Self::Stored(field) if field.attribute != Attribute::Normal)
    }

    /// The squared length that a change of one in each channel is worth, on a triangle with this slope, doubled
    /// area and squared longest edge. A sliver's steep slope comes with a small weight.
    #[inline]
    pub fn weight(self, pool: &Vertices, [x, y, z]: [Vec4; 3], area: f32, edge: f32) -> Vec4 {
        let height = area * area / edge;
        match self {
            Self::Stored(field) => match field.attribute {
                Attribute::Normal => {
                    let turn = (x * x + y * y + z * z).element_sum() * height;
                    Vec4::splat(area * (NORMAL * SATURATION).powi(2) / (SATURATION.powi(2) + turn))
                }
                Attribute::Color => Vec4::splat(height * COLOR * COLOR),
                Attribute::Uv => {
                    // How far the texture slides over the surface. A triangle is taken to span at least one texel.
                    let [first, second] = pool.uv_texels.map(|texels| texels.map_or(1.0, |texels| texels * texels));
                    let steepness = x * x + y * y + z * z;
                    let least = (Vec4::new(first, first, second, second) * edge).recip();
                    (((steepness + steepness.yxwz()) * 0.5).max(least) * CORNERS).recip()
                }
            },
            Self::Skin(length) | Self::Morph(length) => Vec4::splat(length * length * height / (edge * CORNERS)),
        }
    }
}

/// A fitted value made fit to store, or `None` if it is useless.
pub(super) fn repair(attribute: Attribute, fitted: Vec4, old: Vec4) -> Option<Vec4> {
    let value = match attribute {
        Attribute::Normal => Vec3A::from_vec4(fitted).try_normalize()?.extend(0.0),
        Attribute::Uv => fitted,
        Attribute::Color => fitted.clamp(old.min(Vec4::ZERO), old.max(Vec4::ONE)),
    };
    fitted.is_finite().then_some(value)
}
