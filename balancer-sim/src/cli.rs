//! The command line, and the way from it to a command.

use std::{ffi::OsString, process::ExitCode};

use balancer_conditionals::Registry;
use clap::{ArgAction, Parser, Subcommand};

use crate::command::{apply, check, explain, generate, import, plan, replay, test_rules};
use crate::{failure::Outcome, terminal};

const AFTER_HELP: &str = "\
Examples:
  balancer-sim generate scale-out --output cluster.json
  balancer-sim plan cluster.json
  balancer-sim plan cluster.json --enable distribute-replicas --output plan.json
  balancer-sim check cluster.json plan.json
  balancer-sim explain cluster.json

Exit status:
  0  done, also if a plan leaves violations that it can't mend
  1  `check` found violations or an invalid plan, or `replay` or `test-rules` failed
  2  bad input or usage
  3  the service could not be reached, or failed
  4  a bug in a rule, a cost or the planner";

/// Plans region moves for a snapshot of an HBase-style cluster. It never touches the cluster.
#[derive(Parser)]
#[command(name = "balancer-sim", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log to standard error: -v why a run starts, -vv what each rule rejects, -vvv everything
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Logging")]
    verbose: u8,
    /// Show no progress and no warnings
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Logging")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Args),
    Check(check::Args),
    Apply(apply::Args),
    Explain(explain::Args),
    Generate(generate::Args),
    Import(import::Args),
    Replay(replay::Args),
    TestRules(test_rules::Args),
}

impl Command {
    fn run(self, registry: &Registry) -> Outcome {
        match self {
            Self::Plan(args) => args.run(registry),
            Self::Check(args) => args.run(registry),
            Self::Apply(args) => args.run(),
            Self::Explain(args) => args.run(registry),
            Self::Generate(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Replay(args) => args.run(registry),
            Self::TestRules(args) => args.run(registry),
        }
    }
}

/// Runs the command that the process's arguments name, with the rules and costs of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// As [`main`], with a command line of your choice. Its first word is the program's name.
pub fn run(registry: &Registry, words: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let cli = match Cli::try_parse_from(words.into_iter().map(Into::<OsString>::into)) {
        Ok(cli) => cli,
        Err(help_or_error) => {
            let _ = help_or_error.print();
            return ExitCode::from(help_or_error.exit_code() as u8);
        }
    };
    terminal::start_logging(cli.verbose, cli.quiet);
    cli.command.run(registry).unwrap_or_else(|failure| {
        terminal::complain("error", &failure);
        failure.status()
    })
}

#[test]
fn the_command_line_is_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
