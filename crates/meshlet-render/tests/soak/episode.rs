//! One seed's scene, and some frames of it with edits in between.

use std::sync::LazyLock;

use meshlet_render::glam::{DMat4, DVec3, Vec3, camera};
use meshlet_render::gpu::{Image, ImageShape, Queue, vk};
use meshlet_render::{Budgets, Camera, Error, HostFrame, Result, Scene, Settings, SurfaceShader};

use crate::edits::{Editor, File};
use crate::hlsl::{STRIPES, shader_of};
use crate::support::distances::Distances;
use crate::support::random::Random;
use crate::support::rig::Rig;
use crate::{assets, shots};

/// Streaming, queues, shadows and anti-aliasing that take more frames than this do not settle at all.
const MOST_FRAMES_TO_SETTLE: u64 = 500;

pub static SHADER: LazyLock<SurfaceShader> = LazyLock::new(|| shader_of(STRIPES));

pub struct Episode<'a> {
    rig: &'a mut Rig,
    /// With the rig's own, it keeps up to four frames in flight.
    queue: Queue,
    random: Random,
    editor: Editor,
    side: u32,
    pub camera: Camera,
    pub settings: Settings,
    pub frames: u64,
    /// The frames that are known to have drawn a cluster.
    pub shown: usize,
    /// The last frame that was reported.
    reported: u64,
}

impl<'a> Episode<'a> {
    pub fn new(rig: &'a mut Rig, seed: u64, side: u32) -> Result<Self> {
        let mut random = Random::new(seed);
        let streams = random.chance(0.3);
        let worlds =
            (0..1 + random.below(3)).map(|index| File::new(&assets::world(&mut random, streams && index == 0)));
        let files: Vec<_> = worlds.collect();
        let mut budget = || if streams { random.one_of(&[150_000, 300_000, 600_000, 1 << 21]) } else { 1 << 28 };
        rig.clear_with(Budgets { geometry: budget(), textures: budget() });
        let center = DVec3::splat(random.one_of(&[0.0, 0.0, 0.0, 1e3, 1e7]));
        let mut settings = Settings::default();
        shots::vary(&mut random, &mut settings, 1.0, rig.device.capabilities(), side);
        let (queue, camera) = (Queue::new(&rig.device)?, shots::camera(&mut random, center));
        let editor = Editor::new(files, center);
        Ok(Self { rig, queue, random, editor, side, camera, settings, frames: 0, shown: 0, reported: 0 })
    }

    /// Draws at least this many frames, and leaves the scene empty.
    pub fn play(&mut self, frames: u64) -> Result<()> {
        while self.frames < frames {
            self.change()?;
            match self.random.below(40) {
                0 => self.settle()?,
                1..4 => self.compare_with_no_culling()?,
                4..7 if self.settings.observer.is_none() => self.draw_for_host()?,
                7..20 => self.submit_elsewhere()?,
                _ => self.rig.offscreen.submit(&self.camera, &self.settings)?,
            }
            self.frames += 1;
            self.check_reports()?;
        }
        self.editor.empty(self.rig.scene())?;
        self.rig.offscreen.draw(&self.camera, &self.settings)?;
        let scene: &Scene = self.rig.scene();
        assert_eq!((scene.instance_count(), scene.source_triangles(), scene.geometry_bytes()), (0, 0, 0));
        Ok(())
    }

    fn change(&mut self) -> Result<()> {
        let Self { rig, random, .. } = self;
        for _ in 0..random.one_of(&[0, 0, 1, 1, 6]) {
            self.editor.edit(random, rig.scene())?;
        }
        match random.below(10) {
            0 => self.camera = shots::camera(random, self.editor.center),
            1..6 => self.camera.eye += random.point(0.2),
            _ => {}
        }
        shots::vary(random, &mut self.settings, 0.02, rig.device.capabilities(), self.side);
        // Shadow views do not shrink with the picture, and a software driver takes seconds to fill them with a crowd.
        self.settings.shadows &= rig.scene().instance_count() <= self.side * self.side / 128;
        let renderer = &mut rig.offscreen.renderer;
        match random.below(200) {
            0..8 => renderer.cut(),
            8..16 => renderer.set_capacities(shots::capacities(random)),
            16 => renderer.set_surface_shader(Some(&SHADER))?,
            17..24 => renderer.set_surface_shader(None)?,
            24 => rig.surround([2, 1], vec![Vec3::ZERO, Vec3::splat(random.one_of(&[0.0, 1.0, 1e9]))]),
            _ => {}
        }
        Ok(())
    }

