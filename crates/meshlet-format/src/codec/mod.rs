//! The stored form of a cluster: about half the size of the form that the GPU reads.

mod bits;
mod group;
mod triangles;
mod values;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use glam::IVec3;

pub(crate) use self::bits::BitReader;
use self::bits::BitWriter;
pub use self::group::{EncodedGroup, encode_group};
use crate::cluster::{Cluster, MAX_TRIANGLES, MaterialRange, Stream, attribute, stream_channels};
use crate::error::require;
use crate::material::RasterClass;
use crate::{Error, check};

const TRIANGLE_BITS: u32 = MAX_TRIANGLES.ilog2();
const CLASS_BITS: u32 = 3;
/// The sphere and the cone, which come before a cluster's finer group.
const BOUNDS_BITS: u32 = 5 * 32;

/// Writes all but the finer group, which [`EncodedGroup`] inserts. Returns the vertices that were written.
fn encode_cluster(bits: &mut BitWriter, cluster: &Cluster) -> Vec<u8> {
    for word in cast::<_, [u32; 4]>(cluster.bounds) {
        bits.write(word.into(), 32);
    }
    bits.write(u32::from_le_bytes(cast(cluster.cone)).into(), 32);
    bits.write(cluster.class.index().into(), CLASS_BITS);
    bits.write(cluster.attributes.into(), 8);
    bits.write(cluster.ranges.len() as u64 - 1, TRIANGLE_BITS);
    for range in &cluster.ranges {
        bits.write(range.last_triangle.into(), TRIANGLE_BITS);
        bits.write(range.flat.into(), 1);
        bits.write_sized(range.material);
    }
    let walk = triangles::encode(bits, cluster);
    values::encode::<3>(bits, cast_slice(&cluster.positions), &walk);
    for stream in &cluster.streams {
        bits.write((stream.exponent as u8).into(), 8);
        match stream.channels {
            2 => values::encode::<2>(bits, cast_slice(&stream.values), &walk),
            _ => values::encode::<4>(bits, cast_slice(&stream.values), &walk),
        }
    }
    walk.order
}

/// Reads a cluster of a mesh with this many morph targets, reusing the arrays of `cluster`.
pub(crate) fn decode_cluster(bits: &mut BitReader, targets: usize, cluster: &mut Cluster) -> Result<(), Error> {
    cluster.bounds = cast([(); 4].map(|()| bits.read(32)));
    cluster.cone = cast(bits.read(32).to_le_bytes());
    cluster.finer_group = bits.read_sized().checked_sub(1);
    let class = bits.read(CLASS_BITS);
    cluster.class = RasterClass::from_index(class).ok_or_else(|| Error::Invalid(format!("raster class {class}")))?;
    cluster.attributes = bits.read(8);
    require!(cluster.attributes & attribute::MORPH == 0 || targets > 0, "its mesh has no morph targets");
    cluster.ranges.clear();
    for _ in 0..=bits.read(TRIANGLE_BITS) {
        let last_triangle = bits.read(TRIANGLE_BITS) as u8;
        cluster.ranges.push(MaterialRange { last_triangle, flat: bits.read(1) == 1, material: bits.read_sized() });
    }

    let entries = triangles::decode(bits, &cluster.ranges, &mut cluster.triangles)?;
    cluster.positions.resize(entries.len(), IVec3::ZERO);
    values::decode::<3>(bits, &entries, cast_slice_mut(&mut cluster.positions))?;
    let channels = stream_channels(cluster.attributes, targets);
    cluster.streams.resize_with(channels.clone().count(), Stream::default);
    for (stream, channels) in cluster.streams.iter_mut().zip(channels) {
        stream.exponent = bits.read(8) as i8;
        stream.channels = channels;
        stream.values.resize(entries.len() * usize::from(channels), 0);
        match channels {
            2 => values::decode::<2>(bits, &entries, cast_slice_mut(&mut stream.values))?,
            _ => values::decode::<4>(bits, &entries, cast_slice_mut(&mut stream.values))?,
        }
    }
    require!(!bits.overran(), "it runs past the end of the page");
    check::cluster::shape(cluster)
}
