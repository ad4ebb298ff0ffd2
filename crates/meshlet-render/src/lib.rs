//! A meshlet renderer on Vulkan, as a library.
