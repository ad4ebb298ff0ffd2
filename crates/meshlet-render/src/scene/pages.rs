//! Pages that stay resident for as long as their asset is loaded.

use std::io::{Read, Seek};
use std::sync::Arc;

use meshlet_format::Reader;
use meshlet_gpu::{Buffer, Memory};
use meshlet_shaders::layout::Page;
use rayon::prelude::*;

use crate::Result;
use crate::upload::Uploads;

/// Geometry comes in buffers of about this size, far below any device's limit on one allocation.
pub(super) const CHUNK_BYTES: u64 = 256 << 20;

pub(super) struct ResidentPages {
    pub chunks: Vec<Arc<Buffer>>,
    /// One for each of the file's pages.
    pub table: Vec<Page>,
}

impl ResidentPages {
    /// Decodes a file's first `count` pages, on the current rayon pool.
    pub fn load(reader: &mut Reader<impl Read + Seek>, count: usize, uploads: &mut Uploads) -> Result<Self> {
        let contents = reader.contents().clone();
        let (mut chunks, mut table) = (Vec::new(), Vec::new());
        while table.len() < count {
            let first = table.len();
            let (mut offsets, mut bytes) = (Vec::new(), 0);
            for page in &contents.pages[first..count] {
                if bytes >= CHUNK_BYTES {
                    break;
                }
                offsets.push(bytes);
                bytes += u64::from(page.words) * 4;
            }

            let chunk = Arc::new(Buffer::new(&uploads.device, "the geometry", bytes, Memory::Device)?);
            let (staged, room) = uploads.stage("the geometry", bytes as usize)?;
            let mut rest: &mut [u32] = bytemuck::cast_slice_mut(room);
            let mut jobs = Vec::new();
            for index in first..first + offsets.len() {
                let (words, after) = rest.split_at_mut(contents.pages[index].words as usize);
                jobs.push((reader.read_page(index as u32)?, words));
                rest = after;
            }
            jobs.into_par_iter().try_for_each(|(stored, words)| contents.decode_page(&stored, words))?;

            uploads.scatter(staged, &chunk, [(0, bytes)]);
            table.extend(offsets.iter().map(|offset| Page { address: (chunk.address() + offset).into() }));
            chunks.push(chunk);
        }
        table.resize(contents.pages.len(), Page::default());
        Ok(Self { chunks, table })
    }
}
