//! The rules for the tables of meshes, groups and pages.

use super::{POSITION_LIMIT, all_below, all_finite, each, is_sphere, lookup};
use crate::cluster::{MAX_TRIANGLES, MAX_VERTICES, PAGE_PADDING};
use crate::error::require;
use crate::geometry::{Group, MAX_ERROR, MAX_GROUP_CLUSTERS, MAX_JOINTS, MAX_LEVELS, MAX_MORPH_TARGETS, Mesh};
use crate::pack::{GROUP_ALIGNMENT, HEADER_WORDS, MAX_PAGE_WORDS};
use crate::{Contents, Error, PageInfo};

/// Wide enough for any mesh of `f32` positions, and far from the limits of an `f64`.
const GRID_EXPONENT_LIMIT: i32 = 256;
/// Stops a small file from asking for a huge pool. No page can reach it: the most that the codec expands is a channel
/// of 109 words from 11 bits.
const MAX_WORDS_PER_BYTE: u64 = 128;

pub fn check(contents: &Contents) -> Result<(), Error> {
    each("group", &contents.groups, |_, group| check_group(group))?;
    let mut end = 0;
    each("mesh", &contents.meshes, |_, mesh| {
        require!(
            mesh.groups.start == end && (end as usize..=contents.groups.len()).contains(&(mesh.groups.end as usize)),
            "its groups do not follow those of the mesh before"
        );
        end = mesh.groups.end;
        check_mesh(mesh, contents.groups_of(mesh))
    })?;
    require!(end as usize == contents.groups.len(), "group {end} belongs to no mesh");
    each("page", &contents.pages, |index, page| check_page(index, page, &contents.groups))?;
    // A group can be listed only by its own page, and there only once.
    let listed: usize = contents.pages.iter().map(|page| page.groups.len()).sum();
    require!(listed == contents.groups.len(), "a group is in no page");
    Ok(())
}

fn check_group(group: &Group) -> Result<(), Error> {
    require!(is_sphere(group.bounds) && is_sphere(group.lod_bounds), "its bounds are not a sphere");
    require!(group.error > 0.0, "its error is not above zero");
    require!(group.error <= MAX_ERROR || group.is_root(), "its error is too large for a group that is not a root");
    require!((0.0..=MAX_ERROR).contains(&group.finest_error), "its finest error is out of range");
    require!((group.level as usize) < MAX_LEVELS, "it is on level {}", group.level);
    let clusters = group.cluster_count as usize;
    require!((1..=MAX_GROUP_CLUSTERS).contains(&clusters), "it has {clusters} clusters");
    let triangles = group.triangle_count as usize;
    require!((clusters..=clusters * MAX_TRIANGLES).contains(&triangles), "it has {triangles} triangles");
    Ok(())
}

fn check_mesh(mesh: &Mesh, groups: &[Group]) -> Result<(), Error> {
    require!(all_below(&[mesh.grid.exponent], GRID_EXPONENT_LIMIT), "its grid's step is out of range");
    require!(
        mesh.min.cmple(mesh.max).all() && all_below(bytemuck::cast_slice(&[mesh.min, mesh.max]), POSITION_LIMIT),
        "its box is out of range"
    );
    require!(is_sphere(mesh.bounds), "its bounds are not a sphere");
    require!(mesh.max_vertices as usize <= MAX_VERTICES, "it allows {} vertices a cluster", mesh.max_vertices);
    require!(mesh.max_triangles as usize <= MAX_TRIANGLES, "it allows {} triangles a cluster", mesh.max_triangles);
    require!(mesh.joint_bounds.len() <= MAX_JOINTS, "it names more than {MAX_JOINTS} joints");
    require!(all_finite(bytemuck::cast_slice(&mesh.joint_bounds)), "a joint's bounds are not finite");
    require!(mesh.target_reach.len() <= MAX_MORPH_TARGETS, "it has more than {MAX_MORPH_TARGETS} morph targets");
    require!(
        mesh.target_reach.iter().all(|reach| (0.0..f32::INFINITY).contains(reach)),
        "a morph target's reach is out of range"
    );
    require!(groups.is_sorted_by_key(|group| group.level), "its groups are not in the order of their levels");
    require!(groups.last().is_none_or(Group::is_root), "its last group is not a root");
    Ok(())
}

fn check_page(index: usize, page: &PageInfo, groups: &[Group]) -> Result<(), Error> {
    let words = page.words as usize;
    require!(words <= MAX_PAGE_WORDS && words.is_multiple_of(GROUP_ALIGNMENT), "it has {words} words");
    require!(
        (words as u64).div_ceil(MAX_WORDS_PER_BYTE) <= page.extent.length,
        "it has more words than its bytes can hold"
    );
    require!(
        page.parents.is_sorted_by(|a, b| a < b) && page.parents.last().is_none_or(|&last| (last as usize) < index),
        "its parents are not earlier pages in order"
    );
    require!(!page.groups.is_empty(), "it is empty");
    let mut end = 0;
    for &number in &page.groups {
        let group = lookup("group", groups, number)?;
        let offset = group.offset as usize;
        require!(group.page as usize == index, "group {number} belongs to another page");
        require!(
            (end..words).contains(&offset) && offset.is_multiple_of(GROUP_ALIGNMENT),
            "group {number} is misplaced"
        );
        end = offset + group.cluster_count as usize * HEADER_WORDS;
    }
    require!(end + PAGE_PADDING <= words, "its last group does not fit");
    Ok(())
}
