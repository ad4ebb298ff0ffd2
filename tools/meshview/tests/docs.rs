//! meshview accepts every command that the README and the docs show for it.

#[path = "../../meshletize/tests/docs.rs"]
mod commands;
