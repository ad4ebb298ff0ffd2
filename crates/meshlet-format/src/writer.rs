//! Writes a file.

use std::io::{self, Seek, Write};

use rayon::prelude::*;

use crate::container::{ContainerWriter, tag};
use crate::error::require;
use crate::geometry::{Group, Mesh};
use crate::mip::{EncodedImage, StoredLevel};
use crate::paging::paginate;
use crate::scene::Scene;
use crate::texture::Image;
use crate::{Contents, EncodedGroup, Error, PageInfo, Summary, check};

/// The pages that are made ready while as many are written: a few megabytes.
const BATCH_PAGES: usize = 64;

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
    let images = images.par_iter().cloned().map(EncodedImage::new).collect::<Vec<_>>();
    write_encoded(out, scene, meshes, &images.into_iter().collect::<Result<Vec<_>, _>>()?)
}

/// As [`write_file`], for images that are already encoded.
///
/// Of the groups and images that are in a [`Spool`](crate::Spool)'s files, it holds a few pages or one level at a time.
pub fn write_encoded(
    out: impl Write + Seek,
    scene: Scene,
    meshes: Vec<EncodedMesh>,
    images: &[EncodedImage],
) -> Result<Summary, Error> {
    let mut contents =
        Contents { scene, images: images.iter().map(|image| image.info.clone()).collect(), ..Contents::default() };
    let encoded = add_meshes(&mut contents, meshes)?;
    contents.pages = paginate(&contents.meshes, &mut contents.groups, &encoded)?;
    check::contents(&contents)?;

    let mut file = ContainerWriter::new(out)?;
    write_pages(&mut file, &mut contents.pages, &encoded)?;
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
            cluster_count: encoded.cluster_count(),
            triangle_count: encoded.triangle_count,
            ..group
        }));
        all.extend(encoded);
    }
    Ok(all)
}

fn write_pages(
    file: &mut ContainerWriter<impl Write + Seek>,
    pages: &mut [PageInfo],
    encoded: &[EncodedGroup],
) -> io::Result<()> {
    let stored = |page: &PageInfo| -> io::Result<Vec<_>> {
        page.groups.iter().map(|&group| encoded[group as usize].stored()).collect()
    };
    let mut ready: Vec<(&mut PageInfo, Vec<Vec<u8>>)> = Vec::new();
    for batch in pages.chunks_mut(BATCH_PAGES).chain([&mut [][..]]) {
        let mut next = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = batch.par_iter().map(stored).collect());
            ready.drain(..).try_for_each(|(page, groups)| {
                file.append(groups.iter().map(Vec::as_slice)).map(|extent| page.extent = extent)
            })
        })?;
        ready.extend(batch.iter_mut().zip(next?));
    }
    Ok(())
}

fn write_levels(
    file: &mut ContainerWriter<impl Write + Seek>,
    images: &[EncodedImage],
) -> io::Result<Vec<StoredLevel>> {
    let levels = images.iter().flat_map(|image| &image.levels);
    levels
        .map(|(compression, bytes)| {
            Ok(StoredLevel { extent: file.append([&*bytes.load()?])?, compression: *compression })
        })
        .collect()
}

fn write_tables(
    file: &mut ContainerWriter<impl Write + Seek>,
    contents: &Contents,
    levels: &[StoredLevel],
) -> io::Result<()> {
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
