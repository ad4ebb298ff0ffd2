//! Frames drawn through a host's matrices into its images.

use half::f16;
use meshlet_render::glam::{DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec3, Vec4, camera, vec3};
use meshlet_render::gpu::{Buffer, Image, ImageShape, Memory, Queue, vk};
use meshlet_render::{Camera, Error, HostFrame, Projection, Report, Result, Settings};

use crate::stage::{on_stage, unlit};
use crate::support::caster::{Caster, Ray, pixel_centers};
use crate::support::looks::{glowing, matte, veil};
use crate::support::rig::Rig;
use crate::support::shapes::{quad, rock};
use crate::support::views::plain;
use crate::support::world::{World, at, sized};

const SIZE: [u32; 2] = [40, 30];
const HDR: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// A host's conventions.
#[derive(Clone, Copy, Debug)]
struct Lens {
    view_from_world: DMat4,
    clip_from_view: Mat4,
    reversed_depth: bool,
    flipped_viewport: bool,
}

struct Drawn {
    colors: Vec<u8>,
    depths: Vec<f32>,
    report: Report,
}

impl Drawn {
    fn hdr(&self) -> Vec<Vec4> {
        let texels: Vec<[f16; 4]> = bytemuck::pod_collect_to_vec(&self.colors);
        texels.into_iter().map(|texel| texel.map(f32::from).into()).collect()
    }
}

fn draw(rig: &mut Rig, lens: Lens, format: vk::Format, settings: &Settings) -> Result<Drawn> {
    type Layout = vk::ImageLayout;
    type Usage = vk::ImageUsageFlags;
    let target = |format, usage, bytes: u32| {
        let shape = ImageShape { size: SIZE, levels: 1, format };
        let buffer = Buffer::new(&rig.device, "a copy", (SIZE[0] * SIZE[1] * bytes).into(), Memory::Host).unwrap();
        (Image::new(&rig.device, "a host's image", shape, usage | Usage::TRANSFER_SRC).unwrap(), buffer)
    };
    let (color, colors) = target(format, Usage::COLOR_ATTACHMENT, if format == HDR { 8 } else { 4 });
    let (depth, depths) = target(vk::Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT, 4);
    let Lens { view_from_world, clip_from_view, reversed_depth, flipped_viewport } = lens;
    let (color_view, depth_view) = (color.attachment(), depth.attachment());
    let host = HostFrame {
        view_from_world,
        clip_from_view,
        reversed_depth,
        flipped_viewport,
        color: color_view,
        depth: depth_view,
    };
    // The rig's own queue is idle meanwhile.
    let (mut queue, renderer) = (Queue::new(&rig.device)?, &mut rig.offscreen.renderer);
    queue.submit(|commands| {
        commands.transition(&[&color, &depth], Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL);
        renderer.record_for_host(commands, &host, settings)?;
        commands.transition(&[&color, &depth], Layout::ATTACHMENT_OPTIMAL, Layout::GENERAL);
        commands.copy_from_image(&color, &colors);
        commands.copy_from_image(&depth, &depths);
        commands.barrier_for_host();
        Ok::<_, Error>(())
    })?;
    queue.wait_idle()?;
    let report = renderer.take_report()?.unwrap();
    Ok(Drawn { colors: colors.bytes().to_vec(), depths: bytemuck::pod_collect_to_vec(depths.bytes()), report })
}

impl Lens {
    /// Vulkan's plainest, looking at the origin from along +Z.
    fn front() -> Self {
        Self {
            view_from_world: DMat4::from_translation(DVec3::Z * -5.0),
            clip_from_view: camera::rh::proj::vulkan::perspective(1.0, 4.0 / 3.0, 0.5, 20.0),
            reversed_depth: false,
            flipped_viewport: false,
        }
    }

