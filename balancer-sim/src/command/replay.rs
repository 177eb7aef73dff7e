use std::{num::NonZero, path::PathBuf, process::ExitCode, time::Duration};

use balancer_conditionals::Registry;
use balancer_replay::{Input, MAX_REPETITIONS, Options, ReadOptions, parse_interval, replay};

use crate::output::{AnswerOutput, spare};
use crate::report::{ReportFlag, replay_page};
use crate::settings::{RuleFlags, SearchFlags, Settings};
use crate::{failure::Outcome, terminal, text};

const EXAMPLES: &str = "\
Examples:
  balancer-sim replay fixtures/scenarios/mixed-hardware.yaml --report replay.html
  balancer-sim replay recordings/prod --config candidate.yaml --policies none,default
  balancer-sim replay 10h00.json 10h05.json 10h10.json --format json
  balancer-sim replay loads.csv.gz --servers 20";

/// Run the balancer round after round, beside simpler policies
///
/// The exit status is 1 if an assertion of the scenario fails.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A scenario, a trace of loads, or recorded snapshots or a folder of them
    #[arg(value_name = "SCENARIO|TRACE|SNAPSHOT", required = true)]
    files: Vec<PathBuf>,
    /// The time between snapshots that have no taken_at, or between a scenario's rounds
    #[arg(long, value_name = "TIME", value_parser = parse_interval)]
    interval: Option<Duration>,
    /// Use only the snapshots that hold this table: those of its server group
    #[arg(long, value_name = "TABLE")]
    table: Option<String>,
    /// Run a trace on this many equal servers, under a master's caps
    #[arg(long, value_name = "N")]
    servers: Option<NonZero<usize>>,
    /// Run only these, of none, even-counts, ring, hbase, default and the scenario's variants
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    policies: Vec<String>,
    /// Run each policy this often, with the seeds from --seed on [default: the scenario's, or 1]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPETITIONS)))]
    repetitions: Option<u32>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    output: AnswerOutput,
    #[command(flatten)]
    report: ReportFlag,
}

impl Args {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let Self { interval, table, servers, policies, repetitions, .. } = self;
        let servers = servers.map(NonZero::get);
        let input = Input::read(&self.files, &ReadOptions { interval, table, servers })?;
        let inputs = || input.files().iter().chain(&self.rules.config);
        spare(&self.output.to.file, inputs())?;
        self.report.check(&self.output.to.file, inputs())?;
        let own = Settings::new(input.config(registry)?, input.source().clone());
        // The hour at which a replay runs must not change its results.
        let settings = self.search.over(self.rules.over(own, None)?);
        let config = Some(settings.balancer(registry)?.config().clone());
        let results = terminal::with_bar(|progress| {
            let options = Options { config, policies, repetitions, progress: Some(progress) };
            replay(&input, registry, &options)
        })?;
        self.output.write(&results, |out| text::replay(out, &results))?;
        self.report.write(|| replay_page(&results, &input.events()))?;
        Ok(if results.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
