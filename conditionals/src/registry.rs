use std::{collections::BTreeMap, fmt, sync::Arc};

use balancer_core::{Balancer, Cluster, Config, CostFunction, Error, ErrorKind, Path, Placement};
use balancer_core::{Priority, RegionPlanConditional, RuleConfig, Setup, Tracker, did_you_mean};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::caps::{MaxPerRack, MaxPerServer, Spread};
use crate::confine::{KeepOff, Pin};
use crate::isolate::{Isolate, IsolateMeta, IsolateSystem};
use crate::{
    apart::Apart, distribute_replicas::DistributeReplicas, forbid::Forbid, freeze::Freeze,
};
use crate::{regions::Regions, servers::Servers};

const MAX_RULES: usize = 1000;
/// Each is evaluated for every region, before any time limit can end the work.
const MAX_EXPRESSIONS: usize = 32;

type Rule = Arc<dyn RegionPlanConditional>;
type Factory = Arc<dyn Fn(Map<String, Value>) -> Result<Rule, String> + Send + Sync>;

/// The rules that a config can switch on by name, as `region.balancer.conditionals` does in HBase.
///
/// ```
/// use balancer_conditionals::Registry;
/// use balancer_core::{Config, RuleConfig, forbid};
///
/// let canary = forbid("spare-the-canary", |cluster, _, server| {
///     cluster.server(server).name.starts_with("canary").then_some("it is the canary")
/// });
/// let conditionals = vec![RuleConfig::named("spare-the-canary")];
/// let config = Config { conditionals, ..Config::default() };
/// let balancer = Registry::builtin().with(canary).balancer(config)?;
/// # Ok::<(), balancer_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Registry {
    rules: BTreeMap<String, Factory>,
    costs: Vec<Arc<dyn CostFunction>>,
}

impl Registry {
    /// Every rule of this crate.
    pub fn builtin() -> Self {
        (Self::default().with(DistributeReplicas).with(IsolateMeta).with(IsolateSystem))
            .with_regions("apart", &["from"], |rule: Apart| rule)
            .with_regions("freeze", &[], Freeze)
            .with_regions("isolate", &["servers"], |rule: Isolate| rule)
            .with_regions("keep-off", &Servers::KEYS, KeepOff)
            .with_regions("pin", &Servers::KEYS, Pin)
            .with_regions("spread", &["over", "by_key_bytes"], |rule: Spread| rule)
            .with_settings("forbid", |rule: Forbid| rule)
            .with_settings("max-per-rack", MaxPerRack)
            .with_settings("max-per-server", MaxPerServer)
    }

