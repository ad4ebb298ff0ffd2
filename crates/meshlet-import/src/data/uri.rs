//! Follows the URIs of buffers and images, and decides which files a model may read.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::Bytes;
use crate::error::{Error, Result, Within, bail, ensure};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// What a URI's bytes will be read as.
#[derive(Clone, Copy)]
pub enum Purpose {
    Buffer,
    Image,
}

impl Purpose {
    /// Whether a file's name shows that it was made for this purpose.
    fn suits(self, path: &Path) -> bool {
        let extensions: &[&str] = match self {
            Self::Buffer => &["bin"],
            Self::Image => &["png", "jpg", "jpeg", "webp", "ktx2"],
        };
        path.extension().is_some_and(|found| extensions.iter().any(|allowed| found.eq_ignore_ascii_case(allowed)))
    }
}

/// The folder that a model lies in.
pub struct Folder {
    /// With symbolic links resolved.
    path: PathBuf,
    /// As the caller named it.
    named: PathBuf,
    allow_outside: bool,
    opened: Mutex<BTreeSet<PathBuf>>,
    /// The length of each file, under its one real path.
    lengths: Mutex<HashMap<PathBuf, u64>>,
}

impl Folder {
    pub fn of(model: &Path, allow_outside: bool) -> Result<Self> {
        let named = model.parent().unwrap_or(model).to_owned();
        let model = std::path::absolute(model).map_err(Error::new)?;
        let path = model.parent().unwrap_or(&model).canonicalize().map_err(Error::new)?;
        Ok(Self { path, named, allow_outside, opened: Mutex::default(), lengths: Mutex::default() })
    }

    /// The files that URIs have led to, with symbolic links as they are.
    pub fn opened(&self) -> Vec<PathBuf> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// The size of those files. One that has many names counts once.
    pub fn opened_bytes(&self) -> u64 {
        self.lengths.lock().unwrap_or_else(PoisonError::into_inner).values().copied().fold(0, u64::saturating_add)
    }

    /// The URI itself, unless it holds the data and so is no use in a message.
    pub fn file_name(uri: &str) -> Option<&str> {
        strip_scheme(uri, "data:").is_none().then_some(uri)
    }

    pub fn open(&self, uri: &str, purpose: Purpose) -> Result<Bytes> {
        match strip_scheme(uri, "data:") {
            Some(data) => decode_data(data).map(Bytes::from).within(|| "invalid data URI"),
            None => self.open_file(uri, purpose).within(|| uri),
        }
    }

    fn open_file(&self, uri: &str, purpose: Purpose) -> Result<Bytes> {
        let path = self.locate(uri, purpose)?;
        let bytes = Bytes::from_file(&path)?;
        self.lengths.lock().unwrap_or_else(PoisonError::into_inner).insert(path, bytes.len());
        Ok(bytes)
    }

    fn locate(&self, uri: &str, purpose: Purpose) -> Result<PathBuf> {
        let decoded = local_path(&percent_decode_str(uri).decode_utf8_lossy())?;
        // Exporters also write a file's name as it is, percent signs included.
        let (named, found) = self.find(decoded).or_else(|error| self.find(local_path(uri)?).map_err(|_| error))?;
        let hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
        // A model saved in a home folder does not own the hidden folders beside it.
        let inside = found.strip_prefix(&self.path).is_ok_and(|rest| !rest.components().any(hidden));
        ensure!(
            self.allow_outside || inside || (is_relative(&named) && purpose.suits(&found)),
            "outside the model's folder, and in hidden files, only relative URIs to images and .bin files are \
             followed; pass --allow-outside-files if you trust the model"
        );
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).insert(self.named.join(named));
        Ok(found)
    }

    /// The path as named, and the file that it leads to.
    fn find(&self, named: PathBuf) -> Result<(PathBuf, PathBuf)> {
        // Part by part, since a canonical path on Windows takes neither `/` nor `..` as text.
        let mut path = self.path.clone();
        path.extend(named.components());
        Ok((named, path.canonicalize().map_err(Error::new)?))
    }
}

/// Stricter than [`Path::is_relative`], which on Windows also holds for `/file` and `C:file`.
fn is_relative(path: &Path) -> bool {
    !matches!(path.components().next(), Some(Component::Prefix(_) | Component::RootDir))
}

fn strip_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    uri.split_at_checked(scheme.len()).filter(|(start, _)| start.eq_ignore_ascii_case(scheme)).map(|(_, rest)| rest)
}

/// The path in a URI, unless it names another machine. On Windows, merely looking at `//host/file` connects to it.
fn local_path(uri: &str) -> Result<PathBuf> {
    let uri = uri.replace('\\', "/");
    let path = match strip_scheme(&uri, "file:///") {
        Some(path) if path.get(1..2) == Some(":") => path.to_owned(),
        Some(path) => format!("/{path}"),
        None => uri,
    };
    let has_host = path.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/'));
    ensure!(
        !has_host && !path.starts_with("//"),
        "nothing is fetched from a network; save the file beside the model and give it a relative URI"
    );
    Ok(path.into())
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let Some((media_type, payload)) = uri.split_once(',') else { bail!("it has no comma") };
    let payload: Cow<[u8]> = percent_decode_str(payload).into();
    if !media_type.to_ascii_lowercase().ends_with(";base64") {
        return Ok(payload.into_owned());
    }
    // MIME encoders break their output into lines.
    let mut digits = payload.into_owned();
    digits.retain(|digit| !digit.is_ascii_whitespace());
    BASE64.decode(digits).map_err(Error::new)
}
