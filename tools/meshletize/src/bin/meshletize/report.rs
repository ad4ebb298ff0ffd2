//! Results and messages as text.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount};
use meshlet_format::{StalledMesh, Summary};
use meshletize::{Converted, is_terminal_control, printable};
use serde::Serialize;

use crate::size::peak_memory;

/// Prints a line of the results.
pub fn result(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line))
}

/// Prints a line to standard error. If that fails there is nowhere left to say so.
pub fn message(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// A file's summary for `--json`.
#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    run: Option<Run>,
    file: String,
    #[serde(flatten)]
    summary: &'a Summary,
}

/// What only a conversion knows.
#[derive(Serialize)]
struct Run {
    input: String,
    skipped: bool,
    peak_memory_bytes: Option<u64>,
}

/// `run` is the input of a conversion, and whether it was skipped.
pub fn json(run: Option<(&Path, bool)>, file: &Path, summary: &Summary) -> io::Result<()> {
    let run = run.map(|(input, skipped)| Run {
        input: input.display().to_string(),
        skipped,
        peak_memory_bytes: peak_memory(),
    });
    let record = Record { run, file: file.display().to_string(), summary };
    // JSON's own escapes cover only the ASCII controls.
    let escape = |c: char| if is_terminal_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    result(serde_json::to_string(&record)?.chars().map(escape).collect::<String>())
}

/// The line for a file that was just written or skipped.
pub fn converted(file: &Path, Converted { summary, skipped, .. }: &Converted, time: Duration) -> io::Result<()> {
    if *skipped {
        return result(format_args!("{}: up to date", file.display()));
    }
    result(format_args!(
        "{}: {} in {} on {}, {}, {:.2} s",
        file.display(),
        counted(summary.source_triangles, "triangle"),
        counted(summary.clusters, "cluster"),
        counted(summary.levels.into(), "level"),
        HumanBytes(summary.file_bytes),
        time.as_secs_f64()
    ))
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

pub fn info(file: &Path, summary: &Summary) -> io::Result<()> {
    let count = |count: usize| HumanCount(count as u64).to_string();
    let geometry = |bytes: u64| match summary.source_triangles {
        0 => HumanBytes(bytes).to_string(),
        triangles => format!("{} ({:.2} bytes a source triangle)", HumanBytes(bytes), bytes as f64 / triangles as f64),
    };
    let rows = [
        ("file", file.display().to_string()),
        ("format version", summary.version.to_string()),
        ("size", HumanBytes(summary.file_bytes).to_string()),
        ("nodes", count(summary.nodes)),
        ("instances", count(summary.instances)),
        ("meshes", count(summary.meshes)),
        ("materials", count(summary.materials)),
        ("images", count(summary.images)),
        ("cameras", count(summary.cameras)),
        ("lights", count(summary.lights)),
        ("skins", count(summary.skins)),
        ("animations", count(summary.animations)),
        ("source triangles", HumanCount(summary.source_triangles).to_string()),
        ("triangles, all levels", HumanCount(summary.triangles).to_string()),
        ("root triangles", HumanCount(summary.root_triangles).to_string()),
        ("levels", summary.levels.to_string()),
        ("clusters", HumanCount(summary.clusters).to_string()),
        ("groups", count(summary.groups)),
        ("pages", count(summary.pages)),
        ("geometry in the file", geometry(summary.geometry_file_bytes)),
        ("geometry on the GPU", geometry(summary.geometry_gpu_bytes)),
        ("textures in the file", HumanBytes(summary.texture_file_bytes).to_string()),
        ("textures on the GPU", HumanBytes(summary.texture_gpu_bytes).to_string()),
        ("stalled meshes", count(summary.stalled_meshes.len())),
    ];
    rows.iter().try_for_each(|(label, value)| result(format_args!("{label:<23}{value}")))?;
    summary.stalled_meshes.iter().try_for_each(|StalledMesh { index, name, source_triangles, root_triangles }| {
        let (root, source) = (HumanCount(*root_triangles), HumanCount(*source_triangles));
        result(format_args!("  mesh {index} {name:?} stalled at {root} of {source} triangles"))
    })
}

/// The bar for one conversion. It draws only when standard error is a terminal.
pub fn progress_bar(input: &Path) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{prefix}: {msg:8} [{wide_bar}] {percent:>3}% {elapsed}");
    let bar = indicatif::ProgressBar::new(1)
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_prefix(printable(Path::new(input.file_name().unwrap_or_default()).display()))
        .with_message("reading");
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
