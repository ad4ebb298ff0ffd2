//! The `meshletize` program.

mod args;
mod jobs;
mod report;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use indicatif::ProgressBar;
use meshlet_format::Reader;
use meshletize::{Batch, Event, Summary};

use self::args::{Cli, Command, ConvertArgs};
use self::jobs::Job;

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.map_or_else(|| convert_all(&cli.convert), |command| run(command).map(|()| ExitCode::SUCCESS)) {
        Ok(code) => code,
        Err(error) => {
            // A closed pipe means that its reader has seen enough.
            if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
                print_error(&error);
            }
            ExitCode::FAILURE
        }
    }
}

fn print_error(error: &anyhow::Error) {
    report::message(format_args!("error: {error:#}"));
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Info { file, json: true } => report::json(None, &file, &open(&file)?.summary())?,
        Command::Info { file, json: false } => report::info(&file, &open(&file)?.summary())?,
        Command::Verify { file } => {
            open(&file)?.verify().with_context(|| file.display().to_string())?;
            report::result(format_args!("{}: ok", file.display()))?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(())
}

fn open(path: &Path) -> Result<Reader<File>> {
    if path.is_dir() {
        bail!("{}: it is a folder", path.display());
    }
    File::open(path).map_err(Into::into).and_then(Reader::open).with_context(|| path.display().to_string())
}

/// Converts every input, going on past those that fail.
fn convert_all(args: &ConvertArgs) -> Result<ExitCode> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?;
    let jobs = jobs::plan(&args.inputs, args.output.as_deref());
    let (total, mut failed) = (jobs.len() as u64, 0);
    let mut batch = Batch::default();
    for job in jobs {
        let start = Instant::now();
        match job.and_then(|job| Ok((pool.install(|| convert_one(&mut batch, &job, args))?, job))) {
            Ok((summary, job)) if args.json => report::json(Some(&job.input), &job.output, &summary)?,
            Ok(_) if args.quiet => {}
            Ok((summary, job)) => report::written(&job.output, &summary, start.elapsed())?,
            Err(error) => {
                print_error(&error);
                failed += 1;
            }
        }
    }
    if total > 1 && !args.quiet {
        report::message(format_args!("converted {} of {}", total - failed, report::counted(total, "file")));
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn convert_one(batch: &mut Batch, job: &Job, args: &ConvertArgs) -> Result<Summary> {
    let bar = if args.quiet { ProgressBar::hidden() } else { report::progress_bar(&job.input) };
    let warn = |warning: &str| {
        if !args.quiet {
            bar.suspend(|| report::message(format_args!("warning: {}: {warning}", job.input.display())));
        }
    };
    let outcome = batch.convert(&job.input, &job.output, &args.options(), |event| match event {
        Event::Warning(warning) => warn(warning),
        Event::Building { triangles } => {
            bar.set_length(triangles);
            bar.set_message("building");
        }
        Event::Built { triangles } => bar.inc(triangles),
        Event::Writing => bar.set_message("writing"),
    });
    bar.finish_and_clear();
    let summary = outcome.with_context(|| job.input.display().to_string())?;
    if let stalled @ 1.. = summary.stalled_meshes.len() {
        warn(&format!(
            "simplification stalled on {stalled} of {} meshes; `meshletize info` lists them",
            summary.meshes
        ));
    }
    Ok(summary)
}
