//! The outer layer of the file: the header, the directory of sections, and checksummed runs of bytes.

use std::fmt::Display;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// The version of the format that this crate reads and writes.
pub const VERSION: u32 = 1;
/// The high bit and the line ends expose a transfer in text mode.
const SIGNATURE: [u8; 8] = *b"\x89MLET\r\n\x1a";
pub(crate) const HEADER_BYTES: usize = 36;

/// The name of a section.
pub(crate) type Tag = [u8; 4];

/// The sections of this version.
pub(crate) mod tag {
    use super::Tag;

    pub const NODES: Tag = *b"NODE";
    pub const MATERIALS: Tag = *b"MATL";
    pub const CAMERAS: Tag = *b"CAMR";
    pub const LIGHTS: Tag = *b"LGHT";
    pub const SKINS: Tag = *b"SKIN";
    pub const DEFORMATIONS: Tag = *b"DEFM";
    pub const ANIMATIONS: Tag = *b"ANIM";
    pub const MESHES: Tag = *b"MESH";
    pub const GROUPS: Tag = *b"GRUP";
    pub const PAGES: Tag = *b"PAGE";
    pub const IMAGES: Tag = *b"IMAG";
    pub const LEVELS: Tag = *b"MIPS";

    pub const ALL: [Tag; 12] =
        [NODES, MATERIALS, CAMERAS, LIGHTS, SKINS, DEFORMATIONS, ANIMATIONS, MESHES, GROUPS, PAGES, IMAGES, LEVELS];
}

/// A run of the file's bytes, with their checksum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    /// From the start of the file.
    pub offset: u64,
    /// In bytes.
    pub length: u64,
    /// The CRC-32 of the bytes.
    pub checksum: u32,
}

impl Extent {
    /// Reads the bytes without checking them. The extent must be known to lie inside the file.
    pub(crate) fn read(&self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>, Error> {
        let mut bytes = reserve(self.length)?;
        file.seek(SeekFrom::Start(self.offset))?;
        file.take(self.length).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == self.length { Ok(bytes) } else { Err(Error::Truncated) }
    }

    /// Compares bytes with the checksum.
    pub(crate) fn check(&self, bytes: &[u8], name: impl Display) -> Result<(), Error> {
        if crc32fast::hash(bytes) == self.checksum { Ok(()) } else { Err(Error::Checksum(name.to_string())) }
    }

    /// Reads and checks the bytes.
    pub(crate) fn read_checked(&self, file: &mut (impl Read + Seek), name: impl Display) -> Result<Vec<u8>, Error> {
        let bytes = self.read(file)?;
        self.check(&bytes, name)?;
        Ok(bytes)
    }

    fn read_table<T: DeserializeOwned>(&self, file: &mut (impl Read + Seek), name: &str) -> Result<Vec<T>, Error> {
        let bytes = self.read_checked(file, name)?;
        let (table, rest) =
            postcard::take_from_bytes(&bytes).map_err(|error| Error::Invalid(format!("{name}: {error}")))?;
        require!(rest.is_empty(), "{name} has bytes after its last entry");
        Ok(table)
    }

    fn end(&self) -> u64 {
        self.offset.saturating_add(self.length)
    }
}

/// An empty vector with room for `length` bytes, or an error where there is not that much memory.
pub(crate) fn reserve(length: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length.try_into().unwrap_or(usize::MAX)).map_err(io::Error::from)?;
    Ok(bytes)
}

/// An entry of the directory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Section {
    pub tag: Tag,
    /// Whether a reader that does not know the tag must refuse the file.
    pub required: bool,
    pub extent: Extent,
}

impl Section {
    pub fn name(&self) -> String {
        format!("section {}", self.tag.escape_ascii())
    }
}

/// The sections of an open file, all known to lie inside it.
#[derive(Debug)]
pub(crate) struct Directory {
    pub sections: Vec<Section>,
    /// The directory itself, which ends the file.
    pub extent: Extent,
}

impl Directory {
    pub fn read(file: &mut (impl Read + Seek)) -> Result<Self, Error> {
        let extent = read_header(file)?;
        let length = file.seek(SeekFrom::End(0))?;
        if length < extent.end() {
            return Err(Error::Truncated);
        }
        require!(length == extent.end(), "there are {} bytes after the end of the file", length - extent.end());
        let mut sections: Vec<Section> = extent.read_table(file, "the directory")?;
        sections.sort_unstable_by_key(|section| section.tag);
        require!(sections.is_sorted_by(|a, b| a.tag < b.tag), "two sections have the same tag");
        for section in &sections {
            require!(section.extent.end() <= extent.offset, "{} lies outside the file", section.name());
            if section.required && !tag::ALL.contains(&section.tag) {
                return Err(Error::Unsupported(section.name()));
            }
        }
        Ok(Self { sections, extent })
    }

