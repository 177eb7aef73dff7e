//! Checks that any subset of a wave is safe.

use foldhash::HashSet;

use super::{counts::Holding, entry::Checked};
use crate::model::{IdMap, LoadId, ServerId, SetId, UnitId};
use crate::problem::Problem;

/// How much of a plan's waves is judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WaveRules {
    /// The plan names no waves, so its moves are made one by one.
    None,
    /// Whether they are safe. The plan may have been made for another `waves.per_server`.
    Safety,
    /// That, and their size.
    All,
}

/// The wave that is under way. In its worst subset, regions have arrived and none has left.
pub(super) struct Wave<'a> {
    problem: &'a Problem<'a>,
    rules: WaveRules,
    number: u32,
    moves: usize,
    has_meta: bool,
    sets: HashSet<SetId>,
    /// For each server, the moves into it and out of it.
    traffic: IdMap<ServerId, [u32; 2]>,
    departed_loads: IdMap<(ServerId, LoadId), f64>,
    departed_regions: IdMap<(UnitId, usize), u32>,
    /// The cells that a move for cost enters, and the servers that an online region does.
    entered_cells: HashSet<(UnitId, usize)>,
    entered_servers: HashSet<(ServerId, LoadId)>,
}

impl<'a> Wave<'a> {
    pub(super) fn new(problem: &'a Problem, rules: WaveRules) -> Self {
        Self {
            problem,
            rules,
            number: 0,
            moves: 0,
            has_meta: false,
            sets: HashSet::default(),
            traffic: IdMap::default(),
            departed_loads: IdMap::default(),
            departed_regions: IdMap::default(),
            entered_cells: HashSet::default(),
            entered_servers: HashSet::default(),
        }
    }

    /// Takes in a move that has been made, given what servers hold after it, and returns its harm.
    pub(super) fn add(
        &mut self,
        checked: Checked,
        is_for_cost: bool,
        holdings: &[Vec<Holding>],
        capped: &IdMap<(UnitId, usize), u32>,
    ) -> Option<String> {
        if self.rules == WaveRules::None {
            return None;
        }
        let earlier = self.number;
        if checked.wave != earlier {
            *self = Self { number: checked.wave, ..Self::new(self.problem, self.rules) };
        }
        let company = self.check_company(checked);
        let limits = self.check_limits(checked, holdings);
        let caps = self.check_caps(checked, is_for_cost, capped);
        if checked.wave < earlier {
            return Some(format!("it is in wave {}, but comes after wave {earlier}", checked.wave));
        }
        company.or(limits).or(caps)
    }

    fn check_company(&mut self, Checked { step, wave, .. }: Checked) -> Option<String> {
        let (cluster, safety) = (self.problem.cluster, &self.problem.safety);
        let is_online = !cluster.is_offline(step.region);
        self.moves += 1;
        self.has_meta |= cluster.is_meta(step.region);
        let has_sibling = cluster.set_of(step.region).is_some_and(|set| !self.sets.insert(set));
        let mut busiest = 0;
        for (direction, server) in
            [step.to, step.from.filter(|_| is_online)].into_iter().enumerate()
        {
            if let Some(server) = server {
                let count = &mut self.traffic.entry(server).or_default()[direction];
                *count += 1;
                busiest = busiest.max(*count);
            }
        }
        if self.has_meta && self.moves > 1 {
            Some("meta must move in a wave of its own".into())
        } else if has_sibling {
            Some("another replica of the region moves in the same wave".into())
        } else if safety.is_one_wave && is_online && wave > 0 {
            Some("the plan must be one wave".into())
        } else {
            let most = safety
                .wave_per_server
                .filter(|&most| busiest > most && self.rules == WaveRules::All)?;
            Some(format!("more than {most} regions enter or leave one of its servers in one wave"))
        }
    }

    fn check_limits(
        &mut self,
        Checked { step, .. }: Checked,
        holdings: &[Vec<Holding>],
    ) -> Option<String> {
        let cluster = self.problem.cluster;
        if let Some(from) = step.from {
            for &(load, _) in cluster.limits(from) {
                *self.departed_loads.entry((from, load)).or_default() +=
                    cluster.load(step.region, load);
            }
        }
        let (to, mut harm) = (step.to?, None);
        for (holding, &(load, limit)) in holdings[to.index()].iter().zip(cluster.limits(to)) {
            if cluster.load(step.region, load) == 0.0 {
                continue;
            }
            if !cluster.is_offline(step.region) {
                self.entered_servers.insert((to, load));
            }
            let mut worst = *holding;
            worst.amount += self.departed_loads.get(&(to, load)).unwrap_or(&0.0);
            if worst.exceeds(limit) && self.entered_servers.contains(&(to, load)) {
                harm = Some(format!(
                    "if the wave's arrivals come first, {}",
                    cluster.describe_excess(to, load, worst.amount)
                ));
            }
        }
        harm
    }

    fn check_caps(
        &mut self,
        Checked { step, .. }: Checked,
        is_for_cost: bool,
        capped: &IdMap<(UnitId, usize), u32>,
    ) -> Option<String> {
        let problem = self.problem;
        let cells = |server: Option<ServerId>| {
            server.into_iter().flat_map(move |id| problem.cap_cells(step.region, id))
        };
        for cell in cells(step.from).filter(|&cell| cells(step.to).all(|other| other != cell)) {
            *self.departed_regions.entry(cell).or_default() += 1;
        }
        let mut harm = None;
        for cell @ (unit, domain) in
            cells(step.to).filter(|&cell| cells(step.from).all(|other| other != cell))
        {
            if is_for_cost {
                self.entered_cells.insert(cell);
            }
            let worst =
                capped.get(&cell).unwrap_or(&0) + self.departed_regions.get(&cell).unwrap_or(&0);
            if worst > problem.caps.ceiling(unit, domain) && self.entered_cells.contains(&cell) {
                harm = Some(format!(
                    "if the wave's arrivals come first, {}",
                    problem.caps.describe(problem.cluster, unit, domain, worst)
                ));
            }
        }
        harm
    }
}
