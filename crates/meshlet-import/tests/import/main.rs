//! Imports glTF files that the tests write themselves.

mod bad_input;
mod compression;
mod files;
mod geometry;
mod invariants;
mod materials;
mod model;
mod motion;
mod pictures;
mod random;
mod scenes;
mod seeds;
mod steps;
mod textures;
