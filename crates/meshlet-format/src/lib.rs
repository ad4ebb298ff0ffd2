//! The `.mlet` file: types, writer and checked reader. `docs/format.md` specifies the bytes.
//!
//! To write a file, pass each group's clusters to [`encode_group`] and the results to [`write_file`]. To read one,
//! open a [`Reader`], then decode its pages for the GPU with [`Contents::decode_page`], or to plain arrays:
//!
//! ```no_run
//! # fn main() -> Result<(), meshlet_format::Error> {
//! let mut reader = meshlet_format::Reader::open(std::fs::File::open("dragon.mlet")?)?;
//! let contents = reader.contents().clone();
//! for page in 0..contents.root_page_count() {
//!     for group in contents.decode_clusters(&reader.read_page(page)?)? {
//!         println!("group {} has {} clusters", group.index, group.clusters.len());
//!     }
//! }
//! # Ok(())
//! # }
//! ```
//!
//! [`Reader::read_meshlets`] gives a whole mesh as [`Meshlets`], in the units of its source.

pub mod cluster;
pub mod geometry;
pub mod material;
pub mod scene;
pub mod source;
pub mod texture;
pub mod tree;

mod check;
mod codec;
mod container;
mod contents;
mod error;
mod meshlets;
mod mip;
mod pack;
mod page;
mod paging;
mod reader;
mod spool;
mod summary;
mod verify;
mod writer;

pub use glam;

pub use self::codec::{EncodedGroup, encode_group};
pub use self::container::{Extent, VERSION};
pub use self::contents::{Contents, PageInfo};
pub use self::error::Error;
pub use self::meshlets::{Meshlet, Meshlets};
pub use self::mip::EncodedImage;
pub use self::page::{DecodedGroup, StoredPage};
pub use self::paging::PAGE_WORDS;
pub use self::reader::Reader;
pub use self::spool::{Spool, Spooled};
pub use self::summary::{StalledMesh, Summary};
pub use self::writer::{EncodedMesh, write_encoded, write_file};
