//! Boxes in the world.

use glam::{BVec3, DAffine3, DVec3};

/// A box aligned with the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its lowest corner.
    pub min: DVec3,
    /// Its highest corner.
    pub max: DVec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub(crate) fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// A box round this one once it is transformed.
    pub(crate) fn transformed(self, transform: &DAffine3) -> Self {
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
