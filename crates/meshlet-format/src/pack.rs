//! Packs clusters into the decoded page that [`crate::cluster`] describes.

use std::array::from_fn;

use bytemuck::{cast, cast_slice};
use glam::{IVec3, IVec4, Mat4, Vec4};

use crate::Error;
use crate::cluster::{Cluster, Header, MAX_VERTICES, NO_GROUP, Stream, index_bits};
use crate::error::require;

/// Groups start on multiples of this many words, so that a shader can load a header as vectors.
pub const GROUP_ALIGNMENT: usize = 4;
/// The size of a [`Header`].
pub const HEADER_WORDS: usize = size_of::<Header>() / 4;
/// The most words in a page, since offsets within one have 24 bits.
pub const MAX_PAGE_WORDS: usize = 1 << 24;

/// The least value of each channel, and the bits that each needs above it.
#[derive(Clone, Copy)]
struct Span<const N: usize> {
    min: [i32; N],
    widths: [u32; N],
}

impl<const N: usize> Span<N> {
    fn of(values: impl Iterator<Item = [i32; N]>) -> Self {
        let (min, max) = values.fold(([i32::MAX; N], [i32::MIN; N]), |(min, max), value| {
            (from_fn(|i| min[i].min(value[i])), from_fn(|i| max[i].max(value[i])))
        });
        Self { min, widths: from_fn(|i| u32::BITS - max[i].abs_diff(min[i]).leading_zeros()) }
    }
}

/// The words that the header and the body of a cluster take, when it is reduced to the vertices in `used`.
pub fn cluster_words(cluster: &Cluster, used: &[u8]) -> usize {
    fn data_words<const N: usize>(values: &[[i32; N]], used: &[u8]) -> usize {
        let span = Span::of(used.iter().map(|&vertex| values[usize::from(vertex)]));
        (used.len() * span.widths.iter().sum::<u32>() as usize).div_ceil(32)
    }
    let stream_words = |stream: &Stream| match stream.channels {
        2 => data_words::<2>(cast_slice(&stream.values), used),
        _ => data_words::<4>(cast_slice(&stream.values), used),
    };
    HEADER_WORDS
        + (cluster.triangles.len() * 3 * index_bits(used.len() as u32) as usize).div_ceil(32)
        + data_words::<3>(cast_slice(&cluster.positions), used)
        + cluster.ranges.len()
        + cluster.streams.iter().map(|stream| descriptor_words(stream) + stream_words(stream)).sum::<usize>()
}

fn descriptor_words(stream: &Stream) -> usize {
    1 + usize::from(stream.channels)
}

/// Fills a page front to back. It never reads the page, which may be mapped GPU memory.
pub struct Packer<'a> {
    page: &'a mut [u32],
    /// The first word that no header or body has taken.
    end: usize,
    /// Where the next header goes.
    header: usize,
    body: Vec<u32>,
}

impl<'a> Packer<'a> {
    pub fn new(page: &'a mut [u32]) -> Self {
        Self { page, end: 0, header: 0, body: Vec::new() }
    }

    /// Leaves room for a group's headers, and returns the group's offset.
    pub fn start_group(&mut self, cluster_count: u32) -> usize {
        self.header = self.end;
        self.end += cluster_count as usize * HEADER_WORDS;
        self.header
    }

    /// Adds the next cluster of the current group.
    pub fn add(&mut self, cluster: &Cluster) -> Result<(), Error> {
        let span = pack_body(cluster, &mut self.body);
        let start = self.end;
        self.append_body()?;
        let [x, y, z] = span.widths;
        let counts = [cluster.positions.len(), cluster.triangles.len(), cluster.ranges.len()].map(|n| n as u32 - 1);
        let header = Header {
            bounds: cluster.bounds,
            cone: cluster.cone,
            finer_group: cluster.finer_group.unwrap_or(NO_GROUP),
            widths_and_edge: x | y << 5 | z << 10 | longest_edge_bits(cluster),
            counts: counts[0] | counts[1] << 8 | counts[2] << 16 | cluster.class.index() << 24,
            position_min: IVec3::from(span.min),
            body_and_attributes: ((start - self.header) as u32) << 8 | cluster.attributes,
        };
        self.page[self.header..][..HEADER_WORDS].copy_from_slice(&cast::<_, [u32; HEADER_WORDS]>(header));
        self.header += HEADER_WORDS;
        Ok(())
    }

