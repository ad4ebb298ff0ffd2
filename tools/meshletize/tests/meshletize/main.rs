//! Tests of the program and its library, from glTF files that the tests write.

mod accuracy;
mod cli;
mod folder;
mod memory;
mod model;
mod pipeline;
mod replacing;
