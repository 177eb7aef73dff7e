//! The shell's `status 'detailed'`. It announces how many servers and regions follow, and a report
//! counts as whole only if they all do.

mod line;

use std::{mem, path::Path};

use super::capture::{Builder, Capture};
use super::region_name::unescape;
use super::text::{numbered_lines, quoted};
use crate::error::Error;
use line::Line;

const RECAPTURE: &str = "Capture it straight into a file:\n  \
                         echo \"status 'detailed'\" | hbase shell -n > status.txt";

/// Every detailed report in a transcript of the shell.
pub(super) fn find(file: &Path, text: &str) -> Result<Vec<Capture>, Error> {
    let mut transcript = Transcript { file, captures: Vec::new(), report: Report::default() };
    let refuse = |line, problem| Error::at(file, line, format!("{problem}. {RECAPTURE}"));
    let mut last = 1;
    for (number, line) in numbered_lines(text) {
        last = number;
        transcript.take(Line::of(line)).map_err(|problem| refuse(number, problem))?;
    }
    transcript.abandon_report().map_err(|problem| refuse(last, problem))?;
    Ok(transcript.captures)
}

/// What `text` is instead of a detailed report, if it is a likely mistake.
pub(super) fn other_kind(text: &str) -> Option<&'static str> {
    let signs = [
        (" live servers, ", "this is the plain text of REST /status/cluster"),
        ("requestsPerSecond=", "this is status 'simple', which lists no regions"),
        ("SOURCE:", "this is status 'replication', which lists no regions"),
        (" average load", "this is status 'summary', which lists no regions"),
    ];
    signs.into_iter().find(|(sign, _)| text.contains(sign)).map(|(_, what)| what)
}

/// What to call `text`, which is no report or listing of any kind.
pub(super) fn no_kind(text: &str) -> &'static str {
    match text.trim() {
        "" => "it is empty",
        text if text.contains("ERROR") => "this is an error in place of a status report",
        _ => "this is no status report of HBase",
    }
}

pub(super) fn wrong_kind(file: &Path, what: &str) -> Error {
    let fix = format!(
        "Run one of these instead:\n  echo \"status 'detailed'\" | hbase shell -n > status.txt\n  {}",
        super::rest::COMMAND
    );
    Error::new(file, format!("{what}. {fix}"))
}

struct Transcript<'a> {
    file: &'a Path,
    captures: Vec<Capture>,
    report: Report,
}

#[derive(Default)]
struct Report {
    builder: Builder,
    /// Other kinds of status list servers too, and are passed over.
    detailed: bool,
    /// Only its version has come, so its kind is not known yet.
    only_version: bool,
    /// The master's tasks, which follow the regions in transition, have a state too.
    transitions_left: usize,
    section: Section,
}

#[derive(Default)]
enum Section {
    #[default]
    Header,
    Live(Live),
    Dead {
        left: usize,
    },
}

#[derive(Default)]
struct Live {
    announced: usize,
    /// How many regions the latest server says that it has, and how many have followed.
    online: Option<usize>,
    listed: usize,
    /// A region whose metrics are still to come.
    region: Option<Vec<u8>>,
}

impl Transcript<'_> {
    fn take(&mut self, line: Line<'_>) -> Result<(), String> {
        if matches!(line, Line::Transitions(_) | Line::LiveServers(_)) {
            self.report.only_version = false;
        }
        let begins_report = match line {
            Line::Version | Line::Transitions(_) => true,
            Line::LiveServers(_) => !matches!(self.report.section, Section::Header),
            _ => false,
        };
        if begins_report {
            self.abandon_report()?;
        }
        self.report.take(line)?;
        if matches!(self.report.section, Section::Dead { left: 0 }) {
            let report = mem::take(&mut self.report);
            self.captures.extend(report.detailed.then(|| report.builder.finish(self.file)));
        }
        Ok(())
    }

    /// Ends a report that has not reached its last line.
    fn abandon_report(&mut self) -> Result<(), String> {
        let Report { builder, detailed, only_version, section, .. } = mem::take(&mut self.report);
        if !detailed && !only_version {
            return Ok(());
        }
        Err(match section {
            Section::Header => "it is cut off before its list of live servers".to_owned(),
            Section::Live(live) => {
                live.check_all(&builder)?;
                "it is cut off before its list of dead servers".to_owned()
            }
            Section::Dead { .. } => "it is cut off in its list of dead servers".to_owned(),
        })
    }
}

