//! The reader.

#[path = "../../crates/meshlet-format/tests/format/gpu_layout.rs"]
mod gpu_layout;
#[path = "../../crates/meshlet-format/tests/format/parts.rs"]
mod parts;

use std::io::Cursor;

use meshlet_format::{Error, Reader};
use rand::Rng;
use rand::rngs::SmallRng;

use self::parts::{HEADER_BYTES, Parts};
use crate::{Scramble, scrambled};

/// Reads all of a `.mlet` file in every way, and follows each decoded page's offsets as a shader would.
pub fn read(file: &[u8]) -> bool {
    let Ok(mut reader) = Reader::open(Cursor::new(file)) else { return false };
    assert_eq!(reader.summary().file_bytes, file.len() as u64);
    let loaded = load(&mut reader);
    let verified = loaded.is_ok() && reader.verify().is_ok();
    assert!(loaded.is_ok() || reader.verify().is_err(), "a file that verifies gave {loaded:?}");
    verified
}

fn load(reader: &mut Reader<Cursor<&[u8]>>) -> Result<(), Error> {
    let contents = reader.contents().clone();
    assert_eq!(contents.scene.world_transforms().len(), contents.scene.nodes.len());
    for page in 0..contents.pages.len() as u32 {
        let stored = reader.read_page(page)?;
        assert_eq!(gpu_layout::unpack_page(&contents, &stored)?, contents.decode_clusters(&stored)?);
    }
    for (image, info) in (0..).zip(&contents.images) {
        for level in 0..info.level_count() {
            assert_eq!(reader.read_image_level(image, level)?.len() as u64, info.level_bytes(level));
        }
    }
    (0..contents.meshes.len()).try_for_each(|mesh| reader.read_meshlets(mesh).map(drop))
}

/// Changes one section, or the pages and mip levels, and makes every checksum valid again.
pub fn mutate(file: &[u8], random: &mut SmallRng, scramble: Scramble) -> Vec<u8> {
    let Some(mut parts) = Parts::of(file).filter(|_| random.random_bool(0.99)) else {
        return scrambled(file, random, scramble);
    };
    if random.random() && parts.data.len() > HEADER_BYTES && Reader::open(Cursor::new(file)).is_ok() {
        // A short run, since a change of length would move all that follows.
        let start = random.random_range(HEADER_BYTES..parts.data.len());
        let changed = scrambled(&parts.data[start..parts.data.len().min(start + 16)], random, scramble);
        parts.data[start..].iter_mut().zip(changed).for_each(|(byte, new)| *byte = new);
        parts.repair_data();
    } else {
        let section = random.random_range(0..parts.sections.len());
        scramble(&mut parts.sections[section].bytes, random);
    }
    parts.join()
}
