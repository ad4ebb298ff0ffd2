//! What the tests share: a renderer, scenes to give it, and references to hold it against.

pub mod caster;
pub mod chart;
pub mod distances;
pub mod looks;
pub mod picture;
pub mod random;
pub mod rig;
pub mod shapes;
pub mod views;
pub mod world;
