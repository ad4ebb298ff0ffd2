//! Shows, screenshots and benchmarks .mlet and glTF scenes.
