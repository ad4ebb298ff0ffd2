//! A cluster as plain integer arrays, and its bit-packed form in a decoded page.
//!
//! A decoded page is little-endian 32-bit words and ends with [`PAGE_PADDING`] spare ones. Each of its groups is an
//! array of [`Header`]s followed by those clusters' bodies. A body has these parts, each starting on a word:
//!
//! 1. Triangles: three indices each, of [`index_bits`] bits. Every bit stream fills words from the lowest bit up.
//! 2. Positions: X, Y and Z for each vertex, less [`Header::position_min`], at the header's widths.
//! 3. One word for each [`MaterialRange`]: `last_triangle | flat << 8 | material << 9`.
//! 4. A descriptor for each [`Stream`]: the word `start << 8 | exponent as u8`, where `start` counts words from the
//!    start of the body, and then for each channel the word `minimum << 5 | width`, with a signed minimum.
//! 5. Each stream's data: for each vertex, each channel less its minimum, at its width.

use std::iter::repeat_n;

use bytemuck::{Pod, Zeroable};
use glam::IVec3;

use crate::geometry::Sphere;
use crate::material::RasterClass;

/// The most vertices in a cluster.
pub const MAX_VERTICES: usize = 128;
/// The most triangles in a cluster.
pub const MAX_TRIANGLES: usize = 128;
/// Spare words at the end of a page, so that a shader may read past its last value.
pub const PAGE_PADDING: usize = 4;
/// [`Header::finer_group`] of a cluster that holds source triangles.
pub const NO_GROUP: u32 = u32::MAX;

/// The bits of a cluster's attribute mask. Its streams come in the order of these bits.
pub mod attribute {
    /// Two channels from -1 to 1, octahedral: Z is `1 - |x| - |y|`, and where Z is negative, X and Y are folded.
    pub const NORMAL: u32 = 1;
    /// Two channels.
    pub const UV0: u32 = 2;
    /// Two channels.
    pub const UV1: u32 = 4;
    /// Four channels: XYZ and the bitangent's sign.
    pub const TANGENT: u32 = 8;
    /// Four channels: linear RGBA.
    pub const COLOR: u32 = 16;
    /// Two streams of four channels: joints, then weights.
    pub const SKIN0: u32 = 32;
    /// Four more joints and weights.
    pub const SKIN1: u32 = 64;
    /// Three streams of four channels for each of the mesh's morph targets: what it adds to the position (in grid
    /// units), to the normal and to the tangent. The fourth channels are zero.
    pub const MORPH: u32 = 128;
}

/// A cluster, unpacked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    /// Contains its vertices.
    pub bounds: Sphere,
    /// Contains its triangles' normals.
    pub cone: Cone,
    /// The group it was simplified from, counted from its mesh's first. `None` if it holds source triangles.
    pub finer_group: Option<u32>,
    /// The class of all its materials.
    pub class: RasterClass,
    /// Counter-clockwise from the front.
    pub triangles: Vec<[u8; 3]>,
    /// Grid coordinates, each of magnitude below 2^30.
    pub positions: Vec<IVec3>,
    /// Consecutive runs that cover all its triangles.
    pub ranges: Vec<MaterialRange>,
    /// A mask of [`attribute`] bits.
    pub attributes: u32,
    /// The streams that `attributes` calls for.
    pub streams: Vec<Stream>,
}

impl Cluster {
    /// The streams of one [`attribute`] bit: none if the cluster lacks it.
    pub fn streams_of(&self, bit: u32) -> &[Stream] {
        if self.attributes & bit == 0 {
            return &[];
        }
        let start = stream_channels(self.attributes & (bit - 1), 0).count();
        let end = if bit == attribute::MORPH { self.streams.len() } else { start + stream_channels(bit, 0).count() };
        &self.streams[start..end]
    }
}

/// The channels of each stream that an attribute mask calls for, in a mesh with this many morph targets.
pub fn stream_channels(attributes: u32, targets: usize) -> impl Iterator<Item = u8> + Clone {
    use attribute::{COLOR, MORPH, NORMAL, SKIN0, SKIN1, TANGENT, UV0, UV1};
    let count = |bits: u32| (attributes & bits).count_ones() as usize;
    let wide = count(TANGENT | COLOR) + 2 * count(SKIN0 | SKIN1) + 3 * targets * count(MORPH);
    repeat_n(2, count(NORMAL | UV0 | UV1)).chain(repeat_n(4, wide))
}

/// A normal cone. Every triangle faces away from an eye for which, with `d` from the eye to the centre of the
/// cluster's sphere, `dot(d, axis / 127) >= cutoff / 127 * length(d) + radius`. A cutoff of 127 rejects nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Cone {
    /// The mean normal, times 127.
    pub axis: [i8; 3],
    /// The sine of the half angle, times 127 and rounded up past the axis's own rounding.
    pub cutoff: i8,
}

/// A run of a cluster's triangles with one material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MaterialRange {
    /// The run's last triangle.
    pub last_triangle: u8,
    /// Shaded by the triangles' planes, whether or not the cluster has normals.
    pub flat: bool,
    /// Indexes the scene's materials. Below 2^23.
    pub material: u32,
}

/// One attribute of a cluster's vertices, in fixed point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stream {
    /// A value stands for itself times two to this power.
    pub exponent: i8,
    /// Two or four.
    pub channels: u8,
    /// The channels of each vertex in turn, each of magnitude below 2^26.
    pub values: Vec<i32>,
}

/// The fixed part of a packed cluster.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// [`Cluster::bounds`].
    pub bounds: Sphere,
    /// [`Cluster::cone`].
    pub cone: Cone,
    /// [`Cluster::finer_group`], or [`NO_GROUP`].
    pub finer_group: u32,
    /// From the lowest bit: the widths of X, Y and Z (5 bits each), a zero bit, and the upper half of an `f32` that is
    /// at least the length of the longest edge.
    pub widths_and_edge: u32,
    /// From the lowest bit: vertices less one (8 bits), triangles less one (8), material ranges less one (8) and
    /// [`RasterClass::index`] (8).
    pub counts: u32,
    /// The least coordinate on each axis.
    pub position_min: IVec3,
    /// `body << 8 | attributes`, where `body` counts words from the start of this header.
    pub body_and_attributes: u32,
}

/// The bits that one vertex index takes in a cluster of this many vertices.
pub fn index_bits(vertex_count: u32) -> u32 {
    u32::BITS - (vertex_count - 1).leading_zeros()
}