    /// Reads a section. One that is absent is an empty table.
    pub fn table<T: DeserializeOwned>(&self, file: &mut (impl Read + Seek), tag: Tag) -> Result<Vec<T>, Error> {
        match self.sections.iter().find(|section| section.tag == tag) {
            Some(section) => section.extent.read_table(file, &section.name()),
            None => Ok(Vec::new()),
        }
    }

    /// Checks that the sections and `others` hold each byte between the header and the directory exactly once.
    pub fn check_coverage(&self, others: impl Iterator<Item = Extent>) -> Result<(), Error> {
        let mut extents: Vec<Extent> = others.chain(self.sections.iter().map(|section| section.extent)).collect();
        extents.sort_unstable_by_key(|extent| (extent.offset, extent.length));
        let mut end = HEADER_BYTES as u64;
        for extent in extents.iter().chain([&self.extent]) {
            require!(extent.offset == end, "the parts of the file overlap or leave a gap at byte {end}");
            end = extent.end();
        }
        Ok(())
    }
}

fn header_bytes(directory: Extent) -> Vec<u8> {
    let Extent { offset, length, checksum } = directory;
    let mut bytes =
        [&SIGNATURE[..], &VERSION.to_le_bytes(), &checksum.to_le_bytes(), &offset.to_le_bytes(), &length.to_le_bytes()]
            .concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Returns the extent of the directory.
fn read_header(file: &mut (impl Read + Seek)) -> Result<Extent, Error> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
    if !bytes.starts_with(&SIGNATURE) {
        return Err(Error::NotMlet);
    }
    if bytes.len() < HEADER_BYTES {
        return Err(Error::Truncated);
    }
    // Every version has this checksum, so a damaged version number is not taken for a later one.
    let (fields, checksum) = bytes.split_at(HEADER_BYTES - 4);
    if checksum != crc32fast::hash(fields).to_le_bytes() {
        return Err(Error::Checksum("the header".into()));
    }
    let version = u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[8..12]));
    if version != VERSION {
        return Err(Error::Unsupported(format!("format version {version}")));
    }
    Ok(Extent {
        checksum: u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[12..16])),
        offset: u64::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[16..24])),
        length: u64::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[24..32])),
    })
}

/// Writes extents one after another, then the directory, and the header last.
pub(crate) struct ContainerWriter<W: Write> {
    file: io::BufWriter<W>,
    end: u64,
    pub sections: Vec<Section>,
}

impl<W: Write + Seek> ContainerWriter<W> {
    pub fn new(file: W) -> io::Result<Self> {
        let mut file = io::BufWriter::with_capacity(1 << 20, file);
        file.rewind()?;
        file.write_all(&[0; HEADER_BYTES])?;
        Ok(Self { file, end: HEADER_BYTES as u64, sections: Vec::new() })
    }

    /// Writes the pieces as one extent.
    pub fn append<'a>(&mut self, pieces: impl IntoIterator<Item = &'a [u8]>) -> io::Result<Extent> {
        let offset = self.end;
        let mut hasher = crc32fast::Hasher::new();
        for piece in pieces {
            hasher.update(piece);
            self.file.write_all(piece)?;
            self.end += piece.len() as u64;
        }
        Ok(Extent { offset, length: self.end - offset, checksum: hasher.finalize() })
    }

    fn append_table<T: Serialize>(&mut self, table: &[T]) -> io::Result<Extent> {
        self.append([postcard::to_stdvec(table).map_err(io::Error::other)?.as_slice()])
    }

    /// Writes a section, unless the table is empty.
    pub fn section<T: Serialize>(&mut self, tag: Tag, table: &[T]) -> io::Result<()> {
        if !table.is_empty() {
            let extent = self.append_table(table)?;
            self.sections.push(Section { tag, required: true, extent });
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Directory> {
        let sections = std::mem::take(&mut self.sections);
        let extent = self.append_table(&sections)?;
        self.file.rewind()?;
        self.file.write_all(&header_bytes(extent))?;
        self.file.flush()?;
        Ok(Directory { sections, extent })
    }
}
