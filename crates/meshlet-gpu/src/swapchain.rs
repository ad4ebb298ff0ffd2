//! Showing images in a window.

#[cfg(feature = "egui")]
pub(crate) mod overlay;
mod target;
#[cfg(target_os = "linux")]
mod xcb;

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use self::target::Target;
use crate::queue::FRAMES_IN_FLIGHT;
use crate::retire::Owned;
use crate::{Commands, Device, Error, Image, Instance, Queue, Result, ValidationLog};

/// Any window that Vulkan can draw to.
pub trait Window: HasWindowHandle + HasDisplayHandle {}
impl<T: HasWindowHandle + HasDisplayHandle> Window for T {}

/// A window's surface. It keeps the window open.
pub struct Surface {
    raw: vk::SurfaceKHR,
    table: khr::surface::Instance,
    _owners: (Arc<Instance>, Arc<dyn Window>),
}

impl Surface {
    /// Makes an instance that can present to a window, and the window's surface.
    pub fn with_instance(window: Arc<dyn Window>, validation: Option<ValidationLog>) -> Result<(Arc<Instance>, Self)> {
        match Instance::new(Some(&*window), validation.clone()) {
            Ok(instance) => Ok((instance.clone(), Self::new(&instance, window)?)),
            Err(Error::Vulkan(vk::Result::ERROR_EXTENSION_NOT_PRESENT)) => {
                #[cfg(target_os = "linux")]
                if let Some(window) = xcb::view(window) {
                    return Self::with_instance(window, validation);
                }
                Err(Error::Window("no Vulkan driver has the surface extension for this window system".into()))
            }
            Err(error) => Err(error),
        }
    }

    /// Makes a surface, on an instance that was made for this window.
    pub fn new(instance: &Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let failed = |error: HandleError| Error::Window(error.to_string());
        let display = window.display_handle().map_err(failed)?.as_raw();
        let handle = window.window_handle().map_err(failed)?.as_raw();
        // SAFETY: the window is kept alive beside the surface.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let table = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, table, _owners: (instance.clone(), window) })
    }

