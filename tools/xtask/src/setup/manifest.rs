//! The JSON files through which the Vulkan loader finds a driver or a layer.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::paths;

/// The folder that holds a tool's manifest and no other.
pub fn folder(tool: &Path) -> PathBuf {
    tool.join("manifest")
}

/// A tool's manifest.
pub fn file(tool: &Path) -> PathBuf {
    folder(tool).join("manifest.json")
}

/// Writes a tool's manifest from the packaged one whose name starts with `stem`. That one expects its library in a
/// system folder; ours gives a relative path, which still holds when `target/` is moved.
pub fn relocate(tool: &Path, stem: &str) -> Result<()> {
    let packaged = paths::find(tool, &|name| name.starts_with(stem) && name.ends_with(".json"));
    let packaged = packaged.with_context(|| format!("the package has no {stem} manifest"))?;
    let mut manifest: Value = serde_json::from_slice(&fs::read(&packaged)?)?;
    let section = if manifest.get("ICD").is_some() { "/ICD/library_path" } else { "/layer/library_path" };
    let entry = manifest.pointer_mut(section).with_context(|| format!("{} names no library", packaged.display()))?;

    let wanted = paths::file_name(Path::new(entry.as_str().unwrap_or_default()));
    let library = paths::find(tool, &|name| name == wanted).with_context(|| format!("the package has no {wanted}"))?;
    *entry = format!("../{}", library.strip_prefix(tool)?.display()).into();
    paths::make(&folder(tool))?;
    Ok(fs::write(file(tool), manifest.to_string())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_leads_to_the_unpacked_library() {
        let tool = tempfile::tempdir().unwrap();
        let tool = tool.path();
        fs::write(tool.join("soft_icd.x86_64.json"), r#"{"ICD": {"library_path": "/usr/lib/libsoft.so"}}"#).unwrap();
        assert!(relocate(tool, "soft_icd").unwrap_err().to_string().contains("libsoft.so"));

        paths::make(&tool.join("usr/lib")).unwrap();
        fs::write(tool.join("usr/lib/libsoft.so"), "unpacked").unwrap();
        relocate(tool, "soft_icd").unwrap();
        let manifest: Value = serde_json::from_slice(&fs::read(file(tool)).unwrap()).unwrap();
        let library = folder(tool).join(manifest["ICD"]["library_path"].as_str().unwrap());
        assert_eq!(fs::read_to_string(library).unwrap(), "unpacked");
    }
}
