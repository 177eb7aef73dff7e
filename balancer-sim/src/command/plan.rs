use std::{path::PathBuf, process::ExitCode};

use balancer_conditionals::Registry;
use balancer_core::{Plan, Stopped, Usage};
use balancer_io::{Format, hbase};
use balancer_view::{PlanView, effort, html::plan_page};

use crate::case::{Case, WhatIfFlags, one_from_stdin};
use crate::failure::{Failure, Outcome};
use crate::output::{Destination, spare, write_to};
use crate::report::ReportFlag;
use crate::settings::{RuleFlags, SearchFlags};
use crate::{service::ServiceFlags, terminal, text};

const EXAMPLES: &str = "\
Examples:
  balancer-sim plan cluster.yaml
  balancer-sim plan cluster.yaml --enable distribute-replicas,isolate-meta --output plan.json
  balancer-sim plan 10h00.json 10h05.json --max-moves 100
  balancer-sim plan cluster.yaml --drain rs3.example.com --scope drain
  balancer-sim plan cluster.yaml --lose-rack /rack2 --add-servers 2 --like rs1.example.com";

/// Plan moves that mend violations and even out the load
///
/// Ctrl-C ends the search early, with the best plan so far.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Args {
    /// JSON or YAML, or `-` for standard input. The plan is for the last; earlier ones give rates
    #[arg(value_name = "SNAPSHOT", required = true)]
    snapshots: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    service: ServiceFlags,
    #[command(flatten)]
    what_if: WhatIfFlags,
    #[command(flatten)]
    output: Destination,
    /// [default: by the output's extension, or else text]
    #[arg(long)]
    format: Option<PlanFormat>,
    /// How many moves the text lists
    #[arg(long, value_name = "N|all", default_value = "10", value_parser = text::rows)]
    show: usize,
    #[command(flatten)]
    report: ReportFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PlanFormat {
    Text,
    Json,
    Yaml,
    /// `move` commands for `hbase shell -n`
    HbaseShell,
}

impl Args {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let inputs = || self.snapshots.iter().chain(&self.rules.config);
        one_from_stdin(inputs())?;
        spare(&self.output.file, inputs())?;
        self.report.check(&self.output.file, inputs())?;
        if self.what_if.adds_servers() && matches!(self.format(), PlanFormat::HbaseShell) {
            return Err(Failure::input(
                "a shell script can't move regions to the supposed servers of --add-servers.\n\
                 Plan from a new snapshot once they have joined.",
            ));
        }
        let settings = self.search.over(self.service.settings(&self.rules)?);
        let planner = self.service.planner(&settings, registry)?;
        let case = Case::read(&self.snapshots, &self.what_if, settings)?;
        let (plan, usage) = terminal::with_progress(|control| planner.plan(&case, control))?;
        // Nobody reads `stopped` in a file that goes straight to a script.
        let is_text = matches!(self.format(), PlanFormat::Text);
        if !is_text && matches!(plan.stopped, Stopped::NeedsRates | Stopped::Cancelled) {
            terminal::warn(effort(&plan));
        }
        let usage = match usage {
            None if is_text || self.report.is_given() => count_usage(&case, &plan, registry)?,
            usage => usage.unwrap_or_default(),
        };
        let view = || PlanView::new(&case.snapshot, &case.settings.config, &plan, &usage);
        write_to(&self.output.file, |out| match self.format() {
            PlanFormat::Text => text::plan(out, &case, &view(), self.show),
            PlanFormat::Json => Format::Json.write(out, &plan),
            PlanFormat::Yaml => Format::Yaml.write(out, &plan),
            PlanFormat::HbaseShell => {
                hbase::shell_script_warnings(&plan).iter().for_each(terminal::warn);
                hbase::write_shell_script(&plan, out)
            }
        })?;
        self.report.write(|| plan_page(&view(), &case.source.to_string(), &case.supposed))?;
        Ok(ExitCode::SUCCESS)
    }

    fn format(&self) -> PlanFormat {
        self.format.unwrap_or(match Format::of(&self.output.file) {
            Some(Format::Yaml) => PlanFormat::Yaml,
            Some(_) => PlanFormat::Json,
            None => PlanFormat::Text,
        })
    }
}

/// A service may have planned with rules that this build lacks. Loads need none.
fn count_usage(case: &Case, plan: &Plan, registry: &Registry) -> Result<Usage, Failure> {
    let balancer = case.settings.balancer(registry).unwrap_or_default();
    balancer.usage(&case.snapshot, &plan.moves).map_err(|error| case.blame(error))
}
