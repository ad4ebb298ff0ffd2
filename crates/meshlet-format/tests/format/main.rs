//! Tests of the format through its public interface.

mod crafted;
mod damage;
mod gpu_layout;
mod parts;
mod round_trip;
mod sample;