    /// Adds a rule whose settings choose regions, beside `more_keys`.
    fn with_regions<S: DeserializeOwned + 'static, R: RegionPlanConditional + 'static>(
        mut self,
        name: &'static str,
        more_keys: &'static [&'static str],
        make: fn(S) -> R,
    ) -> Self {
        let factory = move |settings| {
            // An empty `freeze` is a place to put names in later.
            check_choice(&settings, more_keys, name != "freeze")?;
            Ok(Arc::new(make(parse(settings)?)) as Rule)
        };
        self.rules.insert(name.to_owned(), Arc::new(factory));
        self
    }

    /// Adds a rule that has no settings, under its own name.
    #[must_use]
    pub fn with(mut self, rule: impl RegionPlanConditional + 'static) -> Self {
        let (name, rule): (_, Rule) = (rule.name().to_owned(), Arc::new(rule));
        let factory = move |settings: Map<String, Value>| match settings.keys().next() {
            Some(key) => Err(format!("it has no settings. Remove {key:?}")),
            None => Ok(rule.clone()),
        };
        self.rules.insert(name, Arc::new(factory));
        self
    }

    /// Adds a rule that is made from its settings in the config.
    #[must_use]
    pub fn with_settings<S: DeserializeOwned, R: RegionPlanConditional + 'static>(
        mut self,
        name: &str,
        make: impl Fn(S) -> R + Send + Sync + 'static,
    ) -> Self {
        let factory = move |settings| Ok(Arc::new(make(parse(settings)?)) as Rule);
        self.rules.insert(name.to_owned(), Arc::new(factory));
        self
    }

    /// Adds a cost to every balancer. A weight of 0 in the config switches it off.
    #[must_use]
    pub fn with_cost(mut self, cost: impl CostFunction + 'static) -> Self {
        self.costs.push(Arc::new(cost));
        self
    }

    /// The names of the rules, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rules.keys().map(String::as_str)
    }

    /// A balancer with the rules that the config names. One that is listed twice alike counts once.
    pub fn balancer(&self, mut config: Config) -> Result<Balancer, Error> {
        config.validate()?;
        let expressions = config.conditionals.iter().filter(|entry| entry.rule == "forbid").count();
        for (count, most, what) in [
            (config.conditionals.len(), MAX_RULES, "rules"),
            (expressions, MAX_EXPRESSIONS, "expressions"),
        ] {
            if count > most {
                let message = format!("{count} {what} are more than the limit of {most}.");
                return Err(
                    Error::config(Path::of("conditionals"), message).of_kind(ErrorKind::TooLarge)
                );
            }
        }
        let (mut builder, mut distinct) = (Balancer::builder(), Vec::new());
        for (index, (entry, name)) in
            config.conditionals.iter().zip(config.rule_names()).enumerate()
        {
            if !distinct.contains(entry) {
                let rule = self
                    .make(entry)
                    .map_err(|why| Error::config(Path::of("conditionals").index(index), why))?;
                builder = builder.conditional(Named { name, rule });
                distinct.push(entry.clone());
            }
        }
        for cost in &self.costs {
            builder = builder.cost(cost.clone());
        }
        config.conditionals = distinct;
        Ok(builder.config(config).build())
    }

    fn make(&self, entry: &RuleConfig) -> Result<Rule, String> {
        let kind = &entry.rule;
        let factory = self.rules.get(kind).ok_or_else(|| {
            let names: Vec<_> = self.names().collect();
            let fix =
                did_you_mean(kind, self.names()).unwrap_or(format!("The rules are {names:?}."));
            format!("there is no rule {kind:?}. {fix}")
        })?;
        let mut settings = entry.settings.clone();
        if let Some(name) =
            settings.remove("name").filter(|name| name.as_str().is_none_or(str::is_empty))
        {
            return Err(format!("rule {kind:?}: its `name` must be text, not {name}."));
        }
        factory(settings).map_err(|why| {
            let end = if why.ends_with(['.', '?']) { "" } else { "." };
            format!("rule {kind:?}: {why}{end}")
        })
    }
}

/// Refuses unknown keys, and a rule that chooses no regions, or no servers where it needs some.
fn check_choice(
    settings: &Map<String, Value>,
    more_keys: &[&str],
    needs_regions: bool,
) -> Result<(), String> {
    let known = [&Regions::KEYS, more_keys].concat();
    if let Some(key) = settings.keys().find(|key| !known.contains(&key.as_str())) {
        let fix = did_you_mean(key, known.iter().copied())
            .unwrap_or(format!("Its settings are {known:?}"));
        return Err(format!("it has no setting {key:?}. {fix}"));
    }
    if needs_regions && !Regions::KEYS.iter().any(|key| settings.contains_key(*key)) {
        return Err("it chooses no regions. Give `tables`, `regions` or `key_prefix`".into());
    }
    if more_keys == Servers::KEYS && parse::<Servers>(settings.clone())?.is_empty() {
        return Err(
            "it chooses no servers. Give `labels`, such as {disk: ssd}, or `hosts` or `racks`"
                .into(),
        );
    }
    Ok(())
}

fn parse<S: DeserializeOwned>(settings: Map<String, Value>) -> Result<S, String> {
    S::deserialize(Value::Object(settings)).map_err(|cause| cause.to_string())
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

/// A rule under the name that the config gives it.
struct Named {
    name: String,
    rule: Rule,
}

impl RegionPlanConditional for Named {
    fn name(&self) -> &str {
        &self.name
    }

    fn priority(&self) -> Priority {
        self.rule.priority()
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        self.rule.prepare(cluster, setup);
    }

    fn start<'a>(&'a self, cluster: &'a Cluster, now: &Placement) -> Box<dyn Tracker<i64> + 'a> {
        self.rule.start(cluster, now)
    }

    fn guide<'a>(
        &'a self,
        cluster: &'a Cluster,
        now: &Placement,
    ) -> Option<Box<dyn Tracker<i64> + 'a>> {
        self.rule.guide(cluster, now)
    }
}
