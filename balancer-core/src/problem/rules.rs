//! The rules of one plan: those that the snapshot switches on, and the caller's.

use std::sync::Arc;

use crate::error::{Error, Path};
use crate::model::{Cluster, IdMap, Placement, ServerId};
use crate::rule::{Priority, RegionPlanConditional, Setup};
use crate::snapshot::{Server, ServerState};
use crate::tracker::{Reach, Tracker};

/// The rules that the snapshot itself switches on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Offline,
    Drain,
    Groups,
    Limits,
}

pub(crate) struct Rule<'a> {
    conditional: &'a dyn RegionPlanConditional,
    pub(crate) builtin: Option<Builtin>,
    pub(crate) setup: Setup,
}

impl<'a> Rule<'a> {
    pub(crate) fn name(&self) -> &'a str {
        self.conditional.name()
    }

    pub(super) fn priority(&self) -> Priority {
        self.conditional.priority()
    }

    /// Whether it takes part in the search and in the accept rule.
    pub(crate) fn is_in_force(&self) -> bool {
        self.setup.stood_down.is_none()
    }

    /// The count that the rule keeps itself, if it keeps one.
    pub(crate) fn own_count(
        &self,
        cluster: &'a Cluster,
        now: &Placement,
    ) -> Option<Box<dyn Tracker<i64> + 'a>> {
        Some(self.conditional.start(cluster, now)).filter(|own| own.reach() != Reach::Nothing)
    }

    pub(crate) fn own_guide(
        &self,
        cluster: &'a Cluster,
        now: &Placement,
    ) -> Option<Box<dyn Tracker<i64> + 'a>> {
        self.conditional.guide(cluster, now)
    }
}

/// The rules with their declarations, highest priority first.
pub(super) fn prepare<'a>(
    cluster: &Cluster,
    conditionals: &'a [Arc<dyn RegionPlanConditional>],
    is_strict: bool,
) -> Result<Vec<Rule<'a>>, Error> {
    let mut names: foldhash::HashSet<_> = Builtin::ALL.iter().map(Builtin::name).collect();
    if let Some(twice) = conditionals.iter().find(|rule| !names.insert(rule.name())) {
        let message = format!("two rules are named {:?}. Give one another `name`.", twice.name());
        return Err(Error::config(Path::of("conditionals"), message));
    }
    warn_of_unknown_groups(cluster);
    let mut rules = Vec::new();
    for builtin in Builtin::ALL.iter().filter(|rule| rule.applies_to(cluster)) {
        rules.push(Rule { conditional: builtin, builtin: Some(*builtin), setup: Setup::default() });
    }
    for conditional in conditionals {
        rules.push(Rule { conditional: &**conditional, builtin: None, setup: Setup::default() });
    }
    rules.sort_by_key(Rule::priority);
    for rule in &mut rules {
        rule.conditional.prepare(cluster, &mut rule.setup);
        let Setup { refusal, warning, .. } = &rule.setup;
        if let Some(why) = refusal.as_ref().or(warning.as_ref().filter(|_| is_strict)) {
            let message = format!("rule {:?}: {why}", rule.name());
            return Err(Error::config(Path::of("conditionals"), message));
        }
        if let Some(why) = warning {
            tracing::warn!(rule = rule.name(), "{why}");
        }
    }
    Ok(rules)
}

/// It is no error, as a group may be down with its servers unlisted, but it may be a misspelling.
fn warn_of_unknown_groups(cluster: &Cluster) {
    let mut known: foldhash::HashSet<_> =
        cluster.snapshot().servers.iter().map(Server::group_name).collect();
    for group in cluster.tables().map(|table| cluster.table_group_name(table)) {
        if known.insert(group) {
            tracing::warn!(group, "no server is in this group, so its tables are not balanced");
        }
    }
}

impl Builtin {
    const ALL: &[Self] = &[Self::Offline, Self::Drain, Self::Groups, Self::Limits];

    fn applies_to(self, cluster: &Cluster) -> bool {
        match self {
            Self::Offline => cluster.regions().any(|region| cluster.is_offline(region)),
            Self::Drain => cluster.servers().any(|id| cluster.state(id) == ServerState::Draining),
            Self::Groups => cluster.groups().len() > 1,
            Self::Limits => cluster.has_limits(),
        }
    }
}

impl RegionPlanConditional for Builtin {
    fn name(&self) -> &str {
        match self {
            Self::Offline => "assign-offline",
            Self::Drain => "drain",
            Self::Groups => "server-groups",
            Self::Limits => "limits",
        }
    }

    fn priority(&self) -> Priority {
        match self {
            Self::Offline | Self::Drain => Priority::Availability,
            Self::Groups => Priority::Groups,
            Self::Limits => Priority::Limits,
        }
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        let mut keep_off = |state, why: &str| {
            let all = cluster.regions_in(cluster.tables());
            setup.confine(cluster, all, |server| cluster.state(server) != state, why);
        };
        match self {
            Self::Offline => keep_off(ServerState::Dead, "the server is dead"),
            Self::Drain => keep_off(ServerState::Draining, "the server is draining"),
            Self::Groups => confine_to_groups(cluster, setup),
            Self::Limits => {}
        }
    }
}

fn confine_to_groups(cluster: &Cluster, setup: &mut Setup) {
    let mut tables_of = IdMap::<_, Vec<_>>::default();
    for table in cluster.tables() {
        if let Some(group) = cluster.table_group(table) {
            tables_of.entry(group).or_default().push(table);
        }
    }
    for (group, tables) in tables_of {
        let why = format!("its table is in group {:?}", cluster.table_group_name(tables[0]));
        let may_use = |id: ServerId| !cluster.is_live(id) || cluster.group_of(id) == group;
        setup.confine(cluster, cluster.regions_in(tables), may_use, why);
    }
}

/// For each rule, how many of the users' rules come after it. Those may contradict it, whereas
/// isolation leaves room for every earlier rule.
pub(super) fn ranks(rules: &[Rule]) -> Vec<f64> {
    let (mut ranks, mut later) = (vec![0.0; rules.len()], 0.0);
    for (rank, rule) in ranks.iter_mut().zip(rules).rev().filter(|(_, rule)| rule.is_in_force()) {
        *rank = later;
        later += f64::from(rule.priority() == Priority::Custom);
    }
    ranks
}
