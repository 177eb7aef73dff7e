//! The rules file of HBase's `HeterogeneousRegionCountCostFunction`, as capacities.

use std::num::NonZeroU32;

use balancer_core::{Error, HostCapacity, Profile};

use super::java_regex::{self, Unfit};
use super::{keys, mapper::Mapper, values::refuse};

const COST_CLASS: &str = "HeterogeneousRegionCountCostFunction";
const DEFAULT_LIMIT: u32 = 200;
const DEFAULT_MULTIPLIER: f64 = 500.0;

impl Mapper<'_> {
    pub(super) fn capacities(&mut self, rules: Option<&str>) -> Result<(), Error> {
        let (heterogeneous, foreign): (Vec<_>, Vec<_>) = (self.settings.list(keys::MORE_COSTS)?)
            .into_iter()
            .partition(|class| class.ends_with(COST_CLASS));
        if !foreign.is_empty() {
            self.warnings.push(format!(
                "Java cost functions can't run here, so these in {} are ignored: {foreign:?}",
                keys::MORE_COSTS
            ));
        }
        let file = self.settings.text(keys::RULES_FILE)?;
        if file.is_none() && heterogeneous.is_empty() {
            return Ok(());
        }
        if self.config.profile == Profile::Hbase {
            // Sites set regionCountCost to 0 and let this cost even the counts in its place.
            let multiplier = self.settings.amount(keys::RULES_COST)?.unwrap_or(DEFAULT_MULTIPLIER);
            self.config.weights.insert(keys::REGION_COUNT.to_owned(), multiplier);
        }
        let Some(file) = file else { return Ok(()) };
        let rules = rules.ok_or_else(|| {
            let problem = format!(
                "the rules file {file:?} could not be read, and without it every server would \
                 get an equal share. Make it readable, or remove the setting."
            );
            refuse(keys::RULES_FILE, problem)
        })?;
        if heterogeneous.is_empty() {
            self.warnings.push(format!(
                "The rules file {file:?} applies here, but not in HBase's own balancer, because \
                 {} does not list {COST_CLASS}.",
                keys::MORE_COSTS
            ));
        }
        self.read_rules(&file, rules)
    }

    /// A host that no rule matches has the default limit, so that limit is a capacity of 1.
    fn read_rules(&mut self, file: &str, rules: &str) -> Result<(), Error> {
        let unit = self.settings.parse(keys::RULES_DEFAULT, "a number of regions above 0")?;
        let unit = f64::from(unit.map_or(DEFAULT_LIMIT, NonZeroU32::get));
        let (mut capacities, mut skipped) = (Vec::new(), Vec::new());
        for (line, text) in (1_usize..).zip(rules.lines().map(str::trim)) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let refuse =
                |problem| refuse(keys::RULES_FILE, format!("line {line} of {file:?} {problem}"));
            let rule = text.split_once(char::is_whitespace);
            let Some((pattern, Ok(limit))) =
                rule.map(|(p, limit)| (p, limit.trim().parse::<u32>()))
            else {
                skipped.push(line);
                continue;
            };
            match java_regex::translate(pattern) {
                Err(Unfit::Invalid) => skipped.push(line),
                Err(Unfit::JavaOnly(what)) => {
                    return Err(refuse(format!(
                        "has {what} that only Java can match, in {pattern:?}. The plug-in takes \
                         it. Here, use a copy that lists the hosts, as in \"rs1|rs2\"."
                    )));
                }
                Ok(_) if limit == 0 => {
                    return Err(refuse(format!(
                        "gives {pattern:?} a limit of 0, but a capacity must be above 0. To empty \
                         a server, decommission it."
                    )));
                }
                Ok(hosts) => {
                    capacities.push(HostCapacity { hosts, capacity: f64::from(limit) / unit })
                }
            }
        }
        if let Some(first) = skipped.first() {
            self.warnings.push(format!(
                "Line {first} of {file:?} is not a regular expression and a number of regions. \
                 Such lines are skipped, here and in HBase: {} in all.",
                skipped.len()
            ));
        }
        self.config.capacities.splice(..0, capacities);
        Ok(())
    }
}
