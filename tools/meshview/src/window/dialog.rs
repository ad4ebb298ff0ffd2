//! The system's dialog for choosing files.

use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

type Answer = Pin<Box<dyn Future<Output = Option<Vec<FileHandle>>>>>;

#[derive(Default)]
pub struct Dialog(Option<Answer>);

impl Dialog {
    pub fn open(&mut self, window: &Window) {
        let dialog = AsyncFileDialog::new().set_parent(window).add_filter("Scenes", &["mlet", "gltf", "glb"]);
        let dialog = dialog.add_filter("Shaders and environments", &["hlsl", "spv", "hdr"]);
        self.0.get_or_insert_with(|| Box::pin(dialog.pick_files()));
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// The files that have been chosen since the last call.
    pub fn take(&mut self) -> Vec<PathBuf> {
        let polled = self.0.as_mut().map(|answer| answer.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        let Some(Poll::Ready(files)) = polled else { return Vec::new() };
        self.0 = None;
        files.iter().flatten().map(|file| file.path().to_owned()).collect()
    }
}
