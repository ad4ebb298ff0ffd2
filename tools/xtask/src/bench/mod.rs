//! `cargo xtask bench`.

mod convert;
mod modes;
mod table;
mod viewer;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use self::modes::Mode;
use self::table::Table;
use self::viewer::{Stats, Viewer};
use crate::scenes::{Counts, Kind, Recipe};
use crate::{device, paths, process};

/// What to measure.
#[derive(Args)]
pub struct Options {
    /// Which scenes [default: from single to crowd-lights]
    #[arg(value_name = "SCENE", value_parser = scene_parser())]
    scenes: Vec<Named>,
    /// Multiplies the counts of instances, or of whatever else a scene has many of [default: 1, or 0.01 without a GPU]
    #[arg(long, value_name = "S", value_parser = parse_scale)]
    scale: Option<f64>,
    /// Decides the shapes and where they stand
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The picture's size
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: String,
    /// Timed frames for each row [default: 200, or 3 without a GPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Use the first primitives of these files as the statues, except in the textured scene
    #[arg(long, num_args = 2, value_names = ["A.glb", "B.glb"], action = clap::ArgAction::Set)]
    meshes: Vec<PathBuf>,
    /// The memory that meshletize may use, such as 8G [default: meshletize's own]
    #[arg(long, value_name = "SIZE")]
    memory: Option<String>,
    /// Convert the scenes and draw nothing. The default scale is then 1
    #[arg(long)]
    build_only: bool,
    /// Write the scenes' glTF files and nothing else. The default scale is then 1
    #[arg(long, conflicts_with = "build_only")]
    write_only: bool,
    /// Use the meshletize and meshview in this folder and build nothing, so that cargo is not needed
    #[arg(long, value_name = "DIR")]
    bin: Option<PathBuf>,
    /// Where the scenes and each run's statistics go [default: target/bench]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Prints tables of conversions, frame times and waits. A step that fails does not stop the others.
pub fn run(options: &Options) -> Result<()> {
    let out = options.out.clone().unwrap_or(paths::target()?.join("bench"));
    paths::make(&out)?;
    if options.write_only {
        let recipe = Recipe::new(options.seed, options.scale.unwrap_or(1.0), &options.meshes)?;
        return kinds(&options.scenes).into_iter().try_for_each(|kind| write(&recipe, kind, &out).map(drop));
    }
    let bin = match &options.bin {
        Some(folder) => folder.clone(),
        None if options.build_only => process::build(&["meshletize"]).and_then(|()| paths::release())?,
        None => process::build(&["meshletize", "meshview"]).and_then(|()| paths::release())?,
    };
    let device = (!options.build_only).then(device::choose).transpose()?;
    let is_slow = device.as_ref().is_some_and(|device| device.kind != device::Kind::Gpu);
    let (scale, frames) = if is_slow { (0.01, 3) } else { (1.0, 200) };
    let (scale, frames) = (options.scale.unwrap_or(scale), options.frames.unwrap_or(frames));
    let recipe = Recipe::new(options.seed, scale, &options.meshes)?;
    let program = paths::program_in(&bin, "meshview");
    let environment = device.map(|device| device.environment).unwrap_or_default();
    let mut bench = Bench::new(Viewer { program, environment, size: options.size.clone(), frames });

    for kind in kinds(&options.scenes) {
        let prepared = bench.prepare(&recipe, kind, &bin, &out, options.memory.as_deref());
        if let Some(scene) = bench.note(&kind.name(), prepared)
            && !options.build_only
        {
            bench.time_modes(kind, &scene);
        }
    }
    println!("Scale {scale}, seed {}.\n\n{}", options.seed, bench.conversions);
    if let Some(average) = bench.lights_a_pixel {
        println!("In crowd-lights, {average:.2} point lights reach a pixel, on average over a 16:9 picture.\n");
    }
    if let Some(first) = &bench.first {
        println!(
            "{}, {}, {frames} frames. Shadows and anti-aliasing are off unless named.",
            first.device, options.size
        );
        println!("Milliseconds; the first four are GPU times. The default is {}, {}.\n", first.path, first.raster);
        println!("{}", bench.timings);
        println!("Seconds from the device being ready, and milliseconds from frame to frame by the wall clock.\n");
        print!("{}", bench.waits);
    }
    ensure!(bench.failures.is_empty(), "these failed: {}", bench.failures.join("; "));
    Ok(())
}

/// The scenes that one name on the command line stands for.
#[derive(Clone)]
struct Named(Vec<Kind>);

fn scene_parser() -> impl TypedValueParser<Value = Named> {
    let group = PossibleValue::new("stress").help("The seven from parts to inside, which are made only when named");
    let names = Kind::value_variants().iter().filter_map(Kind::to_possible_value).chain([group]);
    PossibleValuesParser::new(names)
        .map(|name| Named(Kind::from_str(&name, false).map_or(Kind::STRESS.into(), |kind| vec![kind])))
}

/// Writes a scene into a folder, and returns its file.
fn write(recipe: &Recipe, kind: Kind, folder: &Path) -> Result<(PathBuf, Counts)> {
    let path = folder.join(kind.name()).with_extension(if kind.is_large() { "gltf" } else { "glb" });
    eprintln!("xtask: making {}", path.display());
    recipe.write(kind, &path).map(|counts| (path, counts))
}

/// The scenes to measure, given those that were named.
fn kinds(named: &[Named]) -> Vec<Kind> {
    let is_usual = |kind: &Kind| !kind.is_large() && !Kind::STRESS.contains(kind);
    let mut kinds: Vec<_> = match named {
        [] => Kind::value_variants().iter().copied().filter(is_usual).collect(),
        _ => named.iter().flat_map(|name| name.0.clone()).collect(),
    };
    if kinds.contains(&Kind::CrowdLights) && !kinds.contains(&Kind::CrowdSun) {
        kinds.push(Kind::CrowdSun);
    }
    kinds
}

/// The results so far.
struct Bench {
    viewer: Viewer,
    conversions: Table,
    timings: Table,
    waits: Table,
    /// The first run in the default mode, which describes the device.
    first: Option<Stats>,
    lights_a_pixel: Option<f64>,
    failures: Vec<String>,
}

impl Bench {
    fn new(viewer: Viewer) -> Self {
        let conversions = Table::new(&["Scene"], &[&["Instances", "Triangles"], &convert::COLUMNS[..]].concat());
        let timings = Table::new(&["Scene", "Mode"], &viewer::COLUMNS);
        let waits = Table::new(&["Scene", "Mode"], &viewer::WAITS);
        Self { viewer, conversions, timings, waits, first: None, lights_a_pixel: None, failures: Vec::new() }
    }

