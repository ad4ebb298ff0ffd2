//! Everything that needs no window: benchmarks, comparisons and pictures.

use std::time::Instant;

use anyhow::Result;
use meshlet_render::Scene;
use meshlet_render::gpu::{Instance, ValidationLog};

use crate::args::Args;
use crate::viewpoint::Viewpoint;
use crate::{bench, compare, devices, observer, output, scene, setup, stats, terminal};

pub fn run(args: &Args, validation: Option<ValidationLog>) -> Result<()> {
    let device = devices::open(args, &Instance::new(None, validation)?, None)?;
    let device_ready = Instant::now();
    let mut settings = setup::settings(args, &device)?;
    let shader = args.shader.as_deref().map(setup::shader).transpose()?;
    let empty = Scene::with_budgets(&device, scene::budgets(args, &device))?;
    let (scene, _) = scene::load(args, empty, &terminal::progress_bar())?;
    let mut offscreen = setup::offscreen(args, &device, scene)?;
    offscreen.renderer.set_surface_shader(shader.as_ref())?;
    let mut viewpoint = Viewpoint::new(args, offscreen.renderer.scene(), args.view_size(settings.size))?;
    settings.observer = observer::asked_for(args, &mut offscreen, &viewpoint, &settings)?.map(|it| it.camera);

    let start_up = bench::start_up(&mut offscreen, &viewpoint, &settings, device_ready)?;
    for shortfall in stats::shortfalls(&start_up.report) {
        terminal::message(format_args!("warning: {shortfall}"));
    }
    if args.compare {
        compare::run(args, &device, &mut offscreen, viewpoint, &settings)?;
    }
    let benches = args.bench.is_some() && !args.compare;
    if benches || args.stats.is_some() {
        let timing = bench::run(&mut offscreen, &mut viewpoint, &settings, args.bench.unwrap_or(1), args.orbit)?;
        if benches {
            output::print(&stats::summary(&device, &timing))?;
        }
        if let Some(path) = &args.stats {
            let mut json = stats::json(&device, offscreen.renderer.scene(), &settings, &timing);
            json["first_picture_ms"] = start_up.first_picture_ms.into();
            json["settled_ms"] = start_up.settled_ms.into();
            output::write_json(path, &json)?;
        }
    }
    if let Some(path) = &args.screenshot {
        let is_drawn = !args.compare && !benches && args.stats.is_none();
        let picture =
            if is_drawn { offscreen.read_picture()? } else { offscreen.picture(&viewpoint.camera, &settings)? };
        output::write_png(path, settings.size, &picture)?;
    }
    if let Some(path) = &args.depth {
        output::write_pfm(path, settings.size, &offscreen.distances(&viewpoint.camera, &settings)?)?;
    }
    Ok(())
}
