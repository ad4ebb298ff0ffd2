//! A file to stream from, which a test can slow down, damage and watch.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use meshlet_render::InstanceId;
use meshlet_render::glam::DAffine3;

use crate::support::random::Random;
use crate::support::rig::Rig;

pub struct State {
    pub file: Cursor<Vec<u8>>,
    pub bytes_read: u64,
    /// With this, reads wait for up to a few frames.
    pub delays: Option<Random>,
}

#[derive(Clone)]
pub struct Disk(Arc<Mutex<State>>);

impl Disk {
    pub fn new(file: &[u8]) -> Self {
        Self(Arc::new(Mutex::new(State { file: Cursor::new(file.to_vec()), bytes_read: 0, delays: None })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// Streams it into the rig's scene, with one instance.
    pub fn place(&self, rig: &mut Rig, transform: DAffine3) -> InstanceId {
        let asset = rig.scene().stream_asset(self.clone()).unwrap();
        rig.scene().add_instance(asset, transform).unwrap()
    }
}

impl Read for Disk {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let delay = self.state().delays.as_mut().map(|random| random.between(0.0, 1.0).powi(4) * 0.01);
        std::thread::sleep(Duration::from_secs_f64(delay.unwrap_or_default()));
        let mut state = self.state();
        let count = state.file.read(buffer)?;
        state.bytes_read += count as u64;
        Ok(count)
    }
}

impl Seek for Disk {
    fn seek(&mut self, position: SeekFrom) -> std::io::Result<u64> {
        self.state().file.seek(position)
    }
}