    /// Makes a scene in a folder, converts it and returns the converted file.
    fn prepare(
        &mut self,
        recipe: &Recipe,
        kind: Kind,
        bin: &Path,
        out: &Path,
        memory: Option<&str>,
    ) -> Result<PathBuf> {
        let (source, counts) = write(recipe, kind, out)?;
        self.lights_a_pixel = counts.lights_a_pixel.or(self.lights_a_pixel);
        eprintln!("xtask: converting {}", source.display());
        let output = source.with_extension("mlet");
        let counts = [kind.name(), table::count(counts.instances), table::count(counts.triangles)];
        self.conversions.push(counts.into_iter().chain(convert::run(bin, &source, &output, memory)?));
        Ok(output)
    }

    fn time_modes(&mut self, kind: Kind, scene: &Path) {
        let Some(default) = self.time(kind, scene, &Mode::default_path()) else { return };
        let mut modes = match kind {
            Kind::CitySun | Kind::CrowdSun | Kind::CityLamps => Mode::shadowed(),
            Kind::CrowdLights => Vec::new(),
            _ if Kind::STRESS.contains(&kind) => vec![Mode::everything()],
            _ => Mode::others(&default.path, &default.raster),
        };
        modes.extend((kind == Kind::Textured).then(Mode::antialiased));
        modes.extend((kind == Kind::Huge).then(Mode::flights).into_iter().flatten());
        for mode in &modes {
            self.time(kind, scene, mode);
        }
        self.first.get_or_insert(default);
    }

    fn time(&mut self, kind: Kind, scene: &Path, mode: &Mode) -> Option<Stats> {
        let step = format!("{} ({})", kind.name(), mode.label);
        eprintln!("xtask: timing {step}");
        let stats = self.note(&step, self.viewer.time(scene, mode));
        let figures = stats.as_ref().map_or(vec!["failed".into()], Stats::figures);
        self.timings.push([kind.name(), mode.label.clone()].into_iter().chain(figures));
        if let Some(stats) = &stats {
            self.waits.push([kind.name(), mode.label.clone()].into_iter().chain(stats.waits()));
        }
        stats
    }

    /// Reports and remembers a step's failure.
    fn note<T>(&mut self, step: &str, result: Result<T>) -> Option<T> {
        if let Err(error) = &result {
            eprintln!("xtask: {step}: {error:#}");
            self.failures.push(step.to_owned());
        }
        result.ok()
    }
}

/// Beyond 8, the terrain would not fit in a GLB file.
fn parse_scale(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|scale| *scale > 0.0 && *scale <= 8.0).ok_or("expected a number above 0 and at most 8")
}

fn parse_size(text: &str) -> Result<String, &'static str> {
    let positive = |side: &str| side.parse::<u32>().is_ok_and(|side| side > 0);
    let valid = text.split_once('x').is_some_and(|(width, height)| positive(width) && positive(height));
    valid.then(|| text.to_owned()).ok_or("expected a width and a height, such as 1920x1080")
}
