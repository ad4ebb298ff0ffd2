//! Quadratic error functions, after Garland and Heckbert, and linear fits of attributes, after Hoppe.
//!
//! A quadric is measured from its own point, which keeps `f32` exact enough for errors far below an edge's length.

use std::ops::{Add, AddAssign, Mul};

use glam::{Mat4, Vec3A, Vec3Swizzles, Vec4};

/// How strongly a minimum is drawn to the guess, relative to the quadric's own steepness.
const PULL: f32 = 2e-3;

/// The function `x · A x + 2 linear · x + constant`, with a symmetric `A`.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    /// XX, YY and ZZ.
    diagonal: Vec3A,
    /// XY, YZ and ZX.
    mixed: Vec3A,
    /// With the constant in W.
    linear: Vec4,
}

/// The sum of each argument's lanes.
#[inline(always)]
fn sums(a: Vec4, b: Vec4, c: Vec4, d: Vec4) -> Vec4 {
    let rows = Mat4::from_cols(a, b, c, d).transpose();
    (rows.x_axis + rows.y_axis) + (rows.z_axis + rows.w_axis)
}

impl Quadric {
    #[inline]
    pub fn constant(constant: f32) -> Self {
        Self { linear: Vec4::new(0.0, 0.0, 0.0, constant), ..Self::default() }
    }

    /// The squared distance from a plane through the origin, times the normal's squared length.
    #[inline]
    pub fn plane(normal: Vec3A) -> Self {
        Self { diagonal: normal * normal, mixed: normal * normal.yzx(), ..Self::default() }
    }

    /// The weighted sum over four channels of `(slope · x + value)²`.
    #[inline(always)]
    pub fn channels([x, y, z]: [Vec4; 3], value: Vec4, weight: Vec4) -> Self {
        let (wx, wy, wz) = (weight * x, weight * y, weight * z);
        Self {
            diagonal: Vec3A::from_vec4(sums(wx * x, wy * y, wz * z, Vec4::ZERO)),
            mixed: Vec3A::from_vec4(sums(wx * y, wy * z, wz * x, Vec4::ZERO)),
            linear: sums(wx * value, wy * value, wz * value, weight * value * value),
        }
    }

    /// Adds a quadric that is zero and level at the origin.
    #[inline]
    pub fn add_centered(&mut self, other: &Self) {
        self.diagonal += other.diagonal;
        self.mixed += other.mixed;
    }

    #[inline]
    fn times(&self, x: Vec3A) -> Vec3A {
        self.diagonal * x + self.mixed * x.yzx() + (self.mixed * x).zxy()
    }

    /// Half the gradient.
    #[inline]
    fn slope(&self, x: Vec3A) -> Vec3A {
        self.times(x) + Vec3A::from_vec4(self.linear)
    }

    #[inline]
    pub fn at(&self, x: Vec3A) -> f32 {
        (self.slope(x) + Vec3A::from_vec4(self.linear)).dot(x) + self.linear.w
    }

    /// The same function, measured from `origin`.
    #[inline]
    pub fn measured_from(&self, origin: Vec3A) -> Self {
        Self { linear: self.slope(origin).extend(self.at(origin)), ..*self }
    }

    /// Nearly where the function is least. Along directions in which it is nearly level, that is near `guess`.
    /// Calling this again on the result undoes the pull along the steep directions.
    #[inline]
    pub fn minimum(&self, guess: Vec3A) -> Vec3A {
        let diagonal = self.diagonal + (self.diagonal + self.diagonal.yzx() + self.diagonal.zxy()) * PULL;
        let (mixed, opposite) = (self.mixed, self.mixed.yzx());
        let adjugate = Self {
            diagonal: diagonal.yzx() * diagonal.zxy() - opposite * opposite,
            mixed: opposite * mixed.zxy() - mixed * diagonal.zxy(),
            ..Self::default()
        };
        // Each lane expands the determinant along its own row.
        let products = mixed * adjugate.mixed;
        let determinant = diagonal * adjugate.diagonal + products + products.zxy();
        guess - adjugate.times(self.slope(guess)) / determinant
    }
}

impl Add for Quadric {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            mixed: self.mixed + other.mixed,
            linear: self.linear + other.linear,
        }
    }
}

impl AddAssign for Quadric {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<f32> for Quadric {
    type Output = Self;

    #[inline]
    fn mul(self, by: f32) -> Self {
        Self { diagonal: self.diagonal * by, mixed: self.mixed * by, linear: self.linear * by }
    }
}

/// Four channels of an attribute as linear functions of position: the weighted mean of some triangles' own.
#[derive(Clone, Copy, Default)]
pub(super) struct Fit {
    /// The change along X, Y and Z.
    pub slope: [Vec4; 3],
    /// At the patch's origin.
    pub value: Vec4,
    pub weight: Vec4,
}

impl Fit {
    #[inline]
    pub fn at(&self, x: Vec3A) -> Vec4 {
        self.value + self.slope[0] * x.x + self.slope[1] * x.y + self.slope[2] * x.z
    }

    /// How far a merge moves this fit towards another. A fixed one stays.
    #[inline]
    fn share(&self, other: &Self, is_fixed: bool) -> Vec4 {
        if is_fixed { Vec4::ZERO } else { other.weight / (self.weight + other.weight) }
    }

    #[inline]
    fn difference(&self, other: &Self) -> Self {
        let slope = std::array::from_fn(|axis| other.slope[axis] - self.slope[axis]);
        Self { slope, value: other.value - self.value, weight: other.weight }
    }

    /// The error that merging `other` into this one adds, measured from `origin`.
    #[inline]
    pub fn merge_error(&self, other: &Self, is_fixed: bool, origin: Vec3A) -> Quadric {
        let difference = self.difference(other);
        Quadric::channels(difference.slope, difference.at(origin), other.weight * (1.0 - self.share(other, is_fixed)))
    }

    #[inline]
    pub fn merge(&mut self, other: &Self, is_fixed: bool) {
        let (share, difference) = (self.share(other, is_fixed), self.difference(other));
        self.slope = std::array::from_fn(|axis| self.slope[axis] + difference.slope[axis] * share);
        self.value += difference.value * share;
        self.weight += other.weight;
    }
}
