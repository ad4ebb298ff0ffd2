//! Shares groups out among pages, coarse first.

use std::cmp::Reverse;

use crate::cluster::PAGE_PADDING;
use crate::codec::EncodedGroup;
use crate::error::require;
use crate::geometry::{Group, Mesh};
use crate::pack::MAX_PAGE_WORDS;
use crate::{Error, PageInfo};

/// A decoded page has at most this many words (128 KiB), unless it holds a single group that is larger.
pub const PAGE_WORDS: usize = 32 * 1024;

struct Pager<'a> {
    groups: &'a mut [Group],
    encoded: &'a [EncodedGroup],
    pages: Vec<PageInfo>,
    /// The words that the last page can still take.
    room: usize,
}

impl Pager<'_> {
    fn add(&mut self, index: u32) -> Result<(), Error> {
        let words = self.encoded[index as usize].words;
        require!(words + PAGE_PADDING <= MAX_PAGE_WORDS, "group {index} takes more than 64 MiB");
        if words > self.room {
            self.pages.push(PageInfo { words: PAGE_PADDING as u32, ..PageInfo::default() });
            self.room = PAGE_WORDS - PAGE_PADDING;
        }
        let last = self.pages.len() - 1;
        let (page, group) = (&mut self.pages[last], &mut self.groups[index as usize]);
        group.page = last as u32;
        group.offset = page.words - PAGE_PADDING as u32;
        page.words += words as u32;
        page.extent.length += self.encoded[index as usize].bytes.len() as u64;
        page.groups.push(index);
        self.room = self.room.saturating_sub(words);
        Ok(())
    }

    fn close_page(&mut self) {
        self.room = 0;
    }

    /// Adds the groups of a mesh that are not roots.
    ///
    /// A mesh shares a page only if all these fit in it. Otherwise each page would depend on those of the mesh
    /// before, and streaming one mesh would bring in a chain of others.
    fn add_below_roots(&mut self, mesh: &Mesh) -> Result<(), Error> {
        let mut order: Vec<u32> = mesh.groups.clone().filter(|&index| !self.groups[index as usize].is_root()).collect();
        order.sort_by_key(|&index| Reverse(self.groups[index as usize].level));
        let words: usize = order.iter().map(|&index| self.encoded[index as usize].words).sum();
        if words > self.room {
            self.close_page();
        }
        order.into_iter().try_for_each(|index| self.add(index))?;
        if words + PAGE_PADDING > PAGE_WORDS {
            self.close_page();
        }
        Ok(())
    }

    fn link_parents(&mut self, mesh: &Mesh) -> Result<(), Error> {
        for index in mesh.groups.clone() {
            let page = self.groups[index as usize].page;
            for finer in self.encoded[index as usize].finer_groups() {
                require!((finer as usize) < mesh.groups.len(), "group {index}: there is no finer group {finer}");
                let finer_page = self.groups[(mesh.groups.start + finer) as usize].page;
                let parents = &mut self.pages[finer_page as usize].parents;
                if finer_page != page && parents.last() != Some(&page) {
                    parents.push(page);
                }
            }
        }
        Ok(())
    }
}

/// Sets each group's page and offset, and returns the pages, whose extents have only lower bounds on their lengths.
pub(crate) fn paginate(
    meshes: &[Mesh],
    groups: &mut [Group],
    encoded: &[EncodedGroup],
) -> Result<Vec<PageInfo>, Error> {
    let roots: Vec<u32> = (0..groups.len() as u32).filter(|&index| groups[index as usize].is_root()).collect();
    let mut pager = Pager { groups, encoded, pages: Vec::new(), room: 0 };
    roots.into_iter().try_for_each(|index| pager.add(index))?;
    pager.close_page();
    for mesh in meshes {
        pager.add_below_roots(mesh)?;
        pager.link_parents(mesh)?;
    }
    for page in &mut pager.pages {
        page.parents.sort_unstable();
        page.parents.dedup();
    }
    Ok(pager.pages)
}
