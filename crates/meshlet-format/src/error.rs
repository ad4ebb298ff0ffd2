//! What can go wrong with a file.

use std::fmt::Display;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The stream failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file does not start with the format's signature.
    #[error("not a .mlet file")]
    NotMlet,
    /// The file needs a later version of this crate.
    #[error(
        "the file uses {0}, which needs a later release; update this program, or convert the model again with this release"
    )]
    Unsupported(String),
    /// The file ends early.
    #[error("the file is cut short")]
    Truncated,
    /// The named part does not match its checksum.
    #[error("the file is damaged: {0} does not match its checksum")]
    Checksum(String),
    /// The data breaks a rule of the format.
    #[error("invalid data: {0}")]
    Invalid(String),
}

impl Error {
    /// Says where the invalid data is.
    pub(crate) fn within(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(fault) => Self::Invalid(format!("{place}: {fault}")),
            other => other,
        }
    }
}

/// Returns [`Error::Invalid`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::Invalid(format!($($message)+))),
        }
    };
}
pub(crate) use require;
