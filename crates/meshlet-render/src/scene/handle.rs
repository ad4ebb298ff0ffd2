//! Typed handles. Each is unique in the process, so a stale one, or one of another scene, never names a live object.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Result};

const INDEX_BITS: u32 = 24;
/// The most objects of one kind.
pub(super) const MAX_OBJECTS: usize = 1 << INDEX_BITS;

/// A serial number above an index. The default is no object's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(u64);

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

impl Key {
    pub(super) fn new(index: usize) -> Self {
        Self(NEXT_SERIAL.fetch_add(1, Ordering::Relaxed) << INDEX_BITS | index as u64)
    }

    /// Above every key so far, and at most every key to come.
    pub fn next() -> Self {
        Self(NEXT_SERIAL.load(Ordering::Relaxed) << INDEX_BITS)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize % MAX_OBJECTS
    }
}

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident,)*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub struct $name(pub(super) Key);
        )*
    };
}

handles! {
    /// A loaded `.mlet` file.
    AssetId,
    /// An asset at a place.
    InstanceId,
    /// A light that was added by itself, not with an asset.
    LightId,
    /// A material that can replace an instance's own.
    MaterialId,
}

impl InstanceId {
    /// A number that no other live instance of the scene has, and that a surface shader is given.
    pub fn index(self) -> u32 {
        self.0.index() as u32
    }
}

/// Objects of one kind, by key.
pub(super) struct Arena<T> {
    kind: &'static str,
    slots: Vec<Option<(Key, T)>>,
    free: Vec<usize>,
}

impl<T> Arena<T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, slots: Vec::new(), free: Vec::new() }
    }

    /// The key for the next [`Self::insert`], unless there is no room.
    pub fn next_key(&self) -> Result<Key> {
        let index = self.free.last().copied().unwrap_or(self.slots.len());
        Error::check_limit("objects of one kind", index + 1, MAX_OBJECTS).map(|()| Key::new(index))
    }

    pub fn insert(&mut self, key: Key, value: T) {
        match self.free.pop() {
            Some(index) => self.slots[index] = Some((key, value)),
            None => self.slots.push(Some((key, value))),
        }
    }

    pub fn get(&self, key: Key) -> Result<&T> {
        match self.slots.get(key.index()) {
            Some(Some((held, value))) if *held == key => Ok(value),
            _ => Err(Error::Stale(self.kind)),
        }
    }

    pub fn get_mut(&mut self, key: Key) -> Result<&mut T> {
        match self.slots.get_mut(key.index()) {
            Some(Some((held, value))) if *held == key => Ok(value),
            _ => Err(Error::Stale(self.kind)),
        }
    }

    pub fn remove(&mut self, key: Key) -> Result<T> {
        let taken = self.slots.get_mut(key.index()).and_then(|slot| slot.take_if(|(held, _)| *held == key));
        let (_, value) = taken.ok_or(Error::Stale(self.kind))?;
        self.free.push(key.index());
        Ok(value)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.slots.iter().flatten().map(|(_, value)| value)
    }
}

impl<T> std::ops::Index<Key> for Arena<T> {
    type Output = T;

    fn index(&self, key: Key) -> &T {
        self.get(key).expect("a key that the scene keeps alive")
    }
}