impl Report {
    fn take(&mut self, line: Line<'_>) -> Result<(), String> {
        let builder = &mut self.builder;
        match (&mut self.section, line) {
            (_, Line::Version) => self.only_version = true,
            (_, Line::Transitions(count)) => (self.detailed, self.transitions_left) = (true, count),
            (Section::Header, Line::Transition(name)) if self.transitions_left > 0 => {
                self.transitions_left -= 1;
                builder.in_transition.insert(name.into());
            }
            (Section::Header, Line::Master(name)) => builder.master = Some(name.server().name),
            (Section::Header, Line::LiveServers(announced)) => {
                self.section = Section::Live(Live { announced, ..Live::default() });
            }
            (Section::Header | Section::Dead { .. }, Line::RegionMetrics(_)) => {
                return Err("it is cut off or edited: regions come with no line such as \
                            \"6 live servers\" before them"
                    .to_owned());
            }
            (Section::Live(live), Line::DeadServers(left)) => {
                if self.detailed {
                    live.check_all(builder)?;
                }
                self.section = Section::Dead { left };
            }
            (Section::Live(live), line) => {
                self.detailed |= matches!(line, Line::RegionMetrics(_));
                live.take(line, builder, self.detailed)?;
            }
            (Section::Dead { left }, Line::Server(name)) => {
                builder.dead(name);
                *left -= 1;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Live {
    fn take(
        &mut self,
        line: Line<'_>,
        builder: &mut Builder,
        detailed: bool,
    ) -> Result<(), String> {
        match line {
            Line::Server(name) => {
                if detailed {
                    self.check_server(builder)?;
                }
                *self = Self { announced: self.announced, ..Self::default() };
                builder.live(name.server())?;
            }
            Line::ServerMetrics(text) => {
                self.online = line::count(text, "numberOfOnlineRegions");
                if let Some(server) = builder.snapshot.servers.last()
                    && let Some(rows) = line::count(text, "filteredReadRequestsCount")
                {
                    builder.filtered.insert(server.name.clone(), rows);
                }
            }
            Line::Region(name) => {
                let name = name.strip_suffix('"').ok_or("it is cut off in a region's name")?;
                if self.region.replace(unescape(name)).is_some() {
                    return Err("it is cut off: the region before this one has no metrics".into());
                }
            }
            Line::RegionMetrics(text) => {
                let name = self.region.take().ok_or("it is cut off: a region's name is missing")?;
                builder.region(&name, &line::region_metrics(text)?)?;
                self.listed += 1;
            }
            Line::Overflow if detailed => return Err("its long lines have been wrapped".into()),
            _ => {}
        }
        Ok(())
    }

    fn check_server(&self, builder: &Builder) -> Result<(), String> {
        let Some(server) = builder.snapshot.servers.last() else { return Ok(()) };
        let (server, listed) = (quoted(&server.name), self.listed);
        match self.online {
            Some(online) if online == listed => Ok(()),
            Some(online) => Err(format!(
                "it is cut off or edited: {server} has {online} regions, but the capture shows \
                 {listed}"
            )),
            None => Err(format!("it is cut off: {server} has no numberOfOnlineRegions")),
        }
    }

    fn check_all(&self, builder: &Builder) -> Result<(), String> {
        self.check_server(builder)?;
        let (announced, listed) = (self.announced, builder.snapshot.servers.len());
        if listed != announced {
            return Err(format!(
                "it is cut off or edited: there are {announced} live servers, but the capture \
                 shows {listed}"
            ));
        }
        Ok(())
    }
}