    pub(crate) fn is_supported(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the device and the surface share an instance.
        unsafe { self.table.get_physical_device_surface_support(device, family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface and is destroyed first.
        unsafe { self.table.destroy_surface(self.raw, None) };
    }
}

/// The images of a window, made again whenever they stop fitting it.
pub struct Swapchain {
    device: Arc<Device>,
    table: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    /// Each image, its view, and the semaphore that says it has been drawn.
    images: Vec<(vk::Image, vk::ImageView, Owned<vk::Semaphore>)>,
    acquired: Vec<Owned<vk::Semaphore>>,
    extent: vk::Extent2D,
    /// The window size that the images were made for; `None` when they must be made again.
    fits: Option<[u32; 2]>,
    /// Whether the images have ever suited the window exactly. If not, new ones would do no better.
    was_optimal: bool,
    vsync: bool,
    surface: Surface,
}

impl Swapchain {
    /// Makes a swapchain on a device that was opened for this surface. It waits for the display's refresh.
    pub fn new(device: &Arc<Device>, surface: Surface) -> Self {
        Self {
            device: device.clone(),
            table: khr::swapchain::Device::new(&device.raw_instance, &device.raw),
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            acquired: Vec::new(),
            extent: vk::Extent2D::default(),
            fits: None,
            was_optimal: false,
            vsync: true,
            surface,
        }
    }

    /// Chooses whether to wait for the display's refresh. Some window systems always do.
    pub fn set_vsync(&mut self, vsync: bool) {
        if std::mem::replace(&mut self.vsync, vsync) != vsync {
            self.fits = None;
        }
    }

    /// Shows an sRGB-encoded image that a submitted frame leaves in the general layout, stretched over the window.
    /// `before` is called just before it is handed to the window system. Returns whether to present again because the
    /// window has just changed and may not show it. A window without area is passed over.
    ///
    /// The copy is a submission of its own, since lavapipe garbles a blit that follows a mesh shader's draw in the
    /// same one. It also lets the frame be drawn while the window has no image free.
    pub fn present(
        &mut self,
        queue: &mut Queue,
        window_size: [u32; 2],
        image: &Image,
        before: impl FnOnce(),
    ) -> Result<bool> {
        self.present_drawn(queue, window_size, before, |commands, target| {
            target.blit(commands, image, image.shape().size, target.size);
            Ok(())
        })
    }

    fn present_drawn(
        &mut self,
        queue: &mut Queue,
        window_size: [u32; 2],
        before: impl FnOnce(),
        draw: impl FnOnce(&mut Commands, &mut Target) -> Result<()>,
    ) -> Result<bool> {
        if window_size.contains(&0) || (self.fits != Some(window_size) && !self.rebuild(window_size)?) {
            return Ok(false);
        }
        queue.wait_for_room()?;
        let acquired = self.acquired[queue.next].raw;
        // Until this frame has been presented, a failure leaves an image acquired, which only rebuilding frees.
        let fits = self.fits.take();
        // SAFETY: the frame that last waited for this semaphore is complete.
        let index = match unsafe { self.table.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(true),
            result => result?.0,
        };
        let (image, view, ref drawn) = self.images[index as usize];
        let (drawn, size) = ([drawn.raw], [self.extent.width, self.extent.height]);
        let mut target = Target { image, view, size, layout: vk::ImageLayout::UNDEFINED };
        queue.submit_between(&[acquired], &drawn, |commands| {
            draw(commands, &mut target)?;
            target.change_layout(commands, vk::ImageLayout::PRESENT_SRC_KHR);
            Ok::<_, Error>(())
        })?;
        before();
        let (swapchains, indices) = ([self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired above, and the queue is locked.
        match unsafe { self.table.queue_present(*self.device.queue()?, &info) } {
            Ok(false) => (self.fits, self.was_optimal) = (fits, true),
            Ok(true) if !self.was_optimal => self.fits = fits,
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(self.fits.is_none())
    }

    /// The images arrive encoded, so the format must not encode them again.
    fn format(&self) -> Result<vk::SurfaceFormatKHR> {
        let Surface { table, raw, .. } = &self.surface;
        // SAFETY: the device was chosen for this surface.
        let formats = unsafe { table.get_physical_device_surface_formats(self.device.physical, *raw) }?;
        type Format = vk::Format;
        // A screen of 30 bits may offer only the last two.
        let plain = [
            Format::B8G8R8A8_UNORM,
            Format::R8G8B8A8_UNORM,
            Format::A2B10G10R10_UNORM_PACK32,
            Format::A2R10G10B10_UNORM_PACK32,
        ];
        let choices =
            plain.map(|format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR });
        let format = choices.into_iter().find(|choice| formats.contains(choice));
        format.ok_or_else(|| Error::Window("it has no plain 8- or 10-bit format".into()))
    }

    /// Returns `false` when the window is minimized.
    fn rebuild(&mut self, window_size: [u32; 2]) -> Result<bool> {
        let (device, surface) = (&self.device.clone(), &self.surface);
        // SAFETY: the device was chosen for this surface.
        let (limits, modes) = unsafe {
            let limits = surface.table.get_physical_device_surface_capabilities(device.physical, surface.raw)?;
            (limits, surface.table.get_physical_device_surface_present_modes(device.physical, surface.raw)?)
        };
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let extent = match limits.current_extent.width {
            u32::MAX => vk::Extent2D {
                width: window_size[0].max(least.width).min(most.width),
                height: window_size[1].max(least.height).min(most.height),
            },
            _ => limits.current_extent,
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(false);
        }
        let (format, usage) =
            (self.format()?, vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::COLOR_ATTACHMENT);
        if !limits.supported_usage_flags.contains(usage) {
            return Err(Error::Window("its images cannot be copied to".into()));
        }
        // Only FIFO is always there.
        let unpaced = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX];
        let mode = unpaced.into_iter().find(|mode| !self.vsync && modes.contains(mode));
        let alpha = limits.supported_composite_alpha.as_raw();
        // With the display's own transform, the picture would have to be drawn turned.
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform = if limits.supported_transforms.contains(upright) { upright } else { limits.current_transform };
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(1 << alpha.trailing_zeros()))
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true)
            .old_swapchain(self.raw);
        device.wait_idle()?;
        self.fits = None;
        // SAFETY: the queue is idle, so nothing uses the old swapchain, which is retired even if creation fails.
        let images = unsafe {
            let created = self.table.create_swapchain(&info, None);
            self.destroy();
            self.raw = created?;
            self.table.get_swapchain_images(self.raw)?
        };
        // SAFETY: the structure is plain data.
        let semaphore = || Ok(Owned::new(device, unsafe { device.raw.create_semaphore(&Default::default(), None) }?));
        for image in images {
            let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
            let (info, drawn) = (info.format(format.format).subresource_range(target::WHOLE), semaphore()?);
            // SAFETY: the view is destroyed before the swapchain that owns its image.
            self.images.push((image, unsafe { device.raw.create_image_view(&info, None) }?, drawn));
        }
        self.acquired = (0..FRAMES_IN_FLIGHT).map(|_| semaphore()).collect::<Result<_>>()?;
        (self.extent, self.fits, self.was_optimal) = (extent, Some(window_size), false);
        Ok(true)
    }

    /// # Safety
    /// The queue is idle.
    unsafe fn destroy(&mut self) {
        // SAFETY: the caller's promise.
        unsafe {
            self.images.drain(..).for_each(|(_, view, _)| self.device.raw.destroy_image_view(view, None));
            self.table.destroy_swapchain(std::mem::take(&mut self.raw), None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device is idle too, so the result does not matter.
        let _ = self.device.wait_idle();
        // SAFETY: the queue is idle.
        unsafe { self.destroy() };
    }
}
