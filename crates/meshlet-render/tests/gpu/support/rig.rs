//! Validated renderers that the tests take in turns, since a software driver is slow to compile pipelines.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use meshlet_render::glam::Vec3;
use meshlet_render::gpu::{Device, DeviceOptions, Instance, ValidationLog};
use meshlet_render::{Camera, Capacities, Counts, Environment, Error, Offscreen, Path, Raster, Scene, Settings};

use super::caster::Caster;
use super::distances::Distances;
use super::picture::Picture;
use super::views::{front, plain};
use super::world::World;

/// A threshold at which both rasterizers get some of a typical test scene.
const MIXED_EDGE: f32 = 6.0;

static SHARED: Mutex<Vec<Rig>> = Mutex::new(Vec::new());

pub struct Rig {
    pub offscreen: Offscreen,
    pub device: Arc<Device>,
    log: ValidationLog,
    has_own_environment: bool,
}

/// The device as it is and, if it has 64-bit atomics, without them or BC textures.
/// The visibility buffer is then a pair of attachments, and images are expanded as they load.
fn shared_rigs() -> MutexGuard<'static, Vec<Rig>> {
    let mut rigs = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if rigs.is_empty() {
        rigs.push(Rig::new(DeviceOptions::default()));
        if rigs[0].device.capabilities().atomics_64 {
            rigs.push(Rig::new(DeviceOptions {
                without_atomics_64: true,
                without_block_compression: true,
                ..DeviceOptions::default()
            }));
        }
    }
    rigs
}

