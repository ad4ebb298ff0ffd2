//! Pairs each model that the command line names with its output.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

/// One entry for each model, and an error for each folder that cannot be read or that holds none.
pub fn plan(inputs: &[PathBuf], output: Option<&Path>) -> Vec<Result<Job>> {
    if let ([input], Some(output)) = (inputs, output)
        && !input.is_dir()
        && !names_folder(output)
    {
        return vec![Ok(Job { input: input.clone(), output: output.to_owned() })];
    }
    let job = |input: PathBuf, base: &Path| {
        let place = match output {
            Some(folder) => folder.join(input.strip_prefix(base).unwrap_or(&input)),
            None => input.clone(),
        };
        Job { output: place.with_extension("mlet"), input }
    };
    let mut jobs = Vec::new();
    for input in inputs {
        if input.is_dir() {
            jobs.extend(models_in(input).into_iter().map(|model| model.map(|model| job(model, input))));
        } else {
            jobs.push(Ok(job(input.clone(), input.parent().unwrap_or(input))));
        }
    }
    jobs
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(is_separator)
}

fn models_in(folder: &Path) -> Vec<Result<PathBuf>> {
    let is_model = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        (extension.eq_ignore_ascii_case("gltf") || extension.eq_ignore_ascii_case("glb")) && !path.is_dir()
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut models: Vec<_> = entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(|error| anyhow!("{error}")))
        .filter(|entry| entry.as_deref().map_or(true, is_model))
        .collect();
    if models.is_empty() {
        models.push(Err(anyhow!("{}: the folder holds no .gltf or .glb file", folder.display())));
    }
    models
}
