//! Turns triangle meshes into clusters and continuous levels of detail.
