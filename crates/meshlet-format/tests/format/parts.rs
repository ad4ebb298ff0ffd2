//! Takes a file apart and puts it together with valid checksums, from the specification alone.

use meshlet_format::{Extent, PageInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const HEADER_BYTES: usize = 36;

type Directory = Vec<([u8; 4], bool, Extent)>;

#[derive(Clone)]
pub struct Parts {
    /// The header, the pages and the mip levels.
    pub data: Vec<u8>,
    pub sections: Vec<Section>,
}

#[derive(Clone)]
pub struct Section {
    pub tag: [u8; 4],
    pub required: bool,
    pub bytes: Vec<u8>,
}

fn bytes_of(file: &[u8], extent: Extent) -> Option<&[u8]> {
    file.get(extent.offset as usize..)?.get(..extent.length as usize)
}

fn append(file: &mut Vec<u8>, bytes: &[u8]) -> Extent {
    let extent = Extent { offset: file.len() as u64, length: bytes.len() as u64, checksum: crc32fast::hash(bytes) };
    file.extend(bytes);
    extent
}

impl Parts {
    /// `None` unless the file has a header, and a directory of sections that lie within it.
    pub fn of(file: &[u8]) -> Option<Self> {
        let start = u64::from_le_bytes(*file.get(16..)?.first_chunk()?);
        let directory: Directory = postcard::from_bytes(file.get(start as usize..)?).ok()?;
        let section =
            |&(tag, required, extent)| Some(Section { tag, required, bytes: bytes_of(file, extent)?.to_vec() });
        Some(Self {
            data: file.get(..directory.first()?.2.offset as usize).filter(|data| data.len() >= HEADER_BYTES)?.to_vec(),
            sections: directory.iter().map(section).collect::<Option<_>>()?,
        })
    }

    /// Changes one table, if the file has it.
    pub fn edit<T: Serialize + DeserializeOwned>(&mut self, tag: &[u8; 4], change: impl FnOnce(&mut Vec<T>)) {
        let Some(section) = self.sections.iter_mut().find(|section| section.tag == *tag) else { return };
        let mut table = postcard::from_bytes(&section.bytes).unwrap();
        change(&mut table);
        section.bytes = postcard::to_stdvec(&table).unwrap();
    }

    /// Repairs the checksums of pages and mip levels after a change to `data`.
    pub fn repair_data(&mut self) {
        let data = self.data.clone();
        let repair = |extent: &mut Extent| extent.checksum = bytes_of(&data, *extent).map_or(0, crc32fast::hash);
        self.edit::<PageInfo>(b"PAGE", |pages| pages.iter_mut().for_each(|page| repair(&mut page.extent)));
        self.edit::<(Extent, u32)>(b"MIPS", |levels| levels.iter_mut().for_each(|level| repair(&mut level.0)));
    }

    pub fn join(&self) -> Vec<u8> {
        let mut file = self.data.clone();
        let entry = |section: &Section| (section.tag, section.required, append(&mut file, &section.bytes));
        let directory: Directory = self.sections.iter().map(entry).collect();
        let extent = append(&mut file, &postcard::to_stdvec(&directory).unwrap());
        file[12..16].copy_from_slice(&extent.checksum.to_le_bytes());
        file[16..24].copy_from_slice(&extent.offset.to_le_bytes());
        file[24..32].copy_from_slice(&extent.length.to_le_bytes());
        let checksum = crc32fast::hash(&file[..32]);
        file[32..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        file
    }
}
