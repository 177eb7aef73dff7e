//! Makes a plan's moves in order, and says which do harm.

use std::collections::BTreeMap;

use super::counts::{Holding, cap_counts, needless_pairs, pairs};
use super::entry::Checked;
use super::waves::{Wave, WaveRules};
use crate::control::Control;
use crate::error::Error;
use crate::model::{Cluster, Crowding, IdMap, LoadId, Move, Placement, ServerId, SetId, UnitId};
use crate::problem::{Builtin, Mobility, Problem};
use crate::report::{Obstacle, UnsafeMove};
use crate::tracker::Tracker;

/// The cluster after some of the moves.
struct Walk<'a> {
    problem: &'a Problem<'a>,
    cluster: &'a Cluster<'a>,
    now: Placement,
    /// For each server, what it holds of each load that it limits.
    holdings: Vec<Vec<Holding>>,
    capped: IdMap<(UnitId, usize), u32>,
    /// The counts that rules keep themselves, by rule.
    own_counts: Vec<(usize, Box<dyn Tracker<i64> + 'a>)>,
    replica_rules: Vec<usize>,
    limits_rule: Option<usize>,
    /// For each set that has had a move, the most crowding that it may have.
    allowed_crowding: IdMap<SetId, Crowding>,
    moves: u64,
    megabytes: f64,
    /// For each server, the moves into it and out of it.
    traffic: Vec<[u32; 2]>,
}

/// Returns where the moves end, and which are unsafe.
pub(crate) fn unsafe_moves(
    problem: &Problem,
    moves: &[Checked],
    rules: WaveRules,
    control: Control,
) -> Result<(Placement, Vec<UnsafeMove>), Error> {
    let cluster = problem.cluster;
    if moves.is_empty() {
        return Ok((cluster.start().clone(), Vec::new()));
    }
    let (mut walk, mut wave, mut found) =
        (Walk::new(problem), Wave::new(problem, rules), Vec::new());
    for (index, &checked) in moves.iter().enumerate() {
        control.go_on()?;
        let (harm, is_for_cost) = walk.make(checked);
        let harm_in_wave = wave.add(checked, is_for_cost, &walk.holdings, &walk.capped);
        if let Some(harm) = harm.or(harm_in_wave) {
            let why =
                format!("moving {} is unsafe: {harm}", cluster.describe_moves(&[checked.step]));
            found.push(UnsafeMove { index, why });
        }
    }
    Ok((walk.now, found))
}

impl<'a> Walk<'a> {
    fn new(problem: &'a Problem) -> Self {
        let (cluster, now) = (problem.cluster, problem.cluster.start());
        let in_force = || problem.rules.iter().enumerate().filter(|(_, rule)| rule.is_in_force());
        let mut walk = Self {
            problem,
            cluster,
            now: now.clone(),
            holdings: cluster
                .servers()
                .map(|id| vec![Holding::default(); cluster.limits(id).len()])
                .collect(),
            capped: cap_counts(problem, now),
            own_counts: in_force()
                .filter_map(|(number, rule)| Some((number, rule.own_count(cluster, now)?)))
                .collect(),
            replica_rules: in_force()
                .filter(|(_, rule)| rule.setup.distributes_replicas)
                .map(|(number, _)| number)
                .collect(),
            limits_rule: problem.builtin(Builtin::Limits),
            allowed_crowding: IdMap::default(),
            moves: 0,
            megabytes: 0.0,
            traffic: vec![[0; 2]; cluster.servers().len()],
        };
        for (region, on) in now.assigned().filter(|_| cluster.has_limits()) {
            walk.hold(on, Move { region, from: None, to: Some(on) });
        }
        walk
    }

    /// Makes the move. Returns its first harm, and whether it is for cost.
    fn make(&mut self, Checked { step, is_for_a_rule, .. }: Checked) -> (Option<String>, bool) {
        let mut changes = BTreeMap::<usize, i64>::new();
        self.count_bars(step, &mut changes);
        self.count_caps(step, &mut changes);
        for (rule, own) in &mut self.own_counts {
            *changes.entry(*rule).or_default() += own.delta(&self.now, &[step]);
            own.apply(&self.now, &[step]);
        }
        let overfills = self.count_limits(step, &mut changes);
        let crowds = self.move_replica(step, &mut changes);
        let overspends = self.spend(step);

        let region = step.region;
        let is_for_cost = !is_for_a_rule
            && !self.cluster.is_homeless(region)
            && changes.values().all(|&change| change >= 0);
        let raised = changes
            .iter()
            .find(|&(_, &change)| change > 0)
            .map(|(&rule, _)| self.problem.rules[rule].name());
        let harm = if self.problem.mobility[region] == Mobility::Never {
            Some(self.problem.why_frozen(region).to_string())
        } else if crowds {
            Some("it leaves its replicas more crowded than at the start".to_owned())
        } else if self.cluster.is_offline(region) {
            None
        } else if overfills.is_some() {
            overfills
        } else if let Some(rule) = raised.filter(|_| is_for_cost) {
            Some(format!("it breaks rule {rule:?}, and mends none"))
        } else if is_for_cost
            && self.problem.mobility[region] < Mobility::Free
            && self.cluster.region(region).cooling_down
        {
            Some(Obstacle::CoolingDown.to_string())
        } else {
            overspends
        };
        (harm, is_for_cost)
    }

    fn count_bars(&self, step: Move, changes: &mut BTreeMap<usize, i64>) {
        for (server, sign) in [(step.from, -1), (step.to, 1)] {
            let Some(server) = server.filter(|_| !self.problem.rules.is_empty()) else { continue };
            for bar in
                self.problem.eligibility.bars(step.region, server).filter(|bar| bar.is_counted)
            {
                *changes.entry(bar.rule).or_default() += sign;
            }
        }
    }

