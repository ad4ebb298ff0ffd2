//! The renderer's SPIR-V and the structures it shares with Rust.