    /// Each of 192 numbers is another mix of conventions.
    fn numbered(number: u32) -> Self {
        let [reversed_depth, flipped_viewport, y_up, z_ahead, x_left, off_centre] =
            std::array::from_fn(|bit| number >> bit & 1 != 0);
        let sign = |negative| if negative { -1.0 } else { 1.0 };
        let (near, far) = (0.5, 20.0);
        // Clip-space Z and W, each as a slope over distance and a constant.
        let (scale, z, w) = match number >> 6 {
            0 => (1.8, DVec2::new(1.0, -near) * far / (far - near), DVec2::X),
            1 => (1.8, DVec2::new(1.0, -near), DVec2::X),
            _ => (0.35, DVec2::new(1.0, -near) / (far - near), DVec2::Y),
        };
        let z = if reversed_depth { w - z } else { z };
        let center = if off_centre { DVec2::new(0.3, -0.2) } else { DVec2::ZERO };
        // The pixels are not square.
        let clip_from_view = DMat4::from_cols(
            DVec4::X * scale * 0.9,
            DVec4::Y * scale * sign(!y_up),
            (center * w.x).extend(z.x).extend(w.x) * sign(!z_ahead),
            (center * w.y).extend(z.y).extend(w.y),
        );
        let axes = DMat4::from_scale(DVec3::new(sign(x_left), 1.0, sign(z_ahead)));
        let turn = DMat4::from_rotation_z(0.2) * DMat4::from_rotation_y(0.3);
        let view_from_world = axes * Self::front().view_from_world * turn;
        Self { view_from_world, clip_from_view: clip_from_view.as_mat4(), reversed_depth, flipped_viewport }
    }

    fn clip_from_world(&self) -> DMat4 {
        self.clip_from_view.as_dmat4() * self.view_from_world
    }

    /// Where the host's own rasterizer would find a surface at a point of the picture.
    fn hit(&self, caster: &Caster, point: DVec2) -> Option<DVec3> {
        let flip = DVec2::new(1.0, if self.flipped_viewport { -1.0 } else { 1.0 });
        let at = (point / UVec2::from(SIZE).as_dvec2() * 2.0 - 1.0) * flip;
        let [origin, ahead] = [f64::from(self.reversed_depth), 0.5]
            .map(|depth| self.clip_from_world().inverse().project_point3(at.extend(depth)));
        let ray = Ray { origin, direction: ahead - origin, near: 0.0, far: f64::INFINITY };
        caster.hit(&ray).map(|hit| ray.at(hit.t))
    }
}

/// Without any symmetry: red on the left of X = 0 and green on the right.
fn still_life() -> World {
    let mut world = World::default();
    world.add(quad(), matte(Vec3::X), at(-1.2, 0.6, -1.0));
    world.add(rock(2, 0.1), matte(Vec3::Y), at(1.1, -0.4, 0.5) * sized(0.9));
    world
}

#[test]
fn colour_and_depth_are_where_any_convention_puts_them() {
    let world = still_life();
    let caster = Caster::new(&world);
    on_stage(|rig| {
        rig.place(&world, sized(1.0));
        // Every third mix still has each pair of choices.
        for lens in (0..192).step_by(3).map(Lens::numbered).chain([Lens::front()]) {
            let expected = |point| match lens.hit(&caster, point) {
                Some(hit) => {
                    let color = if hit.x < 0.0 { Vec3::X } else { Vec3::Y };
                    (color.extend(1.0), lens.clip_from_world().project_point3(hit).z as f32)
                }
                None => (Vec4::ZERO, f32::from(!lens.reversed_depth)),
            };
            let green: Vec<_> = pixel_centers(SIZE).filter(|center| expected(*center).0.y > 0.0).collect();
            let picked = green.iter().sum::<DVec2>().floor().div_euclid(DVec2::splat(green.len() as f64));
            let settings = Settings { sky: false, pick: Some(picked.as_uvec2().into()), ..unlit(SIZE) };
            let drawn = draw(rig, lens, HDR, &settings).unwrap();

            let is_wrong = |(center, (color, depth)): &(DVec2, (Vec4, f32))| {
                let (expected_color, expected_depth) = expected(*center);
                *color != expected_color || (depth - expected_depth).abs() > 1e-3
            };
            let pixels = pixel_centers(SIZE).zip(drawn.hdr().into_iter().zip(drawn.depths));
            let wrong: Vec<_> = pixels.filter(is_wrong).collect();
            // Snapping moves a few pixels across an edge.
            assert!(green.len() > 40 && wrong.len() <= 8, "{lens:?}: {wrong:?}");
            let (pick, hit) = (drawn.report.pick.unwrap(), lens.hit(&caster, picked + 0.5).unwrap());
            assert!(pick.position.abs_diff_eq(hit, 0.02), "{lens:?}: {pick:?}, not {hit}");
        }
    });
}

