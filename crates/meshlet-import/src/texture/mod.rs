//! From image files to compressed mip chains.

mod compress;
mod coverage;
mod decode;
mod ktx2;
mod mips;
mod srgb;
mod usage;

use std::sync::atomic::{AtomicBool, Ordering};

use meshlet_format::texture::{Image, ImageInfo};

use crate::data::{Bytes, Folder, Purpose};
use crate::document::Document;
use crate::error::{Result, Within, bail, try_map};
use crate::kept::Kept;
use crate::schema::{self, Id};
use usage::Meaning;
pub use usage::Usage;

/// The most texels that are decoded at once, unless one image has more. Each takes about seven bytes meanwhile.
const BATCH_TEXELS: u64 = 1 << 28;

/// Uncompressed RGBA texels, in rows from the top.
struct Level {
    width: usize,
    height: usize,
    texels: Vec<[u8; 4]>,
}

/// The images that materials ask for: one for each file and meaning.
#[derive(Default)]
pub struct Requests<'a> {
    kept: Kept<(Origin<'a>, Meaning)>,
    requests: Vec<Request<'a>>,
}

/// Where an image's bytes are. Exporters list one file as many images.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<'a> {
    View(Id),
    File(&'a str),
    /// A data URI is too long to compare at each use, so this is the image's own index.
    Embedded(Id),
}

struct Request<'a> {
    id: Id,
    source: &'a schema::Image,
    usage: Usage,
}

impl<'a> Requests<'a> {
    /// The place that the image will have among the results of [`Located::convert`].
    pub fn add(&mut self, id: Id, source: &'a schema::Image, usage: Usage) -> u32 {
        let file = source.uri.as_deref().and_then(Folder::file_name).map(Origin::File);
        let origin = source.buffer_view.map(Origin::View).or(file).unwrap_or(Origin::Embedded(id));
        let number = self.kept.keep((origin, usage.meaning));
        match self.requests.get_mut(number as usize) {
            Some(request) => request.usage.merge(usage),
            None => self.requests.push(Request { id, source, usage }),
        }
        number
    }

    /// Finds every image and reads its size, so that a missing one is reported before any long work starts.
    pub fn locate(self, document: &'a Document, allow_missing: bool) -> Result<Located<'a>> {
        let mut located = Located { document, allow_missing, requests: self.requests, files: Vec::new() };
        located.files = try_map(&located.requests, |_, request| located.excuse(request, request.locate(document)))?;
        Ok(located)
    }
}

impl Request<'_> {
    /// The file, and its number of texels.
    fn locate(&self, document: &Document) -> Result<(Bytes, u64)> {
        let file = match (&self.source.uri, self.source.buffer_view) {
            (_, Some(view)) => document.view(view)?,
            (Some(uri), None) => document.folder.open(uri, Purpose::Image)?,
            (None, None) => bail!("it has neither a URI nor a buffer view"),
        };
        let [width, height] = self.naming_file(file.load().and_then(|bytes| decode::size(&bytes)))?;
        Ok((file, u64::from(width) * u64::from(height)))
    }

    fn convert(&self, file: &Bytes) -> Result<Image> {
        let top = self.naming_file(file.load().and_then(|bytes| decode::decode(&bytes)))?;
        let (width, height) = (top.width as u32, top.height as u32);
        let (encoding, levels) = compress::compress(mips::chain(top, &self.usage), &self.usage);
        let name = self.source.name.as_deref().filter(|name| !name.is_empty()).or(self.file_name());
        let name = name.unwrap_or_default().to_owned();
        Ok(Image { info: ImageInfo { name, width, height, encoding, srgb: self.usage.meaning.is_srgb() }, levels })
    }

    fn file_name(&self) -> Option<&str> {
        self.source.uri.as_deref().and_then(Folder::file_name)
    }

    fn naming_file<T>(&self, result: Result<T>) -> Result<T> {
        match self.file_name() {
            Some(name) => result.within(|| name),
            None => result,
        }
    }
}

/// Images that are ready to be decoded.
pub struct Located<'a> {
    document: &'a Document,
    allow_missing: bool,
    requests: Vec<Request<'a>>,
    /// For each request that was found: its file and its number of texels.
    files: Vec<Option<(Bytes, u64)>>,
}

impl Located<'_> {
    /// Makes each image, or `None` for one that is missing. Starts no more of them once `abandoned` is set.
    pub fn convert(&self, abandoned: &AtomicBool) -> Result<Vec<Option<Image>>> {
        let mut images = Vec::with_capacity(self.files.len());
        while images.len() < self.files.len() {
            let (first, mut texels) = (images.len(), 0);
            let fitting = self.files[first..].iter().take_while(|file| {
                texels += file.as_ref().map_or(0, |(_, texels)| *texels);
                texels <= BATCH_TEXELS
            });
            let batch = &self.files[first..][..fitting.count().max(1)];
            images.extend(try_map(batch, |index, file| {
                let request = &self.requests[first + index];
                match file {
                    Some((file, _)) if !abandoned.load(Ordering::Relaxed) => {
                        self.excuse(request, request.convert(file))
                    }
                    _ => Ok(None),
                }
            })?);
        }
        Ok(images)
    }

    /// Names the image in an error, or turns the error into a warning if the user allows that.
    fn excuse<T>(&self, request: &Request, result: Result<T>) -> Result<Option<T>> {
        let named = result.within(|| match request.source.name.as_deref() {
            None | Some("") => format!("texture image {}", request.id),
            Some(name) => format!("texture image {} ({name})", request.id),
        });
        match named {
            Ok(value) => Ok(Some(value)),
            Err(error) if self.allow_missing => {
                self.document.warnings.add(format!("left out {error}"));
                Ok(None)
            }
            Err(error) => bail!("{error}; pass --allow-missing-textures to go on without it"),
        }
    }
}
