//! Noticing that files have changed.
//!
//! Polling works on network drives too, and for a file that is replaced by another.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's length and time, if it exists.
type State = Option<(u64, SystemTime)>;

#[derive(Default)]
pub struct Watch {
    paths: Vec<PathBuf>,
    /// As they were when they were read, and at the last poll.
    read: Vec<State>,
    polled: Vec<State>,
}

impl Watch {
    /// Watches files whose reading began at a time. One that has been written since then counts as changed.
    pub fn new(paths: Vec<PathBuf>, since: SystemTime) -> Self {
        let unless_written =
            |path: &PathBuf| state(path).filter(|(_, time)| !(since..SystemTime::now()).contains(time));
        let read: Vec<_> = paths.iter().map(unless_written).collect();
        Self { paths, polled: read.clone(), read }
    }

    /// Tells of a change once, and only when two polls agree, so that a file is not read while it is being written.
    pub fn has_changed(&mut self) -> bool {
        let now = self.paths.iter().map(|path| state(path)).collect();
        let has_changed = std::mem::replace(&mut self.polled, now) == self.polled && self.polled != self.read;
        if has_changed {
            self.read.clone_from(&self.polled);
        }
        has_changed
    }
}

fn state(path: &Path) -> State {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_change_is_told_once_when_writing_has_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut watch = Watch::new(vec![path.clone()], SystemTime::now());
        for text in ["a", "ab", "abc"] {
            fs::write(&path, text).unwrap();
            assert!(!watch.has_changed());
        }
        assert_eq!([(); 3].map(|()| watch.has_changed()), [true, false, false]);
    }

    #[test]
    fn a_file_that_was_written_while_it_was_read_has_changed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let ago = |seconds| SystemTime::now() - Duration::from_secs(seconds);
        file.as_file().set_modified(ago(100)).unwrap();
        for (since, expected) in [(ago(200), true), (ago(50), false)] {
            let mut watch = Watch::new(vec![file.path().into()], since);
            assert_eq!([(); 2].map(|()| watch.has_changed()), [false, expected]);
        }
    }
}
