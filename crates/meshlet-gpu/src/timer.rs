//! GPU timestamps for the spans of one frame.

use std::sync::Arc;

use ash::vk;

use crate::commands::record;
use crate::retire::Owned;
use crate::{Commands, Device, Result};

const MAX_MARKS: u32 = 512;

/// Times consecutive spans, each labelled with an `L`.
pub struct Timer<L> {
    pool: Owned<vk::QueryPool>,
    labels: Vec<L>,
}

impl<L: Copy> Timer<L> {
    /// Makes a timer.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_MARKS);
        // SAFETY: the structure is plain data.
        let pool = Owned::new(device, unsafe { device.raw.create_query_pool(&info, None) }?);
        Ok(Self { pool, labels: Vec::new() })
    }

    /// Starts the first span. The frame that last used the timer must be complete.
    pub fn start(&mut self, commands: &mut Commands) {
        assert!(!commands.is_rehearsal());
        self.labels.clear();
        record!(commands.raw.cmd_reset_query_pool(self.pool.raw, 0, MAX_MARKS));
        self.write(commands);
    }

    /// Ends a span once all commands so far are done, and starts the next.
    pub fn end_span(&mut self, commands: &mut Commands, label: L) {
        if !commands.is_rehearsal() {
            self.labels.push(label);
            self.write(commands);
        }
    }

    fn write(&self, commands: &mut Commands) {
        let query = self.labels.len() as u32;
        assert!(query < MAX_MARKS, "too many timed spans");
        record!(commands.raw.cmd_write_timestamp2(vk::PipelineStageFlags2::ALL_COMMANDS, self.pool.raw, query));
    }

    /// The milliseconds of each span, once the frame is complete.
    pub fn read(&self) -> Result<Vec<(L, f64)>> {
        let device = &self.pool.device;
        let mut ticks = vec![0u64; self.labels.len() + 1];
        // SAFETY: the slice has one 64-bit element for each query that was written.
        unsafe { device.raw.get_query_pool_results(self.pool.raw, 0, &mut ticks, vk::QueryResultFlags::TYPE_64) }?;
        let tick_ms = f64::from(device.capabilities().limits.timestamp_period) * 1e-6;
        let valid = u64::MAX >> (64 - device.timestamp_bits);
        let spans = ticks.windows(2).map(|pair| (pair[1].wrapping_sub(pair[0]) & valid) as f64 * tick_ms);
        Ok(self.labels.iter().copied().zip(spans).collect())
    }
}
