//! The `meshletize` program.

mod args;
mod jobs;
mod report;
mod size;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use indicatif::ProgressBar;
use meshlet_format::Reader;
use meshletize::{Batch, Converted, Depfile, Event};

use self::args::{Cli, Command, ConvertArgs};
use self::jobs::Job;

/// The code with which a shell reports Ctrl-C.
const INTERRUPTED: i32 = 130;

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
    // This fails if the caller has chosen to ignore a signal, as `nohup` does, and that choice stands.
    let _ = ctrlc::try_set_handler(|| meshletize::abandon_and_exit(INTERRUPTED));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?;
    let jobs = jobs::plan(&args.inputs, args.output.as_deref());
    let (total, mut failed, mut skipped) = (jobs.len() as u64, 0, 0);
    let (mut batch, mut depfile) = (Batch::default(), Depfile::default());
    for job in jobs {
        let start = Instant::now();
        match job.and_then(|job| Ok((pool.install(|| convert_one(&mut batch, &job, args))?, job))) {
            Ok((converted, job)) => {
                if args.json {
                    report::json(Some((&job.input, converted.skipped)), &job.output, &converted.summary)?;
                } else if !args.quiet {
                    report::converted(&job.output, &converted, start.elapsed())?;
                }
                skipped += u64::from(converted.skipped);
                depfile.add(&job.output, converted.inputs);
            }
            Err(error) => {
                print_error(&error);
                failed += 1;
            }
        }
    }
    if total > 1 && !args.quiet {
        let (converted, files) = (total - failed - skipped, report::counted(total, "file"));
        let unchanged = if skipped > 0 { format!(", and skipped {skipped} unchanged") } else { String::new() };
        report::message(format_args!("converted {converted} of {files}{unchanged}"));
    }
    if let Some(path) = args.depfile.as_ref().filter(|_| failed == 0) {
        depfile.write(path)?;
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn convert_one(batch: &mut Batch, job: &Job, args: &ConvertArgs) -> Result<Converted> {
    let bar = if args.quiet { ProgressBar::hidden() } else { report::progress_bar(&job.input) };
    let warn = |warning: &str| {
        if !args.quiet {
            bar.suspend(|| report::message(format_args!("warning: {}: {warning}", job.input.display())));
        }
    };
    let outcome = batch.update(&job.input, &job.output, &args.options(), args.rebuild(), |event| match event {
        Event::Warning(warning) => warn(warning),
        Event::Building { triangles } => {
            bar.set_length(triangles);
            bar.set_message("building");
        }
        Event::Built { triangles } => bar.inc(triangles),
        Event::Writing => bar.set_message("writing"),
    });
    bar.finish_and_clear();
    let converted = outcome.with_context(|| job.input.display().to_string())?;
    let summary = &converted.summary;
    if let stalled @ 1.. = summary.stalled_meshes.len() {
        warn(&format!(
            "simplification stalled on {stalled} of {} meshes; `meshletize info` lists them",
            summary.meshes
        ));
    }
    Ok(converted)
}
