//! Writes a file.

use std::io::{Seek, Write};

use rayon::prelude::*;

use crate::container::{ContainerWriter, tag};
use crate::error::require;
use crate::geometry::{Group, Mesh};
use crate::mip::{self, StoredLevel};
use crate::paging::paginate;
use crate::scene::Scene;
use crate::texture::Image;
use crate::{Contents, EncodedGroup, Error, Summary, check};

/// A built mesh with its clusters encoded.
#[derive(Clone, Debug, Default)]
pub struct EncodedMesh {
    /// The writer sets [`Mesh::groups`].
    pub mesh: Mesh,
    /// Finest level first. The writer sets each one's counts, page and offset.
    pub groups: Vec<Group>,
    /// The clusters of each of `groups`.
    pub encoded: Vec<EncodedGroup>,
}

/// Writes a whole file from the start of `out`, which should be empty. The same arguments give the same bytes.
///
/// Tables that a [`Reader`](crate::Reader) would refuse are an error, and nothing is written then.
pub fn write_file(
    out: impl Write + Seek,
    scene: Scene,
    meshes: Vec<EncodedMesh>,
    images: &[Image],
) -> Result<Summary, Error> {
    let mut contents =
        Contents { scene, images: images.iter().map(|image| image.info.clone()).collect(), ..Contents::default() };
    let encoded = add_meshes(&mut contents, meshes)?;
    contents.pages = paginate(&contents.meshes, &mut contents.groups, &encoded)?;
    check::contents(&contents)?;
    for (index, Image { info, levels }) in images.iter().enumerate() {
        let expected = (0..info.level_count()).map(|level| info.level_bytes(level));
        require!(levels.iter().map(|level| level.len() as u64).eq(expected), "image {index} has the wrong levels");
    }

    let mut file = ContainerWriter::new(out)?;
    for page in &mut contents.pages {
        page.extent = file.append(page.groups.iter().map(|&group| &*encoded[group as usize].bytes))?;
    }
    drop(encoded);
    let levels = write_levels(&mut file, images)?;
    write_tables(&mut file, &contents, &levels)?;
    Ok(Summary::new(&contents, &levels, &file.finish()?))
}

/// Joins the meshes' groups into one table, and returns their clusters in the same order.
fn add_meshes(contents: &mut Contents, meshes: Vec<EncodedMesh>) -> Result<Vec<EncodedGroup>, Error> {
    let mut all = Vec::new();
    for (index, EncodedMesh { mesh, groups, encoded }) in meshes.into_iter().enumerate() {
        require!(groups.len() == encoded.len(), "mesh {index} does not have clusters for each group");
        require!(u32::try_from(all.len() + groups.len()).is_ok(), "there are too many groups");
        contents.meshes.push(Mesh { groups: all.len() as u32..(all.len() + groups.len()) as u32, ..mesh });
        contents.groups.extend(groups.into_iter().zip(&encoded).map(|(group, encoded)| Group {
            cluster_count: encoded.cluster_count,
            triangle_count: encoded.triangle_count,
            ..group
        }));
        all.extend(encoded);
    }
    Ok(all)
}

fn write_levels(file: &mut ContainerWriter<impl Write + Seek>, images: &[Image]) -> Result<Vec<StoredLevel>, Error> {
    let mut stored = Vec::new();
    // In batches, so that only a few images are held twice.
    for batch in images.chunks(rayon::current_num_threads()) {
        let levels = batch.par_iter().flat_map(|image| &image.levels).map(|level| mip::compress(level));
        for (compression, bytes) in levels.collect::<Result<Vec<_>, _>>()? {
            stored.push(StoredLevel { extent: file.append([&*bytes])?, compression });
        }
    }
    Ok(stored)
}

pub(crate) fn write_tables(
    file: &mut ContainerWriter<impl Write + Seek>,
    contents: &Contents,
    levels: &[StoredLevel],
) -> std::io::Result<()> {
    let Contents { scene, meshes, groups, pages, images } = contents;
    let Scene { nodes, materials, cameras, lights, skins, deformations, animations } = scene;
    file.section(tag::NODES, nodes)?;
    file.section(tag::MATERIALS, materials)?;
    file.section(tag::CAMERAS, cameras)?;
    file.section(tag::LIGHTS, lights)?;
    file.section(tag::SKINS, skins)?;
    file.section(tag::DEFORMATIONS, deformations)?;
    file.section(tag::ANIMATIONS, animations)?;
    file.section(tag::MESHES, meshes)?;
    file.section(tag::GROUPS, groups)?;
    file.section(tag::PAGES, pages)?;
    file.section(tag::IMAGES, images)?;
    file.section(tag::LEVELS, levels)
}
