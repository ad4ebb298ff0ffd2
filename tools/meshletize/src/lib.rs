//! Converts glTF scenes to .mlet files.
