//! The code that the docs show is code that the tests run.

use std::fs;
use std::path::Path;

fn trimmed(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.trim())).collect()
}

fn sources(folder: &Path) -> String {
    let read = |path: &Path| if path.is_dir() { sources(path) } else { trimmed(&fs::read_to_string(path).unwrap()) };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn every_listing_is_an_excerpt_of_an_example_a_test_or_the_prelude() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let code = ["examples", "tests/library"].map(|folder| sources(&root.join(folder))).concat()
        + &trimmed(include_str!("../../src/surface.hlsl"));
    for page in ["embedding.md", "surface-shaders.md"] {
        let text = trimmed(&fs::read_to_string(root.join("../../docs").join(page)).unwrap());
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        let listings: Vec<_> = blocks.filter(|(language, _)| *language != "sh").collect();
        assert!(!listings.is_empty());
        for (_, listing) in listings {
            assert!(code.contains(listing), "{page} shows code that nothing runs:\n{listing}");
        }
    }
}
