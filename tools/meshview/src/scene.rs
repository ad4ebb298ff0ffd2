//! Loading `.mlet` files, glTF files or the demo.

use std::fs::File;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::DAffine3;
use indicatif::ProgressBar;
use meshlet_render::gpu::Device;
use meshlet_render::{AnimationInfo, Budgets, InstanceId, Playback, Scene};
use meshletize::{Event, Options};

use crate::args::{Args, bytes};
use crate::cache::Cache;
use crate::{demo, output, terminal};

/// What a scene was made of.
#[derive(Default)]
pub struct Contents {
    /// The instance of each file, and its animations.
    instances: Vec<(InstanceId, Vec<AnimationInfo>)>,
    /// Every file that was read, buffers and images included.
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Contents {
    /// Those of the file that has the most.
    pub fn animations(&self) -> &[AnimationInfo] {
        self.instances.iter().map(|(_, animations)| &animations[..]).max_by_key(|it| it.len()).unwrap_or_default()
    }

    /// The longest that an animation lasts in any file.
    pub fn seconds(&self, animation: usize) -> f32 {
        self.instances.iter().filter_map(|(_, list)| list.get(animation)).fold(0.0, |most, it| it.seconds.max(most))
    }

    /// Poses every file that has the animation, and puts the others at rest.
    pub fn pose(&self, scene: &mut Scene, args: &Args) -> Result<()> {
        for (instance, animations) in &self.instances {
            let playback = args.time.map(|seconds| Playback { animation: args.animation, seconds });
            scene.set_animation(*instance, playback.filter(|it| it.animation < animations.len()))?;
        }
        Ok(())
    }
}

/// The budgets that the command line asks for, and otherwise those that suit the memory that is free now.
pub fn budgets(args: &Args, device: &Device) -> Budgets {
    let defaults = Budgets::for_device(device);
    Budgets {
        geometry: args.budget.map_or(defaults.geometry, bytes),
        textures: args.texture_budget.map_or(defaults.textures, bytes),
    }
}

/// Fills an empty scene. The bar follows each conversion.
pub fn load(args: &Args, mut scene: Scene, bar: &ProgressBar) -> Result<(Scene, Contents)> {
    let (mut contents, mut assets) = (Contents::default(), Vec::new());
    let mut cache = Cache::new(u64::from(args.cache_limit) << 20);
    for path in &args.scenes {
        let opened = open(path, args, &mut cache, &mut contents, bar).and_then(|file| Ok(scene.stream_asset(file)?));
        assets.push(opened.with_context(|| path.display().to_string())?);
    }
    args.outputs().try_for_each(|path| output::check_spares(path, &contents.inputs))?;
    if assets.is_empty() {
        let mut file = Cursor::new(Vec::new());
        meshletize::write_scene(demo::scene(), &Default::default(), &mut file, |_| {})?;
        assets.push(scene.stream_asset(file)?);
    }
    for asset in assets {
        contents.instances.push((scene.add_instance(asset, DAffine3::IDENTITY)?, scene.animations(asset)?));
    }
    let (index, count) = (args.animation, contents.animations().len());
    ensure!(index < count.max(1), "there is no animation {index}: the scene has {count}, counted from 0");
    contents.pose(&mut scene, args)?;
    scene.update()?;
    Ok((scene, contents))
}

fn open(path: &Path, args: &Args, cache: &mut Cache, contents: &mut Contents, bar: &ProgressBar) -> Result<File> {
    ensure!(!path.is_dir(), "it is a folder");
    let (file, inputs) = if has_extension(path, "mlet") {
        (File::open(path)?, vec![path.to_owned()])
    } else {
        let options = Options { import: args.import.into(), ..Options::default() };
        let (sender, warnings) = std::sync::mpsc::channel();
        let opened = cache.open(path, &options, |event| match event {
            Event::Warning(text) => {
                let warning = format!("warning: {}: {text}", path.display());
                bar.suspend(|| terminal::message(&warning));
                sender.send(warning).expect("the receiver outlives the conversion");
            }
            Event::Building { triangles } => {
                bar.set_position(0);
                bar.set_length(triangles);
            }
            Event::Built { triangles } => bar.inc(triangles),
            Event::Writing => {}
        })?;
        contents.warnings.extend(warnings.try_iter());
        opened
    };
    contents.inputs.extend(inputs);
    Ok(file)
}

pub fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
}