/// Runs a test on each shared renderer with this scene, then frees what it made. Any validation message fails it.
pub fn with_rig(world: &World, mut test: impl FnMut(&mut Rig)) {
    let file = world.file();
    for rig in shared_rigs().iter_mut() {
        println!("with 64-bit atomics: {}", rig.device.capabilities().atomics_64);
        rig.load_file(&file);
        let outcome = catch_unwind(AssertUnwindSafe(|| test(rig)));
        rig.reset();
        rig.assert_silent();
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}

/// Takes the shared renderers away, with all the pipelines that tests have made so far.
pub fn take_rigs() -> Vec<Rig> {
    std::mem::take(&mut shared_rigs())
}

/// Names a path and its rasterizers in a failure.
pub fn label(settings: &Settings) -> String {
    let Settings { path, raster, software_edge, size, lod_error, .. } = settings;
    format!("{path:?}, {raster}, edge {software_edge:?}, {size:?}, error {lod_error}")
}

fn assert_silent(log: &ValidationLog) {
    let messages = log.take();
    assert!(messages.is_empty(), "{} validation messages, the first: {}", messages.len(), messages[0]);
}

impl Rig {
    pub fn new(options: DeviceOptions) -> Self {
        let log = ValidationLog::default();
        let instance = Instance::new(None, Some(log.clone())).unwrap_or_else(|error| panic!("{error}"));
        Self::on(&instance, log, options)
    }

    /// On an instance that reports to this log.
    pub fn on(instance: &Arc<Instance>, log: ValidationLog, options: DeviceOptions) -> Self {
        let device = Device::new(instance, options).unwrap_or_else(|error| panic!("{error}"));
        let scene = Scene::load(&device, Cursor::new(World::default().file())).unwrap();
        Self { offscreen: Offscreen::new(&device, scene).unwrap(), device, log, has_own_environment: false }
    }

    /// Destroys everything down to the instance. Any validation message fails the test.
    pub fn tear_down(self) {
        let (log, device) = (self.log.clone(), Arc::downgrade(&self.device));
        drop(self);
        assert!(device.upgrade().is_none(), "something still holds the device");
        assert_silent(&log);
    }

    /// Any validation message so far fails the test.
    pub fn assert_silent(&self) {
        assert_silent(&self.log);
    }

    /// Goes back to an empty scene under the built-in sky.
    pub fn reset(&mut self) {
        if std::mem::take(&mut self.has_own_environment) {
            self.offscreen.renderer.set_environment(Environment::sky(&self.device).unwrap());
        }
        self.load(&World::default());
        self.offscreen.draw(&front(1.0), &Settings { raster: Raster::Hardware, ..plain([1, 1]) }).unwrap();
        self.offscreen.renderer.set_capacities(Capacities::default());
    }

    pub fn load(&mut self, world: &World) {
        self.load_file(&world.file());
    }

    fn load_file(&mut self, file: &[u8]) {
        self.offscreen.renderer.set_scene(Scene::load(&self.device, Cursor::new(file)).unwrap()).unwrap();
    }

    pub fn surround(&mut self, size: [u32; 2], texels: Vec<Vec3>) {
        self.offscreen.renderer.set_environment(Environment::from_panorama(&self.device, size, texels).unwrap());
        self.has_own_environment = true;
    }

    /// Gives the same radiance from every direction.
    pub fn surround_evenly(&mut self, radiance: f32) {
        self.surround([1, 1], vec![Vec3::splat(radiance)]);
    }

    pub fn has_software(&self) -> bool {
        Raster::Auto.on(self.device.capabilities()) == Raster::Auto
    }

    /// The paths that the device has. Each of the others must be refused by name.
    pub fn paths(&mut self) -> Vec<Path> {
        let (paths, lacking): (Vec<_>, _) =
            Path::ALL.into_iter().partition(|path| path.runs_on(self.device.capabilities()));
        for path in lacking {
            let error = self.offscreen.draw(&front(1.0), &Settings { path: Some(path), ..plain([1, 1]) }).unwrap_err();
            assert!(matches!(error, Error::PathUnavailable { path: named, .. } if named == path), "{error}");
            assert!(error.to_string().contains("shaders"), "{error}");
        }
        assert!(paths.contains(&Path::Indirect));
        paths
    }

    /// These settings on every path with the hardware alone and with both rasterizers, and with compute alone,
    /// which no path takes part in.
    pub fn modes(&mut self, settings: Settings) -> Vec<Settings> {
        let paths = self.paths();
        let mode = |path, raster, software_edge| Settings { path: Some(path), raster, software_edge, ..settings };
        let mut modes: Vec<_> = paths.iter().map(|path| mode(*path, Raster::Hardware, None)).collect();
        if self.has_software() {
            modes.extend(paths.iter().map(|path| mode(*path, Raster::Auto, Some(MIXED_EDGE))));
            modes.push(mode(paths[0], Raster::Auto, Some(f32::INFINITY)));
        }
        modes
    }

    /// One frame's distances and counts, whatever came before it.
    pub fn frame(&mut self, camera: &Camera, settings: &Settings) -> (Distances, Counts) {
        let (report, values) = self.offscreen.draw_distances(camera, &Settings { count: true, ..*settings }).unwrap();
        assert!(!report.overflowed, "{}: a queue was full", label(settings));
        (Distances::new(settings, values), report.counts.unwrap())
    }

    pub fn picture(&mut self, camera: &Camera, settings: &Settings) -> Picture {
        Picture::new(settings, self.offscreen.picture(camera, settings).unwrap())
    }

    /// The picture of one frame, whatever came before it.
    pub fn next_picture(&mut self, camera: &Camera, settings: &Settings) -> Picture {
        self.offscreen.draw(camera, settings).unwrap();
        self.last_picture(settings)
    }

    pub fn last_picture(&mut self, settings: &Settings) -> Picture {
        Picture::new(settings, self.offscreen.read_picture().unwrap())
    }

    /// In every mode, a frame's distances are those that rays find.
    #[track_caller]
    pub fn assert_matches_rays(&mut self, caster: &Caster, camera: &Camera, settings: Settings) {
        let expected = Distances::cast(caster, camera, &settings);
        assert!(expected.covered() > 0, "the camera sees nothing");
        for mode in self.modes(settings) {
            self.frame(camera, &mode).0.assert_matches_rays(&expected, caster, camera);
        }
    }
}
