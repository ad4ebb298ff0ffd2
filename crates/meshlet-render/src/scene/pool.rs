//! The geometry pool: every page, decoded, behind a page table.

use std::io::{Read, Seek};
use std::sync::Arc;

use meshlet_format::Reader;
use meshlet_gpu::{Buffer, Device, Memory};
use meshlet_shaders::layout::Page;
use rayon::prelude::*;

use crate::Result;
use crate::upload::Uploads;

/// The pool comes in chunks of about this size, far below any device's limit on one allocation.
const CHUNK_BYTES: u64 = 256 << 20;

pub(super) struct Pool {
    pub chunks: Vec<Arc<Buffer>>,
    pub pages: Vec<Page>,
}

impl Pool {
    pub fn load(device: &Arc<Device>, reader: &mut Reader<impl Read + Seek>, uploads: &mut Uploads) -> Result<Self> {
        let contents = reader.contents().clone();
        let mut pool = Self { chunks: Vec::new(), pages: Vec::new() };
        while pool.pages.len() < contents.pages.len() {
            let first = pool.pages.len();
            let (mut offsets, mut bytes) = (Vec::new(), 0);
            for page in &contents.pages[first..] {
                if bytes >= CHUNK_BYTES {
                    break;
                }
                offsets.push(bytes);
                bytes += u64::from(page.words) * 4;
            }

            let mut staged = Buffer::new(device, "the geometry", bytes, Memory::Host)?;
            let mut rest: &mut [u32] = bytemuck::cast_slice_mut(staged.bytes_mut());
            let mut jobs = Vec::new();
            for index in first..first + offsets.len() {
                let (words, after) = rest.split_at_mut(contents.pages[index].words as usize);
                jobs.push((reader.read_page(index as u32)?, words));
                rest = after;
            }
            jobs.into_par_iter().try_for_each(|(stored, words)| contents.decode_page(&stored, words))?;

            let chunk = uploads.buffer(device, "the geometry", staged)?;
            pool.pages.extend(offsets.iter().map(|offset| Page { address: (chunk.address() + offset).into() }));
            pool.chunks.push(chunk);
        }
        Ok(pool)
    }
}
