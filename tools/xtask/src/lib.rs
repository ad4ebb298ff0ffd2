//! Set-up, tests and benchmarks for this workspace.
