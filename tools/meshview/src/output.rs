//! Writing results.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn write_json(path: &Path, value: &serde_json::Value) -> Result<()> {
    write(path, format!("{value:#}\n").as_bytes())
}

pub fn write_png(path: &Path, [width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
    let rgb: Vec<u8> = rgba.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes).write_image(&rgb, width, height, ExtendedColorType::Rgb8)?;
    write(path, &bytes)
}

/// Takes rows from the top, and writes them from the bottom as the format wants.
pub fn write_pfm(path: &Path, [width, height]: [u32; 2], values: &[f32]) -> Result<()> {
    let mut bytes = format!("Pf\n{width} {height}\n-1.0\n").into_bytes();
    bytes.extend(values.chunks(width as usize).rev().flatten().flat_map(|value| value.to_le_bytes()));
    write(path, &bytes)
}

/// Fails if writing a result would replace one of these files.
pub fn check_spares(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(existing) = path.canonicalize() else { return Ok(()) };
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing));
    ensure!(!is_input, "cannot write {}: the scene is made from it", path.display());
    Ok(())
}

/// Replaces a file whole or not at all. A pipe or a device is simply written to.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || match path.metadata() {
        Ok(existing) if !existing.is_file() => std::fs::write(path, bytes),
        Ok(_) => meshletize::replace(&path.canonicalize()?, bytes),
        // A folder that does not exist is more likely a slip than a wish.
        Err(error) if !std::path::absolute(path)?.parent().is_some_and(Path::is_dir) => Err(error),
        Err(_) => meshletize::replace(path, bytes),
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_is_never_rewritten_in_place_and_links_and_devices_stay() {
        let folder = tempfile::tempdir().unwrap();
        let [file, twin, link] = ["file", "twin", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        fs::hard_link(&file, &twin).unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write(&link, b"new").unwrap();
        assert_eq!([&file, &twin].map(|path| fs::read_to_string(path).unwrap()), ["new", "old"]);
        assert!(link.is_symlink());

        let socket = folder.path().join("socket");
        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        assert!(write(&socket, b"new").is_err() && !socket.is_file());
    }
}
