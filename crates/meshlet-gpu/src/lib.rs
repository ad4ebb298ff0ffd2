//! A thin owning layer over ash and gpu-allocator.
