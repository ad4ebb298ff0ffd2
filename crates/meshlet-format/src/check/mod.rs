//! The rules that make it safe to index a file's tables and pages, on the CPU and on the GPU.

pub mod cluster;
mod geometry;
mod scene;

use crate::{Contents, Error};

/// Checks every table. Pages are checked as they are decoded.
pub fn contents(contents: &Contents) -> Result<(), Error> {
    geometry::check(contents)?;
    scene::check(contents)
}

/// Checks each item, and names the first that fails.
fn each<T>(kind: &str, items: &[T], mut check: impl FnMut(usize, &T) -> Result<(), Error>) -> Result<(), Error> {
    crate::error::require!(u32::try_from(items.len()).is_ok(), "the table of each {kind} is too long");
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| check(index, item).map_err(|error| error.within(format_args!("{kind} {index}"))))
}

/// The item that an index refers to.
fn lookup<'a, T>(kind: &str, items: &'a [T], index: u32) -> Result<&'a T, Error> {
    items.get(index as usize).ok_or_else(|| Error::Invalid(format!("there is no {kind} {index}")))
}

fn all_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn is_sphere(sphere: crate::geometry::Sphere) -> bool {
    sphere.center.is_finite() && (0.0..f32::INFINITY).contains(&sphere.radius)
}

/// Grid coordinates are below this in magnitude, so that their differences fit an `i32`.
const POSITION_LIMIT: i32 = 1 << 30;

/// Whether every magnitude is below `limit`. Has no early exit, so that it compiles to vector instructions.
fn all_below(values: &[i32], limit: i32) -> bool {
    values.iter().fold(true, |below, &value| below & (-limit < value) & (value < limit))
}
