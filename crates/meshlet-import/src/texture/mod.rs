//! From image files to compressed mip chains.

mod compress;
mod coverage;
mod decode;
mod ktx2;
mod mips;
mod srgb;
mod usage;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use meshlet_format::texture::{Image, ImageInfo};

use crate::data::{Bytes, Folder, Purpose};
use crate::document::Document;
use crate::error::{Result, Within, bail, ensure, try_map};
use crate::kept::Kept;
use crate::schema::{self, Id};
use usage::Meaning;
pub use usage::Usage;

/// The most texels that are decoded at once, unless one image has more. Each takes about seven bytes meanwhile.
const BATCH_TEXELS: u64 = 1 << 28;
/// The most bytes that a texel takes at once: sixteen-bit channels beside their eight-bit copy.
const WORKING_BYTES: u64 = 12;
/// The size of an image is nearly always within this many bytes of its file's start.
const HEADER_BYTES: u64 = 1 << 16;
/// The texels that any model may have, and those that each byte of its files adds: four times what PNG makes of a blank
/// eight-bit image. This bounds one that names the same bytes as many images.
const BASE_TEXELS: u64 = 1 << 31;
const TEXELS_PER_INPUT_BYTE: u64 = 4096;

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
    requests: Vec<Request>,
}

/// Where an image's bytes are. Exporters list one file as many images.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<'a> {
    View(Id),
    File(&'a str),
    /// A data URI is too long to compare at each use, so this is the image's own index.
    Embedded(Id),
}

struct Request {
    id: Id,
    usage: Usage,
}

impl<'a> Requests<'a> {
    /// The place that the image will have among the results of [`Located::convert_all`].
    pub fn add(&mut self, id: Id, source: &'a schema::Image, usage: Usage) -> u32 {
        let file = source.uri.as_deref().and_then(Folder::file_name).map(Origin::File);
        let origin = source.buffer_view.map(Origin::View).or(file).unwrap_or(Origin::Embedded(id));
        let number = self.kept.keep((origin, usage.meaning));
        match self.requests.get_mut(number as usize) {
            Some(request) => request.usage.merge(usage),
            None => self.requests.push(Request { id, usage }),
        }
        number
    }

    /// Finds every image and reads its size, so that a missing one is reported before any long work starts.
    pub fn locate(self, document: &Document, allow_missing: bool) -> Result<Located> {
        let mut located = Located { allow_missing, requests: self.requests, files: Vec::new() };
        let turn = Mutex::new(());
        let locate = |_, request: &Request| located.excuse(document, request, request.locate(document, &turn));
        located.files = try_map(&located.requests, locate)?;
        // A file's bytes count too, since each is read whole.
        let texels =
            located.files.iter().flatten().map(|(file, texels)| file.len().max(*texels)).fold(0, u64::saturating_add);
        let most = document.input_bytes().saturating_mul(TEXELS_PER_INPUT_BYTE).saturating_add(BASE_TEXELS);
        ensure!(texels <= most, "its images expand to more than {most} texels, too many for its size");
        Ok(located)
    }
}

impl Request {
    fn source<'a>(&self, document: &'a Document) -> &'a schema::Image {
        &document.root.images[self.id.index()]
    }

    /// The file, and its number of texels. Only the thread whose `turn` it is loads a whole file.
    fn locate(&self, document: &Document, turn: &Mutex<()>) -> Result<(Bytes, u64)> {
        let source = self.source(document);
        let file = match (&source.uri, source.buffer_view) {
            (_, Some(view)) => document.view(view)?,
            (Some(uri), None) => document.folder.open(uri, Purpose::Image)?,
            (None, None) => bail!("it has neither a URI nor a buffer view"),
        };
        let size_in = |length: u64| decode::size(&file.slice(0, length.min(file.len()))?.load()?, file.len());
        let size = size_in(HEADER_BYTES).or_else(|_| {
            let _turn = turn.lock();
            size_in(file.len())
        });
        let [width, height] = naming_file(source, size)?;
        Ok((file, u64::from(width) * u64::from(height)))
    }

    fn convert(&self, document: &Document, file: &Bytes) -> Result<Image> {
        let source = self.source(document);
        let top = naming_file(source, file.load().and_then(|bytes| decode::decode(&bytes)))?;
        let (width, height) = (top.width as u32, top.height as u32);
        let (encoding, levels) = compress::compress(mips::chain(top, &self.usage), &self.usage);
        let name = source.name.as_deref().filter(|name| !name.is_empty()).or(file_name(source));
        let name = name.unwrap_or_default().to_owned();
        Ok(Image { info: ImageInfo { name, width, height, encoding, srgb: self.usage.meaning.is_srgb() }, levels })
    }
}

fn file_name(source: &schema::Image) -> Option<&str> {
    source.uri.as_deref().and_then(Folder::file_name)
}

fn naming_file<T>(source: &schema::Image, result: Result<T>) -> Result<T> {
    match file_name(source) {
        Some(name) => result.within(|| name),
        None => result,
    }
}

/// Images that are ready to be decoded.
pub struct Located {
    allow_missing: bool,
    requests: Vec<Request>,
    /// For each request that was found: its file and its number of texels.
    files: Vec<Option<(Bytes, u64)>>,
}

impl Located {
    /// For each image, about the most memory that [`Self::convert`] takes.
    pub fn working_bytes(&self) -> Vec<u64> {
        let bytes = |(file, texels): &(Bytes, u64)| file.len() + texels * WORKING_BYTES;
        self.files.iter().map(|file| file.as_ref().map_or(0, bytes)).collect()
    }

    /// Makes an image, or `None` if it is missing.
    pub fn convert(&self, document: &Document, index: usize) -> Result<Option<Image>> {
        let (request, Some((file, _))) = (&self.requests[index], &self.files[index]) else { return Ok(None) };
        self.excuse(document, request, request.convert(document, file))
    }

    /// Makes each image. Starts no more of them once `abandoned` is set.
    pub fn convert_all(&self, document: &Document, abandoned: &AtomicBool) -> Result<Vec<Option<Image>>> {
        let mut images = Vec::with_capacity(self.files.len());
        while images.len() < self.files.len() {
            let (first, mut texels) = (images.len(), 0);
            let fitting = self.files[first..].iter().take_while(|file| {
                texels += file.as_ref().map_or(0, |(_, texels)| *texels);
                texels <= BATCH_TEXELS
            });
            let batch = &self.files[first..][..fitting.count().max(1)];
            images.extend(try_map(batch, |index, _| {
                if abandoned.load(Ordering::Relaxed) { Ok(None) } else { self.convert(document, first + index) }
            })?);
        }
        Ok(images)
    }

    /// Names the image in an error, or turns the error into a warning if the user allows that.
    fn excuse<T>(&self, document: &Document, request: &Request, result: Result<T>) -> Result<Option<T>> {
        let named = result.within(|| match request.source(document).name.as_deref() {
            None | Some("") => format!("texture image {}", request.id),
            Some(name) => format!("texture image {} ({name})", request.id),
        });
        match named {
            Ok(value) => Ok(Some(value)),
            Err(error) if self.allow_missing => {
                document.warnings.add(format!("left out {error}"));
                Ok(None)
            }
            Err(error) => bail!("{error}; pass --allow-missing-textures to go on without it"),
        }
    }
}
