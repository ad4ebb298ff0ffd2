//! Decodes a stored page, for the GPU or to plain arrays.

use crate::cluster::{Cluster, PAGE_PADDING};
use crate::codec::{BitReader, decode_cluster};
use crate::error::require;
use crate::pack::Packer;
use crate::{Contents, Error, PageInfo, check};

/// A page as it is in the file, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredPage {
    /// Indexes [`Contents::pages`].
    pub index: u32,
    /// The bytes of its extent.
    pub bytes: Vec<u8>,
}

/// The clusters of one group, as plain arrays.
#[derive(Clone, Debug, PartialEq)]
pub struct DecodedGroup {
    /// Indexes [`Contents::groups`].
    pub index: u32,
    /// In the order of their headers in the decoded page.
    pub clusters: Vec<Cluster>,
}

impl Contents {
    /// Checks a page and writes it in the layout of [`crate::cluster`], to the first [`PageInfo::words`] of `out`.
    ///
    /// On success every index and offset in those words is in range. `out` is only written, never read.
    ///
    /// # Panics
    ///
    /// If `out` is shorter than the page.
    pub fn decode_page(&self, stored: &StoredPage, out: &mut [u32]) -> Result<(), Error> {
        self.decode_page_with(stored, out, |_, _| Ok(()))
    }

    /// Checks a page as [`Self::decode_page`] does, and returns its groups as plain arrays.
    pub fn decode_clusters(&self, stored: &StoredPage) -> Result<Vec<DecodedGroup>, Error> {
        let mut groups: Vec<DecodedGroup> = Vec::new();
        self.visit_clusters(stored, |index, cluster| {
            match groups.last_mut() {
                Some(group) if group.index == index => group.clusters.push(cluster.clone()),
                _ => groups.push(DecodedGroup { index, clusters: vec![cluster.clone()] }),
            }
            Ok(())
        })?;
        Ok(groups)
    }

    /// Checks a page as [`Self::decode_page`] does, and shows each cluster to `visit` with the index of its group.
    pub fn visit_clusters(
        &self,
        stored: &StoredPage,
        visit: impl FnMut(u32, &Cluster) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.decode_page_with(stored, &mut vec![0; self.page(stored.index)?.words as usize], visit)
    }

    pub(crate) fn page(&self, index: u32) -> Result<&PageInfo, Error> {
        self.pages.get(index as usize).ok_or_else(|| Error::Invalid(format!("there is no page {index}")))
    }

    fn decode_page_with(
        &self,
        stored: &StoredPage,
        out: &mut [u32],
        mut visit: impl FnMut(u32, &Cluster) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let number = stored.index;
        let page = self.page(number)?;
        page.extent.check(&stored.bytes, format_args!("page {number}"))?;
        let mut bits = BitReader::new(&stored.bytes);
        let mut packer = Packer::new(&mut out[..page.words as usize]);
        let mut cluster = Cluster::default();
        for &index in &page.groups {
            self.decode_group(index, &mut bits, &mut packer, &mut cluster, &mut visit)
                .map_err(|error| error.within(format_args!("page {number}, group {index}")))?;
        }
        require!(bits.is_finished(), "page {number} has bytes after its last group");
        let words = packer.pad(PAGE_PADDING).map_err(|error| error.within(format_args!("page {number}")))?;
        require!(words == page.words as usize, "page {number} is smaller than its table entry says");
        Ok(())
    }

    fn decode_group(
        &self,
        index: u32,
        bits: &mut BitReader,
        packer: &mut Packer,
        cluster: &mut Cluster,
        visit: &mut impl FnMut(u32, &Cluster) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let group = &self.groups[index as usize];
        let mesh = &self.meshes[self.mesh_of(index)];
        require!(packer.start_group(group.cluster_count) == group.offset as usize, "its offset is wrong");
        let mut triangles = 0;
        for number in 0..group.cluster_count {
            decode_cluster(bits, mesh.target_reach.len(), cluster)
                .and_then(|()| check::cluster::references(self, mesh, group, cluster))
                .and_then(|()| packer.add(cluster))
                .and_then(|()| visit(index, cluster))
                .map_err(|error| error.within(format_args!("cluster {number}")))?;
            triangles += cluster.triangles.len();
        }
        require!(triangles == group.triangle_count as usize, "its triangle count is wrong");
        bits.align();
        packer.pad(0).map(drop)
    }
}
