//! A group's clusters between encoding and writing.

use std::io;

use super::bits::{BitReader, BitWriter};
use super::{BOUNDS_BITS, decode_cluster, encode_cluster};
use crate::cluster::{Cluster, NO_GROUP};
use crate::geometry::MAX_GROUP_CLUSTERS;
use crate::{Error, Spool, Spooled, check, pack};

/// The clusters of one group in their stored form, ready for [`write_file`](crate::write_file).
#[derive(Clone, Debug, PartialEq)]
pub struct EncodedGroup {
    /// The clusters without their finer groups, whose numbers may still change and whose codes vary in length.
    pub(crate) bytes: Spooled,
    links: Box<[Link]>,
    /// Its size in a decoded page.
    pub(crate) words: usize,
    pub(crate) triangle_count: u32,
}

/// What is kept apart from a cluster's bits.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    /// How many it has.
    bits: u32,
    /// Or [`NO_GROUP`].
    finer_group: u32,
}

/// Compresses the clusters of one group.
///
/// The clusters keep their order, and each keeps its exact triangles, their winding and their materials. The
/// triangles of a material range may be reordered and start at other corners. Vertices are renumbered in the order of
/// their first use, and unused ones are dropped.
///
/// # Panics
///
/// If there are no clusters or too many, or if one breaks a rule that [`Cluster`] documents.
pub fn encode_group(clusters: &[Cluster]) -> EncodedGroup {
    assert!((1..=MAX_GROUP_CLUSTERS).contains(&clusters.len()), "a group cannot have {} clusters", clusters.len());
    let mut bits = BitWriter::default();
    let mut words = 0;
    let encode = |cluster: &Cluster| {
        if let Err(error) = check::cluster::shape(cluster) {
            panic!("cannot encode a cluster: {error}");
        }
        let start = bits.position();
        words += pack::cluster_words(cluster, &encode_cluster(&mut bits, cluster));
        Link { bits: (bits.position() - start) as u32, finer_group: cluster.finer_group.unwrap_or(NO_GROUP) }
    };
    EncodedGroup {
        links: clusters.iter().map(encode).collect(),
        bytes: bits.finish().into(),
        words: words.next_multiple_of(pack::GROUP_ALIGNMENT),
        triangle_count: clusters.iter().map(|cluster| cluster.triangles.len() as u32).sum(),
    }
}

impl EncodedGroup {
    /// Hands its bytes to a spool. About 150 bytes stay in memory.
    pub fn spool(mut self, spool: &Spool) -> io::Result<Self> {
        spool.take_over(&mut self.bytes).map(|()| self)
    }

    /// Changes each cluster's [`Cluster::finer_group`], after the mesh's groups have been put in another order.
    pub fn renumber(&mut self, new_number: impl Fn(u32) -> u32) {
        for link in self.links.iter_mut().filter(|link| link.finer_group != NO_GROUP) {
            link.finer_group = new_number(link.finer_group);
        }
    }

    pub(crate) fn cluster_count(&self) -> u32 {
        self.links.len() as u32
    }

    /// The group that each cluster was simplified from, for those that were.
    pub(crate) fn finer_groups(&self) -> impl Iterator<Item = u32> {
        self.links.iter().map(|link| link.finer_group).filter(|&group| group != NO_GROUP)
    }

    /// The group as a page holds it.
    pub(crate) fn stored(&self) -> io::Result<Vec<u8>> {
        let bytes = self.bytes.load()?;
        let (mut source, mut bits) = (BitReader::new(&bytes), BitWriter::default());
        for link in &self.links {
            bits.copy(&mut source, BOUNDS_BITS);
            bits.write_sized(link.finer_group.wrapping_add(1));
            bits.copy(&mut source, link.bits - BOUNDS_BITS);
        }
        Ok(bits.finish())
    }

    /// The clusters as a reader gets them, in a mesh with this many morph targets.
    pub(crate) fn decode(&self, targets: usize) -> Result<Vec<Cluster>, Error> {
        let stored = self.stored()?;
        let mut bits = BitReader::new(&stored);
        let mut clusters = vec![Cluster::default(); self.links.len()];
        clusters.iter_mut().try_for_each(|cluster| decode_cluster(&mut bits, targets, cluster))?;
        Ok(clusters)
    }
}
