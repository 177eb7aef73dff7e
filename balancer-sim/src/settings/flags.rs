//! The flags that override the config.

use std::{num::NonZero, path::PathBuf, time::Duration};

use balancer_core::{Config, Path, Profile, RuleConfig, Scope, did_you_mean};
use balancer_io::{ConfigFile, hbase};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::sources::Settings;
use crate::{failure::Failure, terminal};

/// The flags that say what a good placement is.
#[derive(clap::Args)]
#[command(next_help_heading = "Rules and costs")]
pub(crate) struct RuleFlags {
    /// Settings in YAML, or an hbase-site.xml; flags win over them
    #[arg(short, long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// The set of costs: scale-free ones, or those of HBase 2.6.4
    #[arg(long, value_parser = one_of::<Profile>(&["default", "hbase"]))]
    profile: Option<Profile>,
    /// Switch on rules, such as distribute-replicas,isolate-meta,isolate-system
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    enable: Vec<String>,
    /// Switch off rules that the config switches on
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    disable: Vec<String>,
    /// Weigh a cost otherwise, such as moved_mb=10; 0 switches it off
    #[arg(long, value_name = "COST=WEIGHT", value_delimiter = ',', value_parser = weight)]
    weight: Vec<(String, f64)>,
    /// Prefer moves within a rack
    #[arg(long)]
    rack_first: bool,
}

/// The flags that say how far a plan may go.
#[derive(clap::Args)]
#[command(next_help_heading = "Budgets")]
pub(crate) struct BudgetFlags {
    /// The most moves
    #[arg(long, value_name = "N")]
    max_moves: Option<u64>,
    /// The most moves as a fraction of the regions, but at least 600: HBase's maxMovePercent
    #[arg(long, value_name = "FRACTION")]
    max_move_fraction: Option<f64>,
    /// The most store file megabytes in the regions that move
    #[arg(long, value_name = "MB")]
    max_moved_mb: Option<f64>,
    /// The most moves into any one server, and the most out of it
    #[arg(long, value_name = "N")]
    max_moves_per_server: Option<u32>,
    /// All moves must be safe as one wave, for a master that ignores their order
    #[arg(long)]
    single_wave: bool,
}

/// The flags that steer the search.
#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// Search even if the cluster looks balanced, or its rates are not known yet
    #[arg(long)]
    force: bool,
    /// Only empty draining servers; also mend violations; or also balance [default: balance]
    #[arg(long, value_parser = one_of::<Scope>(&["drain", "mend", "balance"]))]
    scope: Option<Scope>,
    /// The most moves into any one server in a wave, and the most out of it [default: 10]
    #[arg(long, value_name = "N")]
    wave_per_server: Option<NonZero<u32>>,
    /// The most time to plan, such as 200ms or 30s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,
    /// The most annealing steps
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// A factor on the number of steps that the planner thinks enough [default: 1]
    #[arg(long, value_name = "FACTOR")]
    effort: Option<f64>,
    /// The same seed and input give the same plan [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads for the search; the plan does not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    #[command(flatten)]
    budgets: BudgetFlags,
}

impl RuleFlags {
    /// The config file, or else the defaults, with these flags over it.
    pub(crate) fn settings(&self) -> Result<Settings, Failure> {
        self.over(Settings::default(), jiff::ZonedDateTime::now().hour().try_into().ok())
    }

    /// Whether a rule is to be switched off in a config that no flag gives.
    pub(crate) fn disables_without_config(&self) -> bool {
        self.config.is_none() && rule_names(&self.disable).next().is_some()
    }

    /// The config file, or else `fallback`, with these flags over it. Off-peak needs an `hour`.
    pub(crate) fn over(&self, fallback: Settings, hour: Option<u32>) -> Result<Settings, Failure> {
        let mut settings = match &self.config {
            Some(file) => {
                let read = self.read_config(file, hour)?;
                read.warnings.iter().for_each(terminal::warn);
                Settings::new(read.config, read.source)
            }
            None => fallback,
        };
        for rule in rule_names(&self.enable) {
            settings.enable(rule);
        }
        for rule in rule_names(&self.disable) {
            settings.disable(rule)?;
        }
        let Settings { config, flagged, rules_in_file, .. } = &mut settings;
        let enabled = rules_in_file.len()..config.conditionals.len();
        flagged.extend(enabled.map(|rule| (Path::of("conditionals").index(rule), "--enable")));
        for (cost, weight) in &self.weight {
            config.weights.insert(cost.clone(), *weight);
            flagged.push((Path::of("weights").key(cost), "--weight"));
        }
        config.profile = self.profile.unwrap_or(config.profile);
        flagged.extend(self.profile.map(|_| (Path::of("profile"), "--profile")));
        config.rack_first |= self.rack_first;
        Ok(settings)
    }

