//! Hearing from the GPU without waiting for it: each frame leaves a record, which is read once it is complete.

use std::collections::VecDeque;
use std::sync::Arc;

use meshlet_gpu::{Buffer, Device, Memory, Timer};

use crate::passes::Span;
use crate::round::{Capacities, Tally};
use crate::{Counts, Path, Raster, Report, Result};

/// Where one frame leaves its record.
pub(crate) struct Mailbox {
    pub timer: Timer<Span>,
    pub tally: Buffer,
}

/// What the CPU knew of a frame when it recorded it.
pub(crate) struct Sent {
    pub frame: u64,
    pub path: Path,
    pub raster: Raster,
    pub counted: bool,
    pub room: Capacities,
}

/// A complete frame.
pub(crate) struct Heard {
    pub report: Report,
    pub room: Capacities,
    pub demand: Capacities,
}

#[derive(Default)]
pub(crate) struct Feedback {
    pending: VecDeque<(Sent, Mailbox)>,
    free: Vec<Mailbox>,
}

impl Feedback {
    pub fn mailbox(&mut self, device: &Arc<Device>) -> Result<Mailbox> {
        if let Some(mailbox) = self.free.pop() {
            return Ok(mailbox);
        }
        let tally = Buffer::new(device, "a frame's report", size_of::<Tally>() as u64, Memory::Host)?;
        Ok(Mailbox { timer: Timer::new(device)?, tally })
    }

    pub fn send(&mut self, sent: Sent, mailbox: Mailbox) {
        self.pending.push_back((sent, mailbox));
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The oldest frame not yet heard of, if it is complete.
    pub fn hear(&mut self, device: &Device) -> Result<Option<Heard>> {
        let Some((sent, mailbox)) = self.pending.pop_front_if(|(sent, _)| sent.frame <= device.completed_frame()) else {
            return Ok(None);
        };
        let tally: &Tally = bytemuck::from_bytes(mailbox.tally.bytes());
        let demand = tally.demand();
        let report = Report {
            frame: sent.frame,
            path: sent.path,
            raster: sent.raster,
            spans: mailbox.timer.read()?,
            counts: sent.counted.then(|| Counts::new(tally)),
            overflowed: !sent.room.hold(&demand),
        };
        self.free.push(mailbox);
        Ok(Some(Heard { report, room: sent.room, demand }))
    }
}
