//! The error type, and the helpers that say where in a file a fault lies.

use std::fmt::Display;

use rayon::prelude::*;

/// Why a file could not be imported. The message names the cause and the object at fault, but not the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

/// Returns an error with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::error::Error::new(format_args!($($message)+)))
    };
}

/// Returns an error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::error::bail!($($message)+);
        }
    };
}

pub(crate) use {bail, ensure};

/// Puts the place of a fault before its cause.
pub(crate) trait Within<T> {
    fn within<P: Display>(self, place: impl FnOnce() -> P) -> Result<T>;
}

impl<T, E: Display> Within<T> for std::result::Result<T, E> {
    fn within<P: Display>(self, place: impl FnOnce() -> P) -> Result<T> {
        self.map_err(|cause| Error(format!("{}: {cause}", place())))
    }
}

/// Runs jobs in parallel until one fails. The error is that of the earliest failing job, whatever the timing.
pub(crate) fn first_error(jobs: impl IndexedParallelIterator<Item = Result<()>>) -> Result<()> {
    jobs.find_map_first(Result::err).map_or(Ok(()), Err)
}

/// Maps items in parallel, with the error that [`first_error`] picks.
pub(crate) fn try_map<T: Sync, U: Send>(items: &[T], job: impl Fn(usize, &T) -> Result<U> + Sync) -> Result<Vec<U>> {
    let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
    first_error(results.par_iter_mut().zip(items).enumerate().map(|(index, (result, item))| {
        *result = Some(job(index, item)?);
        Ok(())
    }))?;
    Ok(results.into_iter().flatten().collect())
}
