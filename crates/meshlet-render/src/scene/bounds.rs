//! Boxes in the world.

use glam::{BVec3, DAffine3, DVec3};
use meshlet_shaders::layout::Mesh;

/// A box aligned with the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its lowest corner.
    pub min: DVec3,
    /// Its highest corner.
    pub max: DVec3,
}

impl Default for Bounds {
    /// A box that holds nothing.
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub(crate) const UNIT: Self = Self { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) };
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub(crate) fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Empty for what is scaled to nothing, or lies beyond the reach of floats.
    pub(crate) fn of_mesh(mesh: &Mesh, transform: &DAffine3) -> Self {
        let bounds = Self::around(mesh.center.as_dvec3(), mesh.half_size.as_dvec3()).transformed(transform);
        if bounds.min != bounds.max && bounds.min.abs().max(bounds.max.abs()).cmplt(DVec3::splat(1e18)).all() {
            bounds
        } else {
            Self::EMPTY
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// A box round this one once it is transformed.
    pub(crate) fn transformed(self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::around(transform.transform_point3(self.center()), transform.matrix3.abs() * self.half_size())
    }

    /// Its centre.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Half its size on each axis.
    pub fn half_size(&self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    /// The distance from its centre to a corner.
    pub fn radius(&self) -> f64 {
        self.half_size().length()
    }

    /// Its eight corners.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        (0..8).map(|bits| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min))
    }
}
