//! What the render thread and the worker share: the streamed assets, and what is resident of them.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use meshlet_format::{Contents, Reader};

use super::geometry::Residency;
use crate::scene::Key;

pub(in crate::scene) trait Stream: Read + Seek + Send {}
impl<T: Read + Seek + Send> Stream for T {}

/// A streamed asset's open file, and where its parts are in the scene's tables.
pub(super) struct Streamed {
    pub reader: Mutex<Reader<Box<dyn Stream>>>,
    pub contents: Arc<Contents>,
    pub first_page: usize,
    pub first_image: u32,
}

/// The worker sends steps only while it holds this, so whoever holds it and takes them all has the tables it describes.
/// Nothing is read or decoded meanwhile.
#[derive(Default)]
pub(super) struct Ledger {
    pub assets: BTreeMap<Key, Arc<Streamed>>,
    pub residency: Residency,
    /// The greatest side of each streamed image's resident levels, by its asset and its index there.
    pub sides: BTreeMap<(Key, u32), u32>,
    pub image_room: u64,
    /// Whether the round under way may send nothing more.
    pub is_interrupted: bool,
}

/// A worker that has panicked is reported when its steps end.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
