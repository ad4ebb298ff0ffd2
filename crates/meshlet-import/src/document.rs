//! An open glTF file: its JSON, and the bytes of its buffer views.

use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::data::{Budget, Bytes, Folder, Purpose, Replacements, decode_meshopt, decoded_length};
use crate::error::{Error, Result, Within, ensure};
use crate::schema::{Buffer, BufferView, Id, Meshopt, Root, Size};
use crate::warnings::Warnings;
use crate::{Options, container};

/// Buffers past this many reopen their file for each read, as some systems allow a process only 256 open files.
const OPEN_BUFFERS: usize = 64;
/// Parsed JSON, with its data URIs decoded, takes at most about this many times the text's memory.
const JSON_GROWTH: u64 = 3;

/// What every step of an import reads from.
pub struct Document {
    pub root: Root,
    pub folder: Folder,
    pub budget: Budget,
    pub warnings: Warnings,
    file_bytes: u64,
    json_bytes: u64,
    /// A buffer that cannot be opened is an error only once it is read: meshopt's fallback buffers never are.
    buffers: Vec<Result<Bytes>>,
    /// The views that meshopt compresses, each decoded when first read.
    decoded: Vec<OnceLock<Box<Result<Bytes>>>>,
    /// The sparse data of each accessor, read once however many primitives and pieces share it.
    sparse: Vec<OnceLock<Box<Result<Replacements>>>>,
}

impl Document {
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let warnings = Warnings::default();
        let file = Bytes::from_file(path)?.held_open()?;
        let (root, binary) = container::read(path, &file, &warnings)?;
        let folder = Folder::of(path, options.allow_outside_files)?;
        let buffers: Vec<_> = (root.buffers.par_iter().enumerate())
            .map(|(index, buffer)| {
                open_buffer(index, buffer, binary.as_ref(), &folder).within(|| format!("buffer {index}"))
            })
            .collect();
        let budget = Budget::for_input(file.len().saturating_add(folder.opened_bytes()));
        let decoded = root.buffer_views.iter().map(|_| OnceLock::new()).collect();
        let sparse = root.accessors.iter().map(|_| OnceLock::new()).collect();
        let json_bytes = file.len() - binary.map_or(0, |binary| binary.len());
        Ok(Self { root, folder, budget, warnings, file_bytes: file.len(), json_bytes, buffers, decoded, sparse })
    }

    /// The size of the file and of the others that have been found so far.
    pub fn input_bytes(&self) -> u64 {
        self.file_bytes.saturating_add(self.folder.opened_bytes())
    }

    /// About the memory that it holds once every view and accessor has been read.
    pub fn resident_bytes(&self) -> u64 {
        let views = (0..).map(Id).zip(self.root.buffer_views.iter());
        let decoded = views.filter(|(_, view)| compression(view).is_some()).map(|(id, _)| self.view_length(id));
        let sparse = self.root.accessors.iter().filter_map(|accessor| accessor.sparse.as_deref());
        let sparse = sparse.map(|sparse| Replacements::bytes(self, sparse));
        decoded.chain(sparse).fold(self.json_bytes * JSON_GROWTH, u64::saturating_add)
    }

    /// The sparse data of an accessor. As in [`Self::view`], `read` may not use rayon.
    pub fn replacements(&self, id: Id, read: impl FnOnce() -> Result<Replacements>) -> Result<&Replacements> {
        (**self.sparse[id.index()].get_or_init(|| Box::new(read()))).as_ref().map_err(Error::clone)
    }

    /// The most bytes that [`Self::view`] can give, found without decompressing.
    pub fn view_length(&self, id: Id) -> u64 {
        match self.root.buffer_views.get(id.index()).and_then(compression) {
            Some(meshopt) => decoded_length(meshopt).min(self.budget.limit()),
            None => self.view(id).map_or(0, |bytes| bytes.len()),
        }
    }

    /// The bytes of a buffer view, decompressed.
    pub fn view(&self, id: Id) -> Result<Bytes> {
        let view = self.root.buffer_views.find(id)?;
        match compression(view) {
            None => self.buffer_range(view.buffer, view.byte_offset, view.byte_length),
            Some(meshopt) => {
                // Nothing in here may use rayon: a stolen job could wait for this same view.
                let decode = || {
                    let encoded = self.buffer_range(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
                    decode_meshopt(meshopt, &encoded.load()?, &self.budget).map(Bytes::from)
                };
                (**self.decoded[id.index()].get_or_init(|| Box::new(decode()))).clone()
            }
        }
        .within(|| format!("buffer view {id}"))
    }

    fn buffer_range(&self, buffer: Id, offset: Size, length: Size) -> Result<Bytes> {
        self.root.buffers.find(buffer)?;
        let bytes = self.buffers[buffer.index()].as_ref().map_err(Error::clone)?;
        bytes.slice(offset.0, length.0).within(|| format!("buffer {buffer} is too short"))
    }
}

fn compression(view: &BufferView) -> Option<&Meshopt> {
    view.extensions.khr_meshopt.as_deref().or(view.extensions.ext_meshopt.as_deref())
}

fn open_buffer(index: usize, buffer: &Buffer, binary: Option<&Bytes>, folder: &Folder) -> Result<Bytes> {
    let bytes = match &buffer.uri {
        Some(uri) if index < OPEN_BUFFERS => folder.open(uri, Purpose::Buffer)?.held_open()?,
        Some(uri) => folder.open(uri, Purpose::Buffer)?,
        None => binary.filter(|_| index == 0).ok_or_else(|| Error::new("it has no URI and no GLB chunk"))?.clone(),
    };
    let (declared, actual) = (buffer.byte_length.0, bytes.len());
    let name = buffer.uri.as_deref().and_then(Folder::file_name).unwrap_or("its data");
    ensure!(declared <= actual, "{name} is truncated: it has {actual} of its {declared} bytes");
    bytes.slice(0, declared)
}
