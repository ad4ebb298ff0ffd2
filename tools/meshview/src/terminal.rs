//! Messages and progress on standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Escapes whatever is not printable, so that a name cannot control a terminal or reorder its text.
pub fn printable(text: impl Display) -> String {
    // These would be escaped too, and paths and quotations are full of them.
    const PLAIN: [char; 3] = ['\\', '"', '\''];
    let escape = |run: &str| {
        let body = run.strip_suffix(PLAIN).unwrap_or(run);
        format!("{}{}", body.escape_debug(), &run[body.len()..])
    };
    text.to_string().split_inclusive(PLAIN).map(escape).collect()
}

/// Prints one line. If that fails there is nowhere left to say so.
pub fn message(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "meshview: {}", printable(line));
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
