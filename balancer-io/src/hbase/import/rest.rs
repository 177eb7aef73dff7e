//! REST `/status/cluster`, in JSON or XML. XML has attributes where JSON has keys.

use std::path::Path;

use balancer_core::Server;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::capture::{Builder, Capture, Metrics};
use super::text::quoted;
use crate::error::Error;
use crate::hbase::server_name::ServerName;
use crate::hbase::xml::{self, line_at};

pub(super) const COMMAND: &str =
    "curl -H 'Accept: application/json' http://HOST:8080/status/cluster > status.json";

/// Every report in `text`. HTTP headers and prompts may stand around them.
pub(super) fn find(file: &Path, text: &str) -> Result<Vec<Capture>, Error> {
    let fix = format!("Capture it straight into a file:\n  {COMMAND}");
    let mut reports = Vec::new();
    for (start, _) in text.match_indices("<ClusterStatus") {
        let Status { regions, live, dead } = xml::parse::<XmlStatus>(file, text, start, &fix)?;
        let dead = dead.map(|dead| dead.nodes);
        reports.push((start, Status { regions, live: live.nodes, dead }));
    }
    let mut end = 0;
    while let Some(start) = json_start(&text[end..]).map(|start| end + start) {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        let Some(report) = values.next() else { break };
        let report = report.map_err(|cause| {
            let unclosed = !text.trim_end().ends_with('}');
            let problem = match cause.is_eof() || (cause.is_syntax() && unclosed) {
                true => "it is cut off: the JSON ends before its last closing brace".to_owned(),
                false => format!("this JSON can't be read: {cause}"),
            };
            let line = line_at(text, start) + cause.line().saturating_sub(1);
            Error::at(file, line, format!("{problem}. {fix}"))
        })?;
        reports.push((start, report));
        end = start + values.byte_offset();
    }
    let capture = |(start, report): (usize, JsonStatus)| match report.build() {
        Ok(builder) => Ok(builder.finish(file)),
        Err(problem) => Err(Error::at(file, line_at(text, start), format!("{problem}. {fix}"))),
    };
    reports.into_iter().map(capture).collect()
}

/// The first brace that a key of the report follows. Its keys come in any order.
fn json_start(text: &str) -> Option<usize> {
    let keys = ["\"regions\"", "\"requests\"", "\"averageLoad\"", "\"LiveNodes\"", "\"DeadNodes\""];
    let opens = |at: &usize| keys.iter().any(|key| text[at + 1..].trim_start().starts_with(key));
    text.match_indices('{').map(|(at, _)| at).find(opens)
}

#[derive(Deserialize)]
struct Status<Live, Dead> {
    #[serde(alias = "@regions")]
    regions: Option<usize>,
    #[serde(rename = "LiveNodes")]
    live: Live,
    #[serde(rename = "DeadNodes")]
    dead: Option<Dead>,
}

type JsonStatus = Status<Vec<Node>, Vec<String>>;
type XmlStatus = Status<Nodes<Node>, Nodes<String>>;

#[derive(Deserialize)]
struct Nodes<T> {
    #[serde(rename = "Node", default = "Vec::new")]
    nodes: Vec<T>,
}

#[derive(Deserialize)]
struct Node {
    #[serde(alias = "@name")]
    name: String,
    #[serde(rename = "startCode", alias = "@startCode")]
    start_code: i64,
    #[serde(rename = "Region", default)]
    regions: Vec<Region>,
}

#[derive(Deserialize)]
struct Region {
    #[serde(alias = "@name")]
    name: String,
    #[serde(rename = "storefileSizeMB", alias = "@storefileSizeMB")]
    storefile_mb: Option<u32>,
    #[serde(rename = "memstoreSizeMB", alias = "@memstoreSizeMB")]
    #[serde(alias = "memStoreSizeMB", alias = "@memStoreSizeMB")]
    memstore_mb: Option<u32>,
    #[serde(rename = "readRequestsCount", alias = "@readRequestsCount")]
    reads: Option<u64>,
    #[serde(rename = "writeRequestsCount", alias = "@writeRequestsCount")]
    writes: Option<u64>,
    #[serde(rename = "cpRequestsCount", alias = "@cpRequestsCount")]
    calls: Option<u64>,
}

impl JsonStatus {
    fn build(self) -> Result<Builder, String> {
        let listed: usize = self.live.iter().map(|node| node.regions.len()).sum();
        if let Some(total) = self.regions.filter(|&total| total != listed) {
            return Err(format!(
                "it is cut off or edited: there are {total} regions, but the capture shows {listed}"
            ));
        }
        let mut builder = Builder::default();
        let mut unnamed = false;
        for (index, node) in self.live.into_iter().enumerate() {
            let name = ServerName::at(node.name.trim(), node.start_code);
            unnamed |= name.is_none();
            let stand_in = || stand_in(&builder, node.start_code, index);
            builder.live(name.map_or_else(stand_in, ServerName::server))?;
            node.regions.into_iter().try_for_each(|region| region.add_to(&mut builder))?;
        }
        let dead = self.dead.iter().flatten();
        dead.filter_map(|name| ServerName::parse(name.trim())).for_each(|name| builder.dead(name));
        builder.warnings.extend(unnamed.then(|| {
            "Some servers have no host and port, as happens behind a gateway such as Knox. Each is \
             named after its start code and counts as a host of its own. To get moves that the \
             shell can run, capture from the REST server itself or from the shell."
                .to_owned()
        }));
        Ok(builder)
    }
}

/// A name that is the same in the next capture, unless two servers started in one millisecond.
fn stand_in(builder: &Builder, start_code: i64, index: usize) -> Server {
    let name = format!("server-{start_code}");
    Server::new(if builder.has_server(&name) { format!("{name}-{index}") } else { name })
}

impl Region {
    fn add_to(mut self, builder: &mut Builder) -> Result<(), String> {
        // Base64 is often broken into lines.
        self.name.retain(|c| !c.is_whitespace());
        let name = (STANDARD.decode(&self.name))
            .map_err(|_| format!("the region name {} is not base64", quoted(&self.name)))?;
        let metrics = Metrics {
            storefile_mb: self.storefile_mb.map(f64::from),
            memstore_mb: self.memstore_mb.map(f64::from),
            reads: self.reads,
            writes: self.writes,
            calls: self.calls,
            ..Metrics::default()
        };
        builder.region(&name, &metrics)
    }
}