    /// Adds zeros up to where a group may start, then `spare` more. Returns the words taken so far.
    pub fn pad(&mut self, spare: usize) -> Result<usize, Error> {
        self.body.clear();
        self.body.resize(self.end.next_multiple_of(GROUP_ALIGNMENT) - self.end + spare, 0);
        self.append_body()?;
        Ok(self.end)
    }

    fn append_body(&mut self) -> Result<(), Error> {
        let end = self.end + self.body.len();
        require!(end <= self.page.len(), "the page is larger than its table entry says");
        self.page[self.end..end].copy_from_slice(&self.body);
        self.end = end;
        Ok(())
    }
}

/// Returns the span of the positions.
fn pack_body(cluster: &Cluster, body: &mut Vec<u32>) -> Span<3> {
    body.clear();
    let width = index_bits(cluster.positions.len() as u32);
    let triangle = |&[a, b, c]: &[u8; 3]| [u32::from(a) | u32::from(b) << width | u32::from(c) << (2 * width)];
    pack_fields(body, cluster.triangles.iter().map(triangle), [3 * width]);
    let span = pack_values(body, cast_slice(&cluster.positions));
    let ranges = cluster.ranges.iter();
    body.extend(ranges.map(|range| u32::from(range.last_triangle) | u32::from(range.flat) << 8 | range.material << 9));

    let mut descriptor = body.len();
    body.resize(descriptor + cluster.streams.iter().map(descriptor_words).sum::<usize>(), 0);
    for stream in &cluster.streams {
        body[descriptor] = (body.len() as u32) << 8 | u32::from(stream.exponent as u8);
        match stream.channels {
            2 => pack_stream::<2>(body, descriptor, stream),
            _ => pack_stream::<4>(body, descriptor, stream),
        }
        descriptor += descriptor_words(stream);
    }
    span
}

fn pack_stream<const N: usize>(body: &mut Vec<u32>, descriptor: usize, stream: &Stream) {
    let span = pack_values::<N>(body, cast_slice(&stream.values));
    for channel in 0..N {
        body[descriptor + 1 + channel] = (span.min[channel] << 5) as u32 | span.widths[channel];
    }
}

fn pack_values<const N: usize>(body: &mut Vec<u32>, values: &[[i32; N]]) -> Span<N> {
    let span = Span::of(values.iter().copied());
    pack_fields(body, values.iter().map(|value| from_fn(|i| value[i].wrapping_sub(span.min[i]) as u32)), span.widths);
    span
}

/// Appends a bit stream of rows, each with fields of these widths, all below 32.
fn pack_fields<const N: usize>(body: &mut Vec<u32>, rows: impl ExactSizeIterator<Item = [u32; N]>, widths: [u32; N]) {
    let start = body.len();
    let length = (rows.len() * widths.iter().sum::<u32>() as usize).div_ceil(32);
    body.resize(start + length + 1, 0);
    let words = &mut body[start..];
    let (mut word, mut pending, mut pending_count) = (0, 0u64, 0);
    for row in rows {
        for (field, width) in row.into_iter().zip(widths) {
            // The current word is stored whether or not it is full, which avoids a branch that cannot be predicted.
            pending |= u64::from(field) << pending_count;
            pending_count += width;
            words[word] = pending as u32;
            word += (pending_count / 32) as usize;
            pending >>= pending_count & 32;
            pending_count %= 32;
        }
    }
    words[word] = pending as u32;
    body.truncate(start + length);
}

/// The bits of an `f32` that is at least the length of the longest edge, and whose lower half is zero.
fn longest_edge_bits(cluster: &Cluster) -> u32 {
    /// Covers the rounding of the squares, their sum and its root.
    const ROUNDING: f32 = 1.0 + 4.0 * f32::EPSILON;
    let mut corners = [IVec4::ZERO; MAX_VERTICES];
    for (corner, position) in corners.iter_mut().zip(&cluster.positions) {
        *corner = position.extend(0);
    }
    let mut longest = Vec4::ZERO;
    for triangle in &cluster.triangles {
        let [a, b, c] = triangle.map(|vertex| corners[usize::from(vertex) % MAX_VERTICES]);
        let [ab, bc, ca] = [a - b, b - c, c - a].map(|side| side.as_vec4());
        let axes = Mat4::from_cols(ab * ab, bc * bc, ca * ca, Vec4::ZERO).transpose();
        longest = longest.max(axes.x_axis + axes.y_axis + axes.z_axis);
    }
    ((longest.max_element().sqrt() * ROUNDING).to_bits() + 0xffff) & !0xffff
}
