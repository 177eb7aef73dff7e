//! Racks, from `hdfs dfsadmin -printTopology` or `-report`, or from a table of hosts.

use std::mem;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use balancer_core::{Name, ServerState, Snapshot};
use foldhash::HashMap;

use super::text::{numbered_lines, some_of};
use crate::error::Error;

pub(super) const COMMAND: &str = "hdfs dfsadmin -printTopology";

/// Where HDFS has a host that no mapping names.
const DEFAULT_RACK: &str = "/default-rack";

/// Racks by host in lower case. `None` marks a host that is in several.
type Racks = HashMap<String, Option<Name>>;

pub(super) struct Topology {
    file: PathBuf,
    /// By address and by name as printed.
    exact: Racks,
    /// By the first label of a qualified name.
    shortened: Racks,
}

impl Topology {
    /// The output of `dfsadmin` in `text`, among other things.
    pub(super) fn find(file: &Path, text: &str) -> Option<Self> {
        let mut topology = Self::empty(file);
        if text.contains("Hostname:") && text.contains("Decommission") {
            topology.read_report(text);
        } else if text.contains("Rack:") {
            topology.read_tree(text);
        }
        (!topology.exact.is_empty()).then_some(topology)
    }

    /// A file that is meant to have the racks, in any of the three forms.
    pub(super) fn read(file: &Path, text: &str) -> Result<Self, Error> {
        let mut topology = Self::find(file, text).unwrap_or_else(|| Self::empty(file));
        topology.read_table(text);
        if !topology.exact.is_empty() {
            return Ok(topology);
        }
        // The refusal goes to standard error, so it usually leaves no trace in the file.
        let problem = format!(
            "it names no host with its rack. Save the output of `{COMMAND}`, which needs the HDFS \
             superuser. Without that, write lines such as \"rs1.example.com /rack1\"."
        );
        Err(Error::new(file, problem))
    }

    fn empty(file: &Path) -> Self {
        Self { file: file.to_owned(), exact: Racks::default(), shortened: Racks::default() }
    }

    /// `-printTopology` has a rack, and then its hosts.
    fn read_tree(&mut self, text: &str) {
        let mut rack: Option<Name> = None;
        for (_, line) in numbered_lines(text) {
            if let Some(name) = line.trim().strip_prefix("Rack:") {
                rack = Some(name.trim_start().into());
            } else if let Some(rack) = &rack {
                self.add(&hosts(line.trim()), rack);
            }
        }
    }

    /// `-report` has a host, then its rack unless that is the default one, then its status.
    fn read_report(&mut self, text: &str) {
        let (mut names, mut rack) = (Vec::new(), DEFAULT_RACK);
        for (_, line) in numbered_lines(text) {
            let Some((key, value)) = line.split_once(':') else { continue };
            match key.trim() {
                "Name" => (names, rack) = (hosts(value.trim()), DEFAULT_RACK),
                "Hostname" => names.push(value.trim()),
                "Rack" => rack = value.trim(),
                key if key.starts_with("Decommission") => {
                    self.add(&mem::take(&mut names), &rack.into());
                }
                _ => {}
            }
        }
    }

    /// The data of Hadoop's `TableMapping` or of a topology script: `host /rack` or `host=/rack`.
    fn read_table(&mut self, text: &str) {
        for (_, line) in numbered_lines(text) {
            let mut words = line.split(|c: char| c == '=' || c.is_whitespace());
            let mut next = || words.find(|word| !word.is_empty());
            if let (Some(host), Some(rack), None) = (next(), next(), next())
                && rack.starts_with('/')
                && !host.starts_with('#')
                && !host.ends_with(':')
            {
                self.add(&[host], &rack.into());
            }
        }
    }

    fn add(&mut self, hosts: &[&str], rack: &Name) {
        for host in hosts {
            if let Some(label) = first_label(host) {
                add(&mut self.shortened, label, rack);
            }
            add(&mut self.exact, host, rack);
        }
    }

    /// The listing has no last line, so only a missing host shows that it is cut off.
    pub(super) fn apply(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        let (mut missing, mut ambiguous) = (Vec::new(), Vec::new());
        for server in &mut snapshot.servers {
            let host = server.host_name().to_lowercase();
            // HBase and HDFS may disagree on whether a name has its domain.
            let rack = (self.exact.get(&host))
                .or_else(|| self.shortened.get(&host))
                .or_else(|| self.exact.get(first_label(&host)?));
            match rack {
                Some(Some(rack)) => server.rack = Some(rack.clone()),
                _ if server.state == ServerState::Dead => {}
                Some(None) => ambiguous.push(host),
                None => missing.push(host),
            }
        }
        let problem = if !missing.is_empty() {
            format!(
                "it has no rack for {}, and a guess could put replicas together. If it is cut \
                 off, run `{COMMAND}` again. If a host has no DataNode, add a line such as \
                 \"rs1.example.com /rack1\" to the file of --topology.",
                some_of(&missing)
            )
        } else if !ambiguous.is_empty() {
            format!("several racks match {}. Leave each host in one.", some_of(&ambiguous))
        } else {
            return Ok(());
        };
        Err(Error::new(&self.file, problem))
    }
}

/// The address and name in `10.0.0.1:9866 (rs1.example.com) In Service`, or a name that is alone.
fn hosts(line: &str) -> Vec<&str> {
    let mut words = line.split_whitespace();
    let Some(first) = words.next() else { return Vec::new() };
    match first.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()) {
        Some((address, _)) => {
            let name = words.next().and_then(|word| word.strip_prefix('(')?.strip_suffix(')'));
            [address].into_iter().chain(name).collect()
        }
        // An address with no port is the start of a line that was cut.
        None if first == line && first.contains(char::is_alphabetic) => vec![first],
        None => Vec::new(),
    }
}

fn first_label(host: &str) -> Option<&str> {
    host.split_once('.').filter(|_| host.parse::<IpAddr>().is_err()).map(|(label, _)| label)
}

fn add(racks: &mut Racks, host: &str, rack: &Name) {
    let known = racks.entry(host.to_lowercase()).or_insert_with(|| Some(rack.clone()));
    known.take_if(|known| known != rack);
}