    fn check_reports(&mut self) -> Result<()> {
        while let Some(report) = self.rig.offscreen.renderer.take_report()? {
            assert!(std::mem::replace(&mut self.reported, report.frame) < report.frame, "reports out of order");
            self.shown += usize::from(report.counts.is_some_and(|counts| counts.drawn().clusters > 0));
            assert!(report.frame_ms().is_finite() && report.frame_ms() >= 0.0, "{report:?}");
            assert!(report.pick.as_ref().is_none_or(|pick| pick.position.is_finite()), "{report:?}");
        }
        Ok(())
    }

    fn submit_elsewhere(&mut self) -> Result<()> {
        let renderer = &mut self.rig.offscreen.renderer;
        self.queue.submit(|commands| renderer.record(commands, &self.camera, &self.settings)).map(drop)
    }

    fn draw_for_host(&mut self) -> Result<()> {
        type Usage = vk::ImageUsageFlags;
        let (Rig { device, offscreen, .. }, size) = (&mut *self.rig, self.settings.size);
        let image = |format, usage| Image::new(device, "a host's image", ImageShape { size, levels: 1, format }, usage);
        let format = self.random.one_of(&[vk::Format::R8G8B8A8_SRGB, vk::Format::R16G16B16A16_SFLOAT]);
        let color = image(format, Usage::COLOR_ATTACHMENT)?;
        let depth = image(vk::Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT)?;
        let host = HostFrame {
            view_from_world: DMat4::from_rotation_translation(self.camera.rotation, self.camera.eye).inverse(),
            clip_from_view: camera::rh::proj::vulkan::perspective(1.0, size[0] as f32 / size[1] as f32, 0.1, 50.0),
            reversed_depth: false,
            flipped_viewport: self.random.chance(0.5),
            color: color.attachment(),
            depth: depth.attachment(),
        };
        self.queue.submit(|commands| {
            commands.transition(&[&color, &depth], vk::ImageLayout::UNDEFINED, vk::ImageLayout::ATTACHMENT_OPTIMAL);
            offscreen.renderer.record_for_host(commands, &host, &self.settings)
        })
    }

    fn settle(&mut self) -> Result<()> {
        for _ in 0..MOST_FRAMES_TO_SETTLE {
            self.rig.offscreen.draw(&self.camera, &self.settings)?;
            if self.rig.offscreen.renderer.is_settled()? {
                assert_eq!(
                    self.rig.offscreen.read_picture()?.len() as u32,
                    4 * self.settings.size.iter().product::<u32>()
                );
                return Ok(());
            }
            // The disk is slow.
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Err(Error::Invalid("the picture never settles".into()))
    }

    /// Whatever the frames before have left behind, culling changes no distance.
    fn compare_with_no_culling(&mut self) -> Result<()> {
        let settings = Settings { antialiasing: false, observer: None, ..self.settings };
        let streams = self.rig.scene().budgets().geometry < 1 << 28;
        let mut draw = |settings| -> Result<_> {
            let (report, values) = self.rig.offscreen.draw_distances(&self.camera, &settings)?;
            assert!(values.iter().all(|distance| distance.is_finite()), "a distance is not finite");
            Ok((report.overflowed, Distances::new(&settings, values)))
        };
        let ((culled_is_full, culled), (whole_is_full, whole)) =
            (draw(settings)?, draw(Settings { culling: false, ..settings })?);
        if streams || culled_is_full || whole_is_full || culled.values == whole.values {
            return Ok(());
        }
        // Snapping can turn over a triangle that is far smaller than a pixel. A rasterizer then draws what the cone
        // test rightly found to face away, and nothing else may differ.
        assert!(settings.cones, "culling without cones has changed a distance");
        draw(Settings { cones: false, ..settings })?.1.assert_same(&whole);
        culled.assert_against(&whole, 1, |_, got, expected| got == expected);
        Ok(())
    }
}
