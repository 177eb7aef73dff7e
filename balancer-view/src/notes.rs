//! What an operator should know of a plan, beside its moves.

use balancer_core::{Advice, AdviceKind, Config, Reason, Score, ServerState, Unmet};
use foldhash::HashMap;

use crate::busy::Wanted;
use crate::words::{Count, Grouped, first_few, moment, name, shortened};
use crate::{plan::PlanView, server::When};

const MOST_LINES: usize = 10;
const MOST_ADVICE: usize = 20;
const MOST_NAMES: usize = 4;
const LINE_BYTES: usize = 1000;

/// Some sentences under a title. They are short and printable.
#[derive(Debug, Clone)]
pub struct Note {
    /// Such as `Advice`.
    pub title: &'static str,
    /// At least one.
    pub lines: Vec<String>,
}

impl Note {
    /// The first `most` of `lines`, made printable, and how many follow. `None` if there is no line.
    pub fn new(
        title: &'static str,
        mut lines: impl ExactSizeIterator<Item = String>,
        most: usize,
    ) -> Option<Self> {
        let mut kept: Vec<_> =
            lines.by_ref().take(most).map(|line| shortened(&line, LINE_BYTES)).collect();
        if lines.len() > 0 {
            kept.push(format!("And {} more.", Grouped(lines.len())));
        }
        (!kept.is_empty()).then_some(Self { title, lines: kept })
    }
}