    fn count_caps(&mut self, step: Move, changes: &mut BTreeMap<usize, i64>) {
        let problem = self.problem;
        for (server, sign) in [(step.from, -1), (step.to, 1)] {
            for (unit, domain) in
                server.into_iter().flat_map(|server| problem.cap_cells(step.region, server))
            {
                let (count, ceiling) = (
                    self.capped.entry((unit, domain)).or_default(),
                    problem.caps.ceiling(unit, domain),
                );
                let excess_before = count.saturating_sub(ceiling);
                *count = count.saturating_add_signed(sign);
                let change = i64::from(count.saturating_sub(ceiling)) - i64::from(excess_before);
                *changes.entry(problem.caps.units[unit].rule).or_default() += change;
            }
        }
    }

    fn hold(&mut self, server: ServerId, step: Move) {
        let sign = if step.to == Some(server) { 1 } else { -1 };
        for (holding, &(load, _)) in
            self.holdings[server].iter_mut().zip(self.cluster.limits(server))
        {
            holding.add(self.cluster.load(step.region, load), sign);
        }
    }

    fn must_leave(&self, server: ServerId) -> i64 {
        let limits = self.holdings[server].iter().zip(self.cluster.limits(server));
        limits.map(|(holding, &(_, limit))| holding.must_leave(limit)).max().unwrap_or(0)
    }

    /// Also says which limit the region breaks on its new server.
    fn count_limits(&mut self, step: Move, changes: &mut BTreeMap<usize, i64>) -> Option<String> {
        let (rule, cluster) = (self.limits_rule?, self.cluster);
        for server in
            [step.from, step.to].into_iter().flatten().filter(|&server| cluster.is_live(server))
        {
            let before = self.must_leave(server);
            self.hold(server, step);
            *changes.entry(rule).or_default() += self.must_leave(server) - before;
        }
        let to = step.to?;
        for (holding, &(load, limit)) in self.holdings[to].iter().zip(cluster.limits(to)) {
            if holding.exceeds(limit) && cluster.load(step.region, load) > 0.0 {
                return Some(format!(
                    "afterwards {}",
                    cluster.describe_excess(to, load, holding.amount)
                ));
            }
        }
        None
    }

    /// Updates the placement, and says whether the move crowds its replicas.
    fn move_replica(&mut self, step: Move, changes: &mut BTreeMap<usize, i64>) -> bool {
        let cluster = self.cluster;
        let Some(set) = cluster.set_of(step.region) else {
            self.now.apply(&[step]);
            return false;
        };
        let before = pairs(cluster, set, &self.now);
        self.now.apply(&[step]);
        let after = pairs(cluster, set, &self.now);
        let needless = |pairs| {
            needless_pairs(self.problem, set, pairs).into_iter().map(i64::from).sum::<i64>()
        };
        for &rule in &self.replica_rules {
            *changes.entry(rule).or_default() += needless(after) - needless(before);
        }
        if after <= *self.allowed_crowding.entry(set).or_insert(before) {
            return false;
        }
        if !cluster.is_homeless(step.region) || self.has_better_server(set, step) {
            return true;
        }
        self.allowed_crowding.insert(set, after);
        false
    }

    /// Whether the region would have had fewer siblings near it on some other server.
    fn has_better_server(&self, set: SetId, step: Move) -> bool {
        let (cluster, mut siblings_in) = (self.cluster, IdMap::<(usize, usize), u16>::default());
        for &sibling in cluster.members(set).iter().filter(|&&other| other != step.region) {
            let on = self.now.server_of(sibling).filter(|&on| cluster.is_serving(Some(on)));
            for (level, domains) in cluster.replica_levels().iter().enumerate() {
                if let Some(on) = on {
                    *siblings_in.entry((level, domains.of(on))).or_default() += 1;
                }
            }
        }
        let near = |server: ServerId| -> Crowding {
            std::array::from_fn(|level| {
                let domain =
                    cluster.replica_levels().get(level).map(|domains| (level, domains.of(server)));
                domain.and_then(|domain| siblings_in.get(&domain)).copied().unwrap_or(0)
            })
        };
        let chosen = step.to.map(near).unwrap_or_default();
        self.problem
            .safety
            .replicas
            .candidates(cluster, step.region)
            .iter()
            .flatten()
            .any(|&other| near(other) < chosen)
    }

    /// Says which budget the move overdraws.
    fn spend(&mut self, step: Move) -> Option<String> {
        let budgets = self.problem.safety.budgets;
        self.moves += 1;
        if budgets.megabytes.is_some() {
            self.megabytes += self.cluster.load(step.region, LoadId::STOREFILE_MB);
        }
        let mut busiest = 0;
        for (direction, server) in [step.to, step.from].into_iter().enumerate() {
            if let Some(server) = server {
                self.traffic[server][direction] += 1;
                busiest = busiest.max(self.traffic[server][direction]);
            }
        }
        if let Some(most) = budgets.moves.filter(|&most| self.moves > most) {
            return Some(format!("the plan has more than the {most} moves that the budget allows"));
        }
        if let Some(most) = budgets.megabytes.filter(|&most| self.megabytes > most * (1.0 + 1e-9)) {
            return Some(format!("the plan moves more than the {most} MB that the budget allows"));
        }
        let most = budgets.per_server.filter(|&most| busiest > most)?;
        Some(format!("more than {most} regions enter or leave one of its servers"))
    }
}
