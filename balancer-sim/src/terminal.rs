//! Standard error and the keyboard: messages, logs, progress and Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, io, io::Write, time::Duration};

use balancer_core::{Control, Progress};
use balancer_io::printable;
use balancer_view::words::Count;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{consts::SIGINT, flag};
use tracing::level_filters::LevelFilter;

/// Sends the library's events to standard error.
pub(crate) fn start_logging(verbose: u8, quiet: bool) {
    let level = match verbose {
        _ if quiet => LevelFilter::ERROR,
        0 => LevelFilter::WARN,
        1 => LevelFilter::INFO,
        2 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    };
    let logger = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_target(false)
        .log_internal_errors(false)
        .without_time();
    // A program that embeds the command may have a subscriber of its own, which then stays.
    let _ = logger.try_init();
}

/// Tells the user of something that does not stop the command.
pub(crate) fn warn(message: impl fmt::Display) {
    if LevelFilter::current() >= LevelFilter::WARN {
        complain("warning", message);
    }
}

/// Writes `kind: message`, with nothing in it that could steer the terminal.
pub(crate) fn complain(kind: &str, message: impl fmt::Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(printable).collect();
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n"));
}

/// Runs a search that shows its progress on a terminal, and that the first Ctrl-C cuts short.
pub(crate) fn with_progress<T>(search: impl FnOnce(Control<'_>) -> T) -> T {
    let interrupted = Arc::new(AtomicBool::new(false));
    // In this order, only a signal that finds the flag set ends the process.
    let handled = flag::register_conditional_default(SIGINT, interrupted.clone())
        .and_then(|_| flag::register(SIGINT, interrupted.clone()));
    if let Err(cause) = handled {
        warn(format_args!("Ctrl-C will end the search without a plan: {cause}"));
    }
    let bar = progress_bar();
    let result = search(Control {
        deadline: None,
        cancelled: Some(&|| interrupted.load(Relaxed)),
        progress: Some(&|progress| show(&bar, progress)),
    });
    bar.finish_and_clear();
    interrupted.store(true, Relaxed);
    result
}

/// Runs work that tells how much of it is done, from 0 to 1, and shows that on a terminal.
pub(crate) fn with_bar<T>(work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> T) -> T {
    let bar = progress_bar();
    let result = work(&|fraction| bar.set_position((fraction * TICKS as f64) as u64));
    bar.finish_and_clear();
    result
}

const TICKS: u64 = 1000;

/// It draws on a terminal only, and not between log lines.
fn progress_bar() -> ProgressBar {
    if LevelFilter::current() != LevelFilter::WARN {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:24} {percent:>3}% {wide_msg}");
    ProgressBar::new(TICKS).with_style(style.expect("the template is valid"))
}

fn show(bar: &ProgressBar, progress: Progress) {
    const TOO_SHORT_TO_SHOW: Duration = Duration::from_millis(300);
    if !bar.is_hidden() && bar.elapsed() > TOO_SHORT_TO_SHOW {
        bar.set_position((progress.fraction * TICKS as f64) as u64);
        let moves = Count(progress.moves, "move");
        bar.set_message(format!("{moves}. Ctrl-C stops with the best plan so far."));
    }
}
