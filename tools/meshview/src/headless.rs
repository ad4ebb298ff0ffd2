//! Everything that needs no window: benchmarks, comparisons and pictures.

use anyhow::Result;
use meshlet_render::gpu::{Instance, ValidationLog};

use crate::args::Args;
use crate::viewpoint::Viewpoint;
use crate::{bench, compare, output, setup, stats};

pub fn run(args: &Args, validation: Option<ValidationLog>) -> Result<()> {
    let device = setup::device(args, &Instance::new(None, validation)?, None)?;
    let settings = setup::settings(args, &device)?;
    let mut offscreen = setup::offscreen(args, &device)?;
    let mut viewpoint = Viewpoint::new(args, offscreen.renderer.scene(), settings.size)?;

    if args.compare {
        output::print(&compare::table(args, &device, &mut offscreen, viewpoint, &settings)?)?;
    }
    let benches = args.bench.is_some() && !args.compare;
    if benches || args.stats.is_some() {
        let timing = bench::run(&mut offscreen, &mut viewpoint, &settings, args.bench.unwrap_or(1), args.orbit)?;
        if benches {
            output::print(&stats::summary(&device, &timing))?;
        }
        if let Some(path) = &args.stats {
            output::write_json(path, &stats::json(&device, offscreen.renderer.scene(), &settings, &timing))?;
        }
    }
    if let Some(path) = &args.screenshot {
        output::write_png(path, settings.size, &offscreen.picture(&viewpoint.camera, &settings)?)?;
    }
    if let Some(path) = &args.depth {
        output::write_pfm(path, settings.size, &offscreen.distances(&viewpoint.camera, &settings)?)?;
    }
    Ok(())
}
