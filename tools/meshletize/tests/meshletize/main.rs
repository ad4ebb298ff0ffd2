//! Tests of the program and its library, from glTF files that the tests write.

mod accuracy;
mod cli;
mod model;
