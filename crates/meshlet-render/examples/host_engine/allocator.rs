//! How a host lends its allocator. This one keeps count of what the renderer has.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use meshlet_render::gpu::{self, Allocator, Block, Request, gpu_allocator};

pub struct Lender {
    pool: Arc<Mutex<gpu_allocator::vulkan::Allocator>>,
    lent: AtomicUsize,
}

impl Lender {
    pub fn new(pool: Arc<Mutex<gpu_allocator::vulkan::Allocator>>) -> Self {
        Self { pool, lent: AtomicUsize::new(0) }
    }

    /// The blocks that have not come back.
    pub fn lent(&self) -> usize {
        self.lent.load(Ordering::Relaxed)
    }
}

// SAFETY: every block is the pool's, which `Context::new` has made with `buffer_device_address`.
unsafe impl Allocator for Lender {
    fn allocate(&self, request: &Request) -> gpu::Result<Block> {
        self.pool.allocate(request).inspect(|_| _ = self.lent.fetch_add(1, Ordering::Relaxed))
    }

    fn free(&self, block: Block) {
        self.lent.fetch_sub(1, Ordering::Relaxed);
        self.pool.free(block);
    }
}
