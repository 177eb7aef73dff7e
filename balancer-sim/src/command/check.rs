use std::{path::PathBuf, process::ExitCode, slice};

use balancer_conditionals::Registry;

use crate::case::{Case, WhatIfFlags, one_from_stdin};
use crate::output::{AnswerOutput, spare};
use crate::settings::{BudgetFlags, RuleFlags};
use crate::{failure::Outcome, service::ServiceFlags, text};

const EXAMPLES: &str = "\
Examples:
  balancer-sim check cluster.yaml --enable distribute-replicas
  balancer-sim check cluster.yaml plan.json --config balancer.yaml";

/// Judge a snapshot, or a plan move by move, from scratch
///
/// The exit status is 1 if a violation is left, a move is unsafe or over a budget, or the plan is
/// stale.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// JSON or YAML, or `-` for standard input
    snapshot: PathBuf,
    /// A plan, as `plan --format json` prints it
    plan: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    budgets: BudgetFlags,
    #[command(flatten)]
    service: ServiceFlags,
    #[command(flatten)]
    what_if: WhatIfFlags,
    #[command(flatten)]
    output: AnswerOutput,
}

impl Args {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let inputs = || [&self.snapshot].into_iter().chain(&self.plan).chain(&self.rules.config);
        one_from_stdin(inputs())?;
        spare(&self.output.to.file, inputs())?;
        let settings = self.budgets.over(self.service.settings(&self.rules)?);
        let planner = self.service.planner(&settings, registry)?;
        let mut case = Case::read(slice::from_ref(&self.snapshot), &self.what_if, settings)?;
        if let Some(plan) = &self.plan {
            case.read_plan(plan)?;
        }
        let verdict = planner.check(&case)?;
        self.output.write(&verdict, |out| text::verdict(out, &case, &verdict))?;
        Ok(if text::passes(&verdict) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
