//! The program around the server: flags, logs and signals.

use std::{io, process::ExitCode};

use balancer_conditionals::Registry;
use clap::{Parser, ValueEnum};
use tokio::signal::unix::{SignalKind, signal};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use super::{lifecycle::Server, options::Options, saved::check_state_folder, state::Loaded};
use crate::error::{SetupError, SetupErrorKind};

/// A supervisor should try again after any other failure, but not after this one.
const BAD_USAGE: u8 = 2;

#[derive(Parser)]
#[command(name = "balancer-service", version)]
struct Flags {
    /// Check the flags and the files, and exit without listening
    #[arg(long)]
    check: bool,
    /// The form of the lines on standard error
    #[arg(long, value_name = "FORMAT", default_value = "json")]
    log_format: LogFormat,
    /// The least severe lines to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Json,
    Text,
}

/// Runs the whole `balancer-service` program with these rules: its flags, logs and signals.
///
/// ```no_run
#[doc = include_str!("../../examples/custom_rules.rs")]
/// ```
pub fn main(registry: Registry) -> ExitCode {
    let flags = Flags::parse();
    start_logging(&flags);
    let outcome =
        if flags.check { check(&flags.options, &registry) } else { run(flags.options, registry) };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            match error.kind() {
                SetupErrorKind::Input => ExitCode::from(BAD_USAGE),
                SetupErrorKind::Unavailable => ExitCode::FAILURE,
            }
        }
    }
}

fn check(options: &Options, registry: &Registry) -> Result<(), SetupError> {
    Loaded::read(options, registry, None)?;
    options.state.as_deref().map_or(Ok(()), check_state_folder)?;
    options.recording.check()
}

fn start_logging(flags: &Flags) {
    let logs = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(flags.log_level)
        .with_target(false)
        // Reporting a closed standard error on standard error would panic.
        .log_internal_errors(false);
    // Each call's one line says what the planner's own lines would.
    let planner = match flags.log_level {
        LevelFilter::INFO => LevelFilter::WARN,
        level => level,
    };
    let filter = Targets::new().with_default(flags.log_level).with_target("balancer_core", planner);
    // A program that has set up its own logging keeps it.
    _ = match flags.log_format {
        LogFormat::Json => logs.json().flatten_event(true).finish().with(filter).try_init(),
        LogFormat::Text => logs.finish().with(filter).try_init(),
    };
    std::panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(tracing::field::display);
        tracing::error!(error = panic.payload_as_str(), at, "panicked");
    }));
}

fn run(options: Options, registry: Registry) -> Result<(), SetupError> {
    let failed = |cause: io::Error| SetupError::unavailable(format!("can't start: {cause}"));
    // These threads only move bytes. Each call works on a thread of its own.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(failed)?;
    let outcome = runtime.block_on(async {
        let mut hangup = signal(SignalKind::hangup()).map_err(failed)?;
        let mut terminate = signal(SignalKind::terminate()).map_err(failed)?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(failed)?;
        let server = Server::start(options, registry).await?;
        loop {
            tokio::select! {
                _ = hangup.recv() => drop(server.reload()),
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
            }
        }
        tokio::select! {
            () = server.stop() => {}
            _ = interrupt.recv() => tracing::warn!("interrupted again, so stopping at once"),
        }
        Ok(())
    });
    // A rule that never returns must not keep the process alive.
    runtime.shutdown_background();
    outcome
}
