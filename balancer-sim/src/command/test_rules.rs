use std::io::{self, Write};
use std::process::ExitCode;

use balancer_conditionals::Registry;
use balancer_conditionals::kit::{Coverage, Kit};
use balancer_core::{Config, Snapshot};
use balancer_io::printable;
use serde::Serialize;

use crate::output::{AnswerOutput, spare};
use crate::{failure::Failure, failure::Outcome, settings::RuleFlags, text::Table};

const EXAMPLES: &str = "\
Examples:
  balancer-sim test-rules --config balancer.yaml
  balancer-sim test-rules --config balancer.yaml --cases 5000 --seed 7";

/// Try a config's rules on small random clusters that have the names which the rules look for
///
/// It checks that no plan raises the violations and that planning ends, and says how often each
/// rule came into play. The exit status is 1 if a cluster fails; the smallest one is printed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// How many clusters
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    cases: u32,
    /// The same seed gives the same clusters
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    output: AnswerOutput,
}

#[derive(Default, Serialize)]
struct Results {
    clusters: u32,
    rules: Vec<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smallest_cluster: Option<Snapshot>,
}

impl Args {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        spare(&self.output.to.file, &self.rules.config)?;
        let balancer = self.rules.settings()?.balancer(registry)?;
        // A weight may name a load that only the real cluster has.
        let config = Config { weights: Default::default(), ..balancer.config().clone() };
        if config.conditionals.is_empty() {
            return Err(Failure::input("there is no rule to test. Give --config or --enable."));
        }
        let names: Vec<_> = config.rule_names().collect();
        let kit = Kit { cases: self.cases, seed: self.seed, ..Kit::for_config(&config) };
        let balancer = balancer.to_builder().config(config).build();
        // Most small clusters lack some name, which is no reason for a warning here.
        let no_log = tracing::subscriber::NoSubscriber::default();
        let mut results = Results { clusters: self.cases, ..Results::default() };
        match tracing::subscriber::with_default(no_log, || kit.coverage(&balancer)) {
            Ok(coverage) => {
                results.rules.extend(coverage.into_iter().filter(|one| names.contains(&one.rule)));
            }
            Err(failure) => {
                results.failure = Some(failure.why);
                results.smallest_cluster = Some(failure.snapshot);
            }
        }
        self.output.write(&results, |out| results.write(out))?;
        Ok(if results.failure.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Results {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(why) = &self.failure {
            writeln!(out, "Failed: {}\n\nThe smallest cluster found:", printable(why))?;
            return balancer_io::Format::Json.write(out, &self.smallest_cluster);
        }
        writeln!(out, "Passed on {} clusters. Of these:\n", self.clusters)?;
        let mut table = Table::new("<>>>");
        table.row(["Rule", "broke it", "were mended", "could not meet it"]);
        for Coverage { rule, broken, mended, stood_down, .. } in &self.rules {
            table.row([rule, &broken.to_string(), &mended.to_string(), &stood_down.to_string()]);
        }
        write!(out, "{table}")?;
        if self.rules.iter().any(|rule| rule.broken == 0) {
            writeln!(
                out,
                "\nNo cluster can break `freeze`, and they are too small for a cap above {} regions.\n\
                 Any other rule that no cluster broke may never apply: read it again.",
                Kit::HIGHEST_CAP
            )?;
        }
        Ok(())
    }
}
