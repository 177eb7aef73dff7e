use std::{path::PathBuf, process::ExitCode, time::Duration};

use balancer_io::hbase::{Groups, Import, Imported};

use crate::case::one_from_stdin;
use crate::failure::{Failure, Outcome};
use crate::output::{SnapshotOutput, spare};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  echo \"status 'detailed'\" | hbase shell -n > first.txt     # and again, five minutes later
  hdfs dfsadmin -printTopology > racks.txt
  balancer-sim import first.txt second.txt --interval 5m --topology racks.txt -o cluster.json
  curl -H 'Accept: application/json' http://rest1:8080/status/cluster | balancer-sim import -";

/// Print a snapshot made from HBase's own output
///
/// A capture that is cut off is refused. Warnings say what the files could not tell.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell's `status 'detailed'`, or REST /status/cluster in JSON or XML; the oldest first.
    /// A file may hold several, and the listings below
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The time from each capture to the next, such as 5m. It turns counters into rates
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    interval: Option<Duration>,
    /// Racks: the output of `hdfs dfsadmin -printTopology` or `-report`, or lines of HOST /RACK
    #[arg(long, value_name = "FILE")]
    topology: Option<PathBuf>,
    /// Server groups: the output of the shell's `list_rsgroups`; on 1.x, of `get_rsgroup` for each
    #[arg(long, value_name = "FILE")]
    rsgroups: Option<PathBuf>,
    /// The cluster does not use groups, although it has the table hbase:rsgroup
    #[arg(long, conflicts_with = "rsgroups")]
    no_rsgroups: bool,
    /// Servers that receive nothing: the output of `list_decommissioned_regionservers`
    #[arg(long, value_name = "FILE")]
    decommissioned: Option<PathBuf>,
    #[command(flatten)]
    output: SnapshotOutput,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let Self { files, interval, topology, rsgroups, no_rsgroups, decommissioned, output } =
            self;
        let inputs = || files.iter().chain(&topology).chain(&rsgroups).chain(&decommissioned);
        one_from_stdin(inputs())?;
        spare(&output.to.file, inputs())?;
        let unlisted = if no_rsgroups { Groups::Unused } else { Groups::AmongFiles };
        let groups = rsgroups.map_or(unlisted, Groups::File);
        let import = Import { files, interval, topology, decommissioned, groups };
        let Imported { mut snapshot, warnings } = import.read()?;
        // A master waits for more samples. Whoever took the captures has chosen these, so their
        // rates count as given.
        snapshot.rate_samples = None;
        for region in &mut snapshot.regions {
            region.request_cases = Box::default();
        }
        snapshot.validate().map_err(Failure::input)?;
        warnings.iter().for_each(terminal::warn);
        output.write(&snapshot)?;
        Ok(ExitCode::SUCCESS)
    }
}
