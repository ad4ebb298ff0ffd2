//! An engine with Vulkan objects of its own lets the renderer draw a file into its images, and then draws a triangle
//! through the middle of the same scene: `host_engine SCENE.mlet PICTURE.png`.
//!
//! This file, `context.rs` and `allocator.rs` show what a host must do. The other modules stand for the rest of an engine.
#![allow(unsafe_code)]

mod allocator;
mod context;
mod frames;
mod target;
mod triangle;

use std::fs::File;
use std::sync::Arc;

use meshlet_render::ash::vk;
use meshlet_render::glam::{DMat4, DVec3, Vec3, camera};
use meshlet_render::gpu::{Attachment, Commands, Device};
use meshlet_render::{HostFrame, Renderer, Scene, Settings};

use self::allocator::Lender;
use self::context::Context;
use self::frames::Frames;
use self::target::{Readback, Target};
use self::triangle::Triangle;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [320, 240];
const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
const FRAMES: u32 = 4;

fn main() -> Result<()> {
    let [_, input, output] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: host_engine SCENE.mlet PICTURE.png".into());
    };
    // Locals are dropped in reverse. So `frames` waits for the GPU first, and the host's device goes last.
    let context = Context::new()?;
    let (color, depth) = (Target::new(&context, COLOR_FORMAT)?, Target::new(&context, DEPTH_FORMAT)?);
    let (triangle, readback) = (Triangle::new(&context)?, Readback::new(&context)?);
    let lender = Arc::new(Lender::new(context.allocator.clone()));
    // SAFETY: `context` made its device as `HostDevice` asks, and the order of the locals keeps the other promises.
    let device = unsafe { Device::adopt(context.for_renderer(lender.clone())) }?;
    let mut renderer = Renderer::new(&device, Scene::load(&device, File::open(input)?)?)?;
    let mut frames = Frames::new(&context)?;

    let (center, radius) = (renderer.scene().bounds().center(), renderer.scene().bounds().radius());
    let aspect = SIZE[0] as f32 / SIZE[1] as f32;
    let clip_from_view = camera::rh::proj::vulkan::perspective_infinite_reverse(1.0, aspect, radius as f32 / 100.0);
    let settings = Settings { size: SIZE, antialiasing: false, ..Settings::default() };

    for step in 0..FRAMES {
        let eye = center + DVec3::Z * radius * (2.0 - 0.1 * f64::from(step));
        let view_from_world = DMat4::from_translation(-eye);

        // Wait for a free command buffer, and tell the renderer which frame that has completed.
        let (buffer, completed) = frames.begin()?;
        // SAFETY: the host has waited for that frame's fence, and submits every frame to one queue in order.
        unsafe { device.complete_frame(completed) };
        let number = device.begin_frame();

        [&color, &depth].iter().for_each(|target| target.record_discard(buffer));
        // SAFETY: the buffer is recording, and both views are of attachments that outlive every frame.
        let (mut commands, color_view, depth_view) = unsafe {
            (
                Commands::new(&device, buffer, number),
                Attachment::from_raw(color.view, COLOR_FORMAT),
                Attachment::from_raw(depth.view, DEPTH_FORMAT),
            )
        };
        let host = HostFrame {
            view_from_world,
            clip_from_view,
            reversed_depth: true,
            flipped_viewport: false,
            color: color_view,
            depth: depth_view,
        };
        renderer.record_for_host(&mut commands, &host, &settings)?;

        // The host's own drawing is tested against the depth that the renderer has left.
        let corners = [Vec3::new(-1.0, -0.6, 0.0), Vec3::new(1.0, -0.6, 0.0), Vec3::new(0.0, 0.8, 0.0)];
        let world_from_model = DMat4::from_translation(center) * DMat4::from_scale(DVec3::splat(radius));
        let clip_from_model = clip_from_view * (view_from_world * world_from_model).as_mat4();
        triangle.record(buffer, &color, &depth, corners.map(|corner| clip_from_model * corner.extend(1.0)));
        if step + 1 == FRAMES {
            readback.record(buffer, &color);
        }
        frames.submit(number)?;
    }

    drop(frames);
    let lent = lender.lent();
    drop((renderer, device));
    println!("the renderer had {lent} blocks of memory, and has kept {}", lender.lent());
    Ok(image::save_buffer(output, readback.bytes(), SIZE[0], SIZE[1], image::ColorType::Rgba8)?)
}
