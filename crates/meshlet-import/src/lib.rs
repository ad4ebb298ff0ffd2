//! Reads glTF into a checked source scene.
