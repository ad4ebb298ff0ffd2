//! Seeded tests of the builder, through its public interface.

mod accuracy;
mod built;
mod cuts;
mod exports;
mod files;
mod input;
mod large;
mod plain;
mod shapes;
mod tiles;