    /// What an hbase-site.xml means depends on the profile, and on the hour.
    fn read_config(
        &self,
        file: &std::path::Path,
        hour: Option<u32>,
    ) -> Result<ConfigFile, balancer_io::Error> {
        if !hbase::is_site(file) {
            return balancer_io::read_config(file);
        }
        let base = Config { profile: self.profile.unwrap_or_default(), ..Config::default() };
        hbase::read_site(file, base, hour)
    }
}

/// Sets a key of the config if its flag is given, and notes the flag for errors about that key.
macro_rules! set {
    ($settings:ident.$($key:ident).+, $flag:literal, $value:expr) => {
        if let Some(value) = $value {
            $settings.config.$($key).+ = value.into();
            $settings.flagged.push((Path::default()$(.key(stringify!($key)))+, $flag));
        }
    };
}

impl BudgetFlags {
    /// `settings` with these flags over them.
    pub(crate) fn over(&self, mut settings: Settings) -> Settings {
        let per_server = self.max_moves_per_server;
        set!(settings.budget.max_moves, "--max-moves", self.max_moves);
        set!(settings.budget.max_move_fraction, "--max-move-fraction", self.max_move_fraction);
        set!(settings.budget.max_moved_mb, "--max-moved-mb", self.max_moved_mb);
        set!(settings.budget.max_moves_per_server, "--max-moves-per-server", per_server);
        settings.config.waves.single |= self.single_wave;
        settings
    }
}

impl SearchFlags {
    /// `settings` with these flags over them.
    pub(crate) fn over(&self, mut settings: Settings) -> Settings {
        set!(settings.scope, "--scope", self.scope);
        set!(settings.waves.per_server, "--wave-per-server", self.wave_per_server);
        set!(settings.budget.time_limit, "--time-limit", self.time_limit);
        set!(settings.budget.steps, "--steps", self.steps);
        set!(settings.search.effort, "--effort", self.effort);
        set!(settings.seed, "--seed", self.seed);
        set!(settings.threads, "--threads", self.threads.map(NonZero::get));
        settings.config.force |= self.force;
        self.budgets.over(settings)
    }
}

impl Settings {
    /// A rule that the file has switched on keeps its settings.
    fn enable(&mut self, name: &str) {
        if !self.config.conditionals.iter().any(|rule| rule.rule == name) {
            self.config.conditionals.push(RuleConfig::named(name));
        }
    }

    fn disable(&mut self, name: &str) -> Result<(), Failure> {
        let rules = &mut self.config.conditionals;
        if !rules.iter().any(|rule| rule.rule == name) {
            let hint = did_you_mean(name, rules.iter().map(|rule| rule.rule.as_str()));
            let hint = hint.unwrap_or_default();
            return Err(Failure::input(format!("--disable: the rule {name:?} is not on.\n{hint}")));
        }
        let mut kept = rules.iter().map(|rule| rule.rule != name);
        self.rules_in_file.retain(|_| kept.next() == Some(true));
        rules.retain(|rule| rule.rule != name);
        Ok(())
    }
}

/// People type a space after a comma, and scripts pass an empty list.
fn rule_names(given: &[String]) -> impl Iterator<Item = &str> {
    given.iter().map(|name| name.trim()).filter(|name| !name.is_empty())
}

/// Reads one of `words` as a config file would.
fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words)
        .try_map(|word| -> Result<T, value::Error> { T::deserialize(word.into_deserializer()) })
}

fn weight(text: &str) -> Result<(String, f64), &'static str> {
    let split = || {
        let (cost, weight) = text.rsplit_once('=')?;
        Some((cost.trim().to_owned(), weight.trim().parse().ok()?))
    };
    split().ok_or("expected a cost and a number, such as moved_mb=10")
}
