//! Checks a whole file: every byte, and the invariants that make each cut of a hierarchy right.

use std::io::{self, Read, Seek};

use glam::DVec3;
use rayon::prelude::*;

use crate::cluster::Cluster;
use crate::error::require;
use crate::geometry::{Group, Sphere};
use crate::{Contents, Error, Reader, StoredPage};

/// The pages that are read before any is decoded: a few megabytes, and work for many threads.
const BATCH_PAGES: usize = 256;
/// How far something may reach out of a sphere, relative to the sphere's numbers: the rounding of an `f32`.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

impl<R: Read + Seek> Reader<R> {
    /// Checks everything that [`Reader::open`] left: each section, page and mip level, and the hierarchies' errors,
    /// bounds and links. Pages are decoded in parallel.
    pub fn verify(&mut self) -> Result<(), Error> {
        for section in &self.directory.sections {
            section.extent.read_checked(&mut self.file, section.name())?;
        }
        self.verify_pages()?;
        for (image, info) in (0..).zip(&self.contents().clone().images) {
            (0..info.level_count()).try_for_each(|level| self.copy_image_level(image, level, &mut io::sink()))?;
        }
        Ok(())
    }

    fn verify_pages(&mut self) -> Result<(), Error> {
        let contents = self.contents().clone();
        let mut has_parent = vec![false; contents.groups.len()];
        let indices: Vec<u32> = (0..contents.pages.len() as u32).collect();
        for batch in indices.chunks(BATCH_PAGES) {
            let pages = batch.iter().map(|&index| self.read_page(index)).collect::<Result<Vec<_>, _>>()?;
            let results: Vec<_> = pages.par_iter().map(|page| verify_page(&contents, page)).collect();
            for children in results {
                children?.into_iter().for_each(|child| has_parent[child as usize] = true);
            }
        }
        for (index, group) in contents.groups.iter().enumerate() {
            require!(group.is_root() || has_parent[index], "group {index} has no parent and is not a root");
        }
        Ok(())
    }
}

/// Returns the groups that the page's clusters were simplified from.
fn verify_page(contents: &Contents, page: &StoredPage) -> Result<Vec<u32>, Error> {
    let mut children = Vec::new();
    // For each group, the least error among its clusters' finer groups.
    let mut finest: Vec<(u32, f32)> = Vec::new();
    contents.visit_clusters(page, |index, cluster| {
        let mesh = &contents.meshes[contents.mesh_of(index)];
        let group = &contents.groups[index as usize];
        let inside_box = |position: &glam::IVec3| position.cmpge(mesh.min).all() && position.cmple(mesh.max).all();
        require!(cluster.positions.iter().all(inside_box), "a vertex is outside its mesh's box");
        for (owner, bounds) in [("cluster", cluster.bounds), ("group", group.bounds), ("mesh", mesh.bounds)] {
            require!(holds_vertices(bounds, cluster), "a vertex is outside its {owner}'s sphere");
        }
        let child = cluster.finer_group.map(|finer| mesh.groups.start + finer);
        let finer = child.map(|child| &contents.groups[child as usize]);
        finer.map_or(Ok(()), |finer| verify_nesting(group, finer))?;
        children.extend(child);
        let error = finer.map_or(0.0, |finer| finer.error);
        match finest.last_mut() {
            Some((last, least)) if *last == index => *least = least.min(error),
            _ => finest.push((index, error)),
        }
        Ok(())
    })?;
    for (index, least) in finest {
        require!(contents.groups[index as usize].finest_error == least, "group {index} has the wrong finest error");
    }
    Ok(children)
}

fn verify_nesting(group: &Group, finer: &Group) -> Result<(), Error> {
    require!(finer.error <= group.error, "its finer group has a larger error than its own");
    let (center, reach) = widened(group.lod_bounds);
    require!(
        center.distance(finer.lod_bounds.center.as_dvec3()) + f64::from(finer.lod_bounds.radius) <= reach,
        "its finer group's level-of-detail bounds are not inside its own group's"
    );
    Ok(())
}

fn holds_vertices(sphere: Sphere, cluster: &Cluster) -> bool {
    let (center, reach) = widened(sphere);
    cluster.positions.iter().all(|position| position.as_dvec3().distance_squared(center) <= reach * reach)
}

/// The centre of a sphere, and its radius with room for rounding.
fn widened(sphere: Sphere) -> (DVec3, f64) {
    let (center, radius) = (sphere.center.as_dvec3(), f64::from(sphere.radius));
    (center, radius + ROUNDING * (radius + center.abs().max_element()))
}
