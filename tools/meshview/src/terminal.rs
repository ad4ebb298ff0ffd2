//! Messages and progress on standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use meshletize::printable;

/// Prints one line. If that fails there is nowhere left to say so.
pub fn message(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "meshview: {}", printable(line));
}

/// Prints an error and its causes.
pub fn error(error: &anyhow::Error) {
    error_lines(error).into_iter().for_each(message);
}

/// Only a compiler's message has several lines. Any other line break is part of a name.
pub fn error_lines(error: &anyhow::Error) -> Vec<String> {
    let text = format!("{error:#}");
    match error.downcast_ref() {
        Some(meshlet_render::Error::Shader(_)) => text.lines().map(printable).collect(),
        _ => vec![printable(text)],
    }
}

/// A bar that draws only when standard error is a terminal, and vanishes when dropped.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("meshview: converting [{wide_bar}] {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(1).with_style(style.expect("the template is valid").progress_chars("=> "));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