impl PlanView<'_> {
    /// The notes that have something to say, the most urgent first.
    pub fn notes(&self) -> Vec<Note> {
        [self.left_hot(), self.advice(), self.waiting(), self.idle(), self.dedicated()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// What moves can't do.
    pub(crate) fn advice(&self) -> Option<Note> {
        let line = |advice: &Advice| match (advice.kind, advice.regions.get(1..)) {
            (AdviceKind::Compact, Some(rest @ [_, ..])) => {
                let rest = first_few(rest.iter().map(|region| name(region)), MOST_NAMES);
                format!("{} Next are {rest}.", advice.text)
            }
            _ => advice.text.clone(),
        };
        Note::new("Advice", self.plan.advice.iter().map(line), MOST_ADVICE)
    }

    fn left_hot(&self) -> Option<Note> {
        const MOST_SERVERS: usize = 3;
        let mut hot = Vec::new();
        for server in self.servers.iter().filter(|_| self.has_moves()) {
            let worst = server.worst(&self.loads, When::After).filter(|worst| worst.is_hot());
            hot.extend(worst.map(|worst| (server, worst)));
        }
        hot.sort_by(|a, b| b.1.by_concern(&a.1));
        let wanted = hot.iter().take(MOST_SERVERS).map(|(server, worst)| Wanted {
            server: &server.server.name,
            load: worst.load,
            when: When::After,
        });
        let largest = self.largest_regions(&wanted.collect::<Vec<_>>(), 1);
        let lines = hot.iter().enumerate().map(|(rank, (server, worst))| {
            let line = format!("{}.", worst.words(server.label));
            let Some(found) = largest.get(rank).and_then(|list| list.first()) else { return line };
            let (region, table) = (name(&found.region.name), name(&found.region.table));
            let amount = worst.load.amount(found.amount);
            format!("{line} Its busiest region is {region} of {table} ({amount}).")
        });
        Note::new("Hot after the plan", lines, MOST_SERVERS)
    }

    fn waiting(&self) -> Option<Note> {
        let mut lines = Vec::new();
        let is_told = self.plan.reasons.iter().any(|it| matches!(it, Reason::CoolingDown { .. }));
        if !is_told && let cooling @ 1.. = self.cooling_regions() {
            lines.push(format!(
                "Cooling down: {}. They move only for a rule.",
                Count(cooling, "region")
            ));
        }
        for server in &self.servers {
            lines.extend(server.grace_until().map(|until| {
                let (label, until) = (name(server.label), moment(until));
                format!("{label} gets no regions until {until}, in case it is being restarted.")
            }));
        }
        Note::new("Waiting", lines.into_iter(), MOST_LINES)
    }

    /// How many regions have just moved, or wait with a server in its grace period.
    pub(crate) fn cooling_regions(&self) -> usize {
        self.snapshot.regions.iter().filter(|region| region.cooling_down).count()
    }

    /// The draining servers that are empty, and then what each other one holds before the plan.
    pub(crate) fn draining(&self) -> Option<Note> {
        const MOST_EMPTY: usize = 20;
        let servers = self.servers.iter().filter(|it| it.state == ServerState::Draining);
        let mut held: HashMap<_, _> =
            servers.clone().map(|it| (&it.server.name, Vec::new())).collect();
        if held.is_empty() {
            return None;
        }
        for region in &self.snapshot.regions {
            if let Some(regions) = region.server.as_ref().and_then(|server| held.get_mut(server)) {
                regions.push(&region.name);
            }
        }
        let (empty, holding): (Vec<_>, Vec<_>) =
            servers.partition(|it| held[&it.server.name].is_empty());
        let mut lines = Vec::new();
        if !empty.is_empty() {
            let labels = first_few(empty.iter().map(|it| name(it.label)), MOST_EMPTY);
            lines.push(format!("Empty in the latest snapshot: {labels}."));
        }
        for server in holding {
            let regions = &held[&server.server.name];
            let (label, count) = (name(server.label), Count(regions.len(), "region"));
            let names = first_few(regions.iter().map(|region| name(region)), MOST_NAMES);
            let left = Grouped(server.standing(self.loads[0], When::After).amount as u64);
            lines.push(format!(
                "{label} still holds {count}: {names}. The latest plan leaves {left} there."
            ));
        }
        Note::new("Draining servers", lines.into_iter(), MOST_LINES)
    }

    pub(crate) fn idle(&self) -> Option<Note> {
        let load = self.main_load()?;
        let mut lines = Vec::new();
        for &when in self.sides() {
            let mut idle = Vec::new();
            for server in &self.servers {
                let standing = server.standing(load, when);
                idle.extend(standing.is_idle().then_some((server.label, standing.amount)));
            }
            idle.sort_by(|a, b| a.1.total_cmp(&b.1));
            let idle = idle
                .iter()
                .map(|&(label, amount)| format!("{} ({})", name(label), load.amount(amount)));
            if idle.len() > 0 {
                let (side, idle) = (self.side_words(when), first_few(idle, MOST_NAMES));
                lines.push(format!("Under a quarter of their share of {load} {side}: {idle}."));
            }
        }
        Note::new("Nearly idle servers", lines.into_iter(), MOST_LINES)
    }

    pub(crate) fn dedicated(&self) -> Option<Note> {
        let lines = self.plan.dedicated.iter().map(|pool| {
            let servers = pool.servers.iter().map(|server| name(self.names.short(server)));
            let tables = pool.tables.iter().map(|table| name(table));
            let regions = pool.regions.iter().map(|region| format!("region {}", name(region)));
            let kept_for = [first_few(tables, MOST_NAMES), first_few(regions, MOST_NAMES)];
            let kept_for: Vec<_> = kept_for.into_iter().filter(|part| !part.is_empty()).collect();
            format!("{} for {}", first_few(servers, MOST_NAMES), kept_for.join(", "))
        });
        Note::new("Dedicated servers", lines, MOST_LINES)
    }
}

/// Why a cluster counts as balanced although a peak looks high, if one does.
pub fn tolerated_peaks(reasons: &[Reason], score: &Score, config: &Config) -> Option<String> {
    let most = 1.0 + config.trigger.load_tolerance;
    let looks_high = score.peaks.values().any(|peak| peak.ratio > most);
    (looks_high && reasons.contains(&Reason::Balanced)).then(|| {
        format!(
            "The peaks above {most:.2} need no move: the load is too small to matter \
             (`balance.floors`), is less than one region too many, or has no weight."
        )
    })
}

/// `distribute-replicas: 2 violations`.
pub fn unmet_heading(unmet: &Unmet) -> String {
    let stood_down =
        if unmet.stood_down { "; the rule stood down, as it can't be met" } else { "" };
    format!("{}: {}{stood_down}", name(&unmet.rule), Count(unmet.count, "violation"))
}