#[test]
fn linear_radiance_arrives_untouched_and_premultiplied() {
    let (bright, faint) = (vec3(40.0, 2.0, 0.125), vec3(0.0, 8.0, 1.0));
    let mut world = World::default();
    world.add(quad(), glowing(bright), at(-1.5, 0.0, 0.0));
    world.add(quad(), veil(faint, 0.25), at(1.5, 0.0, 0.0));
    let settings = Settings { size: SIZE, sky: false, antialiasing: false, tone_mapping: false, ..Settings::default() };
    let [left, middle, right] = [12, 20, 28].map(|x| 15 * SIZE[0] as usize + x);
    on_stage(|rig| {
        rig.place(&world, sized(1.0));
        let drawn = draw(rig, Lens::front(), HDR, &settings).unwrap();
        let colors = drawn.hdr();
        assert!(colors[left].abs_diff_eq(bright.extend(1.0), 0.04), "{}", colors[left]);
        assert!(colors[right].abs_diff_eq(faint.extend(1.0) / 4.0, 0.01), "{}", colors[right]);
        assert_eq!((colors[middle], drawn.depths[middle], drawn.depths[right]), (Vec4::ZERO, 1.0, 1.0));
        assert!(colors.iter().all(|color| [colors[left].w, colors[right].w, 0.0].contains(&color.w)), "hard edges");
    });
}

#[test]
fn eight_bit_targets_get_the_renderer_s_own_picture() {
    on_stage(|rig| {
        rig.place(&still_life(), sized(1.0));
        let settings = Settings { antialiasing: true, ..plain(SIZE) };
        let projection = Projection::Perspective { fov_y: 1.0, near: 0.5 };
        let camera = Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, projection);
        let expected = rig.offscreen.picture(&camera, &settings).unwrap();
        for format in [vk::Format::R8G8B8A8_UNORM, vk::Format::R8G8B8A8_SRGB] {
            let mut drawn = draw(rig, Lens::front(), format, &settings).unwrap();
            while !rig.offscreen.renderer.is_settled().unwrap() {
                drawn = draw(rig, Lens::front(), format, &settings).unwrap();
            }
            let worst = drawn.colors.iter().zip(&expected).map(|(got, expected)| got.abs_diff(*expected)).max();
            assert!(worst <= Some(2), "{format:?}: {worst:?}");
        }
    });
}

#[test]
fn matrices_that_cannot_be_followed_are_refused() {
    let lens = Lens::front();
    let Lens { view_from_world, clip_from_view, .. } = lens;
    let cases = [
        (Lens { reversed_depth: true, ..lens }, "depth order"),
        (Lens { clip_from_view: clip_from_view * Mat4::from_rotation_z(0.1), ..lens }, "shear"),
        (Lens { clip_from_view: Mat4::ZERO, ..lens }, "projection"),
        (Lens { clip_from_view: Mat4::NAN, ..lens }, "projection"),
        (Lens { view_from_world: view_from_world * DMat4::from_scale(DVec3::splat(2.0)), ..lens }, "view matrix"),
        (Lens { view_from_world: DMat4::ZERO, ..lens }, "view matrix"),
        (Lens { view_from_world: view_from_world.transpose(), ..lens }, "view matrix"),
    ];
    on_stage(|rig| {
        for (lens, words) in cases {
            let error = draw(rig, lens, HDR, &unlit(SIZE)).err().unwrap_or_else(|| panic!("{lens:?} was taken"));
            assert!(error.to_string().contains(words), "{lens:?}: {error}");
        }
        assert_eq!(draw(rig, lens, HDR, &unlit(SIZE)).unwrap().depths, [1.0; 1200]);
    });
}
