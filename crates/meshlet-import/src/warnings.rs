//! What the user should know about a file that was imported all the same.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// Collects warnings from any thread. Each is kept once, and their order does not depend on timing.
#[derive(Default)]
pub struct Warnings(Mutex<BTreeSet<String>>);

impl Warnings {
    pub fn add(&self, warning: impl Into<String>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.into());
    }

    pub fn into_vec(self) -> Vec<String> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}
