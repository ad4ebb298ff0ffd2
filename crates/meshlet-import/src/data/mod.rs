//! From URIs and buffers to typed arrays.

mod accessor;
mod budget;
mod bytes;
mod component;
mod draco;
mod meshopt;
mod selection;
mod sparse;
mod uri;

pub use self::meshopt::{decode_meshopt, decoded_length};
pub use accessor::{Accessor, MAX_UNSTORED};
pub use budget::Budget;
pub use bytes::Bytes;
pub use draco::DracoMesh;
pub use selection::Selection;
pub use sparse::Replacements;
pub use uri::{Folder, Purpose};
