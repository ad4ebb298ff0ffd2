//! The rules for one cluster.

use bytemuck::cast_slice;

use super::{POSITION_LIMIT, all_below, is_sphere, lookup};
use crate::cluster::{Cluster, MAX_TRIANGLES, MAX_VERTICES, NO_GROUP, attribute, stream_channels};
use crate::error::require;
use crate::geometry::{Group, Mesh};
use crate::{Contents, Error};

/// A stream's minimum shares its word with a width.
const VALUE_LIMIT: i32 = 1 << 26;
/// A material shares its word with a triangle and a flag.
const MATERIAL_LIMIT: u32 = 1 << 23;

/// Checks what a cluster must satisfy on its own.
pub fn shape(cluster: &Cluster) -> Result<(), Error> {
    let (vertices, triangles) = (cluster.positions.len(), cluster.triangles.len());
    require!((1..=MAX_VERTICES).contains(&vertices), "it has {vertices} vertices");
    require!((1..=MAX_TRIANGLES).contains(&triangles), "it has {triangles} triangles");
    let last_vertex = cluster.triangles.as_flattened().iter().fold(0, |last, &vertex| last.max(vertex));
    require!(usize::from(last_vertex) < vertices, "there is no vertex {last_vertex}");
    require!(is_sphere(cluster.bounds), "its bounds are not a sphere");
    require!(cluster.finer_group != Some(NO_GROUP), "there is no group {NO_GROUP}");
    require!(all_below(cast_slice(&cluster.positions), POSITION_LIMIT), "a position is out of range");

    let ranges = &cluster.ranges;
    require!(
        ranges.is_sorted_by(|a, b| a.last_triangle < b.last_triangle)
            && ranges.last().is_some_and(|range| usize::from(range.last_triangle) == triangles - 1),
        "its material ranges do not cover its triangles"
    );
    require!(ranges.iter().all(|range| range.material < MATERIAL_LIMIT), "a material's index is too large");

    let targets = cluster.streams.len().saturating_sub(stream_channels(cluster.attributes, 0).count()) / 3;
    let channels = cluster.streams.iter().map(|stream| stream.channels);
    require!(
        cluster.attributes < 256 && channels.eq(stream_channels(cluster.attributes, targets)),
        "its streams do not match its attributes"
    );
    for stream in &cluster.streams {
        require!(stream.values.len() == vertices * usize::from(stream.channels), "a stream has the wrong length");
        require!(all_below(&stream.values, VALUE_LIMIT), "an attribute is out of range");
    }
    Ok(())
}

/// Checks a well-shaped cluster of this mesh and group against the tables.
pub fn references(contents: &Contents, mesh: &Mesh, group: &Group, cluster: &Cluster) -> Result<(), Error> {
    require!(cluster.positions.len() <= mesh.max_vertices as usize, "it has more vertices than its mesh allows");
    require!(cluster.triangles.len() <= mesh.max_triangles as usize, "it has more triangles than its mesh allows");
    for range in &cluster.ranges {
        let material = lookup("material", &contents.scene.materials, range.material)?;
        require!(material.raster_class() == cluster.class, "material {} is of another raster class", range.material);
    }
    if let Some(index) = cluster.finer_group {
        let finer = lookup("finer group", contents.groups_of(mesh), index)?;
        require!(finer.level < group.level, "its finer group is not on a lower level");
        require!(!finer.is_root(), "its finer group is a root");
        require!(
            finer.page == group.page || contents.pages[finer.page as usize].parents.binary_search(&group.page).is_ok(),
            "its page is not among the parents of its finer group's page"
        );
    }
    for joints in [attribute::SKIN0, attribute::SKIN1].into_iter().filter_map(|bit| cluster.streams_of(bit).first()) {
        let known = |&joint: &i32| usize::try_from(joint).is_ok_and(|joint| joint < mesh.joint_bounds.len());
        require!(joints.exponent == 0 && joints.values.iter().all(known), "it names a joint that its mesh lacks");
    }
    Ok(())
}
