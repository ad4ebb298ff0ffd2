//! Frames of random scenes, cameras and settings, and failing calls, on whichever Vulkan driver the loader finds and
//! always under the validation layer. The program reads no file, so it can be copied to another machine.
//!
//! `SOAK_SEED`, `SOAK_FRAMES` and `SOAK_SIDE` choose the first episode, the length of the run and the pictures' size.
//! `SOAK_STEP=1` makes every allocation fail in turn, instead of a sample.

mod assets;
mod dice;
#[allow(dead_code)]
#[path = "../library/disk.rs"]
mod disk;
mod edits;
mod episode;
mod failures;
mod faults;
#[allow(dead_code)]
#[path = "../library/hlsl.rs"]
mod hlsl;
mod run;
mod shots;
#[allow(dead_code)]
#[path = "../library/stage.rs"]
mod stage;
#[allow(dead_code)]
#[path = "../gpu/support/mod.rs"]
mod support;
