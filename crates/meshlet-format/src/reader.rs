//! Reads a file, trusting nothing in it.

use std::io::{Read, Seek, Write};
use std::sync::Arc;

use crate::container::{Directory, reserve, tag};
use crate::error::require;
use crate::mip::{self, StoredLevel};
use crate::scene::Scene;
use crate::texture::ImageInfo;
use crate::{Contents, Error, StoredPage, Summary, check};

/// An open file: its tables in memory, and its pages and mip levels on demand.
///
/// It reads in large pieces, so the stream needs no buffer.
#[derive(Debug)]
pub struct Reader<R> {
    pub(crate) file: R,
    pub(crate) directory: Directory,
    contents: Arc<Contents>,
    /// The levels of each image in turn.
    pub(crate) levels: Vec<StoredLevel>,
    /// Where each image's levels start.
    first_levels: Vec<usize>,
}

impl<R: Read + Seek> Reader<R> {
    /// Reads and checks the tables. The file is the whole of the stream.
    pub fn open(mut file: R) -> Result<Self, Error> {
        let directory = Directory::read(&mut file)?;
        let contents = Contents {
            scene: Scene {
                nodes: directory.table(&mut file, tag::NODES)?,
                materials: directory.table(&mut file, tag::MATERIALS)?,
                cameras: directory.table(&mut file, tag::CAMERAS)?,
                lights: directory.table(&mut file, tag::LIGHTS)?,
                skins: directory.table(&mut file, tag::SKINS)?,
                deformations: directory.table(&mut file, tag::DEFORMATIONS)?,
                animations: directory.table(&mut file, tag::ANIMATIONS)?,
            },
            meshes: directory.table(&mut file, tag::MESHES)?,
            groups: directory.table(&mut file, tag::GROUPS)?,
            pages: directory.table(&mut file, tag::PAGES)?,
            images: directory.table(&mut file, tag::IMAGES)?,
        };
        let levels: Vec<StoredLevel> = directory.table(&mut file, tag::LEVELS)?;
        let pages = contents.pages.iter().map(|page| page.extent);
        directory.check_coverage(pages.chain(levels.iter().map(|level| level.extent)))?;
        check::contents(&contents)?;
        let first_levels = first_levels(&contents.images, &levels)?;
        Ok(Self { file, directory, contents: Arc::new(contents), levels, first_levels })
    }

    /// The tables. Clone the `Arc` to use them while reading, or on other threads.
    pub fn contents(&self) -> &Arc<Contents> {
        &self.contents
    }

    /// The file's counts and sizes.
    pub fn summary(&self) -> Summary {
        Summary::new(&self.contents, &self.levels, &self.directory)
    }

    /// Reads a page's bytes. [`Contents::decode_page`] checks and decodes them, on any thread.
    pub fn read_page(&mut self, index: u32) -> Result<StoredPage, Error> {
        Ok(StoredPage { index, bytes: self.contents.page(index)?.extent.read(&mut self.file)? })
    }

    /// Reads and checks a mip level: exactly [`level_bytes`](crate::texture::ImageInfo::level_bytes) of texels.
    pub fn read_image_level(&mut self, image: u32, level: u32) -> Result<Vec<u8>, Error> {
        let mut texels = reserve(self.level_bytes(image, level)?)?;
        self.copy_image_level(image, level, &mut texels)?;
        Ok(texels)
    }

    pub(crate) fn copy_image_level(&mut self, image: u32, level: u32, texels: &mut impl Write) -> Result<(), Error> {
        let length = self.level_bytes(image, level)?;
        let name = format!("level {level} of image {image}");
        let StoredLevel { extent, compression } = self.levels[self.first_levels[image as usize] + level as usize];
        let stored = extent.read_checked(&mut self.file, &name)?;
        mip::expand(compression, &stored, length, texels).map_err(|error| error.within(name))
    }

    fn level_bytes(&self, image: u32, level: u32) -> Result<u64, Error> {
        match self.contents.images.get(image as usize) {
            Some(info) if level < info.level_count() => Ok(info.level_bytes(level)),
            _ => Err(Error::Invalid(format!("there is no level {level} of image {image}"))),
        }
    }
}

/// Where each image's levels start, once they are known to suit it.
fn first_levels(images: &[ImageInfo], levels: &[StoredLevel]) -> Result<Vec<usize>, Error> {
    let count: usize = images.iter().map(|image| image.level_count() as usize).sum();
    require!(count == levels.len(), "the mip levels do not match the images");
    let (mut firsts, mut first) = (Vec::with_capacity(images.len()), 0);
    for (index, image) in images.iter().enumerate() {
        for (level, stored) in (0..image.level_count()).zip(&levels[first..]) {
            require!(stored.can_hold(image.level_bytes(level)), "level {level} of image {index} has the wrong length");
        }
        firsts.push(first);
        first += image.level_count() as usize;
    }
    Ok(firsts)
}
