//! Every structure and constant that Rust and GLSL share. Structures have no padding, so Rust's layout is GLSL's
//! scalar layout.

#[macro_use]
mod reflect;
mod frame;
mod scene;
mod work;

pub use frame::*;
pub use reflect::Address;
pub use scene::*;
pub use work::*;

/// The GLSL declarations of all of them.
pub fn glsl() -> String {
    [scene::constants(), work::constants(), frame::constants(), scene::structs(), work::structs(), frame::structs()]
        .concat()
        + &frame::specialization()
}
