//! Seeded tests of `build_mesh`, through its public interface.

mod accuracy;
mod built;
mod cuts;
mod exports;
mod input;
mod shapes;
