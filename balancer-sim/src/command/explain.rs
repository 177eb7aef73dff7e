use std::{path::PathBuf, process::ExitCode};

use balancer_conditionals::Registry;
use balancer_view::ServerNames;

use crate::case::{Case, WhatIfFlags, one_from_stdin};
use crate::output::{AnswerOutput, spare};
use crate::settings::{RuleFlags, SearchFlags};
use crate::{failure::Outcome, service::ServiceFlags, text};

const EXAMPLES: &str = "\
Examples:
  balancer-sim explain cluster.yaml --enable distribute-replicas
  balancer-sim explain cluster.yaml --region orders-01
  balancer-sim explain cluster.yaml --region orders-01 --to rs5.example.com";

/// Say why the cluster, or one region, would or would not move
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Args {
    /// JSON or YAML, or `-` for standard input. The last is explained; earlier ones give rates
    #[arg(value_name = "SNAPSHOT", required = true)]
    snapshots: Vec<PathBuf>,
    /// Weigh this region's move to each other server
    #[arg(long)]
    region: Option<String>,
    /// Weigh its move to this server alone, given by name or host
    #[arg(long, value_name = "SERVER", requires = "region")]
    to: Option<String>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    service: ServiceFlags,
    #[command(flatten)]
    what_if: WhatIfFlags,
    #[command(flatten)]
    output: AnswerOutput,
    /// How many servers the text lists for each outcome
    #[arg(long, value_name = "N|all", default_value = "5", value_parser = text::rows)]
    show: usize,
}

impl Args {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let inputs = || self.snapshots.iter().chain(&self.rules.config);
        one_from_stdin(inputs())?;
        spare(&self.output.to.file, inputs())?;
        let settings = self.search.over(self.service.settings(&self.rules)?);
        let planner = self.service.planner(&settings, registry)?;
        let case = Case::read(&self.snapshots, &self.what_if, settings)?;
        if let Some(region) = &self.region {
            let names = ServerNames::of(&case.snapshot);
            let to = self.to.as_deref().map(|server| names.full(server));
            let answer = planner.explain_region(&case, region, to)?;
            self.output.write(&answer, |out| text::region(out, &case, &answer, self.show))?;
        } else {
            let answer = planner.explain(&case)?;
            self.output.write(&answer, |out| text::cluster(out, &case, &answer))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
