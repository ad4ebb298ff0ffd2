//! glTF's integers, which may be written as `3`, `3.0` or `3e0`, and the lists that they index.

use std::fmt;
use std::ops::Deref;

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};

use super::Noun;
use crate::error::{Result, bail};

/// A count, an offset or a length.
#[derive(Clone, Copy, Default)]
pub struct Size(pub u64);

/// An index into a list, or an enumerant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Accepts whole numbers up to a limit.
struct UpTo(u64);

impl Visitor<'_> for UpTo {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a whole number from 0 to {}", self.0)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> std::result::Result<u64, E> {
        if value <= self.0 { Ok(value) } else { Err(E::invalid_value(Unexpected::Unsigned(value), &self)) }
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> std::result::Result<u64, E> {
        if value.fract() == 0.0 && (0.0..=self.0 as f64).contains(&value) {
            Ok(value as u64)
        } else {
            Err(E::invalid_value(Unexpected::Float(value), &self))
        }
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        // The largest integer that JSON holds exactly. A sum of a few such sizes cannot overflow.
        deserializer.deserialize_u64(UpTo((1 << 53) - 1)).map(Self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_u64(UpTo(u32::MAX.into())).map(|value| Self(value as u32))
    }
}

/// Objects that others name by index.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub struct List<T>(Vec<T>);

impl<T: Noun> List<T> {
    /// The object with an index that the file gave.
    pub fn find(&self, id: Id) -> Result<&T> {
        match self.0.get(id.index()) {
            Some(object) => Ok(object),
            None => bail!("{} {id} does not exist (there are {})", T::NOUN, self.0.len()),
        }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
