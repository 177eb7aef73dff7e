//! Lays HBase's settings over a config.

use std::time::Duration;

use balancer_core::{Config, Error, Profile, did_you_mean};

use super::values::{Reader, Settings};
use super::{keys, mapper::Mapper};

/// HBase's move cost by day and off-peak.
const MOVE_COST: f64 = 7.0;
const MOVE_COST_OFF_PEAK: f64 = 3.0;

/// What settings refer to but do not hold.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// The hour at the master, from 0 to 23. Without it, it is never off-peak.
    pub hour: Option<u32>,
    /// The text of the heterogeneous rules file, if the settings name one.
    pub rules_file: Option<&'a str>,
}

/// A config with HBase's settings applied.
#[derive(Debug, Clone, PartialEq)]
pub struct Mapped {
    /// The base config, changed where a setting says so.
    pub config: Config,
    /// Settings that were left out or that may not mean what was intended, in sentences.
    pub warnings: Vec<String>,
}

impl Settings {
    /// Lays these settings over `base`. Multipliers apply only if `base` has the `hbase` profile.
    ///
    /// ```
    /// use balancer_core::Config;
    /// use balancer_io::hbase::{Settings, Surroundings};
    ///
    /// let key = "hbase.master.balancer.stochastic.conditionals.isolateMetaTable";
    /// let settings = Settings::from_master([(key, "true")]);
    /// let mapped = settings.apply(Config::default(), Surroundings::default())?;
    /// assert_eq!(mapped.config.conditionals[0].rule, "isolate-meta");
    /// # Ok::<(), balancer_core::Error>(())
    /// ```
    pub fn apply(&self, base: Config, surroundings: Surroundings<'_>) -> Result<Mapped, Error> {
        let mut mapper = Mapper { settings: Reader::new(self), config: base, warnings: Vec::new() };
        mapper.conditionals()?;
        mapper.budget()?;
        if mapper.config.profile == Profile::Hbase {
            mapper.multipliers()?;
        }
        mapper.off_peak(surroundings.hour)?;
        mapper.capacities(surroundings.rules_file)?;
        mapper.list_unread();
        mapper.warnings.extend(mapper.settings.into_warnings());
        Ok(Mapped { config: mapper.config, warnings: mapper.warnings })
    }
}

impl Mapper<'_> {
    fn budget(&mut self) -> Result<(), Error> {
        let milliseconds = "a whole number of milliseconds, such as 30000";
        if let Some(limit) = self.settings.parse(keys::RUNNING_TIME, milliseconds)? {
            self.config.budget.time_limit = Some(Duration::from_millis(limit));
        }
        if let Some(fraction) = self.settings.amount(keys::MOVE_FRACTION)? {
            if fraction > 1.0 {
                self.warnings.push(format!(
                    "{} is a fraction despite its name, so {fraction} sets no limit, here or in \
                     HBase. A quarter of the regions is 0.25.",
                    keys::MOVE_FRACTION
                ));
            }
            self.config.budget.max_move_fraction = Some(fraction.min(1.0));
        }
        Ok(())
    }

    fn multipliers(&mut self) -> Result<(), Error> {
        for (key, cost) in keys::MULTIPLIERS {
            if let Some(multiplier) = self.settings.amount(key)? {
                self.config.weights.insert(cost.to_owned(), multiplier);
            }
        }
        Ok(())
    }

    fn off_peak(&mut self, now: Option<u32>) -> Result<(), Error> {
        let weight = match self.config.profile {
            Profile::Hbase => {
                self.settings.amount(keys::MOVE_COST_OFF_PEAK)?.unwrap_or(MOVE_COST_OFF_PEAK)
            }
            // A site's own multipliers are on another scale, so only HBase's discount carries over.
            _ => {
                let by_day = self.config.weights.get(keys::MOVES).copied();
                by_day.or(Profile::Default.weight(keys::MOVES)).unwrap_or_default()
                    * MOVE_COST_OFF_PEAK
                    / MOVE_COST
            }
        };
        let expected = "an hour from 0 to 23, or -1 for none";
        let start: i64 = self.settings.parse(keys::OFF_PEAK_START, expected)?.unwrap_or(-1);
        let end: i64 = self.settings.parse(keys::OFF_PEAK_END, expected)?.unwrap_or(-1);
        if [start, end].iter().all(|hour| (0..24).contains(hour)) {
            let since_start = |hour: i64| (hour - start).rem_euclid(24);
            match now {
                Some(now) if since_start(now.into()) < since_start(end) => {
                    self.config.weights.insert(keys::MOVES.to_owned(), weight);
                }
                Some(_) => {}
                None => self.warnings.push(
                    "Off-peak hours are ignored, because the master's hour is not known.".into(),
                ),
            }
        } else if (start, end) != (-1, -1) {
            self.warnings.push(format!(
                "Off-peak hours from {start} to {end} are ignored, here and in HBase. Set both {} \
                 and {} to an hour from 0 to 23.",
                keys::OFF_PEAK_START,
                keys::OFF_PEAK_END
            ));
        }
        Ok(())
    }

    fn list_unread(&mut self) {
        let unread = self.settings.unread().filter(|key| keys::concerns_balancing(key));
        let (multipliers, others): (Vec<_>, Vec<_>) =
            unread.partition(|key| keys::is_multiplier(key));
        let multipliers_ignored = "These multipliers apply only under the hbase profile";
        let others_ignored = "These balancer settings have no meaning here";
        for (why, keys) in [(multipliers_ignored, &multipliers), (others_ignored, &others)] {
            if !keys.is_empty() {
                let keys: Vec<_> = keys.iter().map(|key| key.escape_debug().to_string()).collect();
                self.warnings.push(format!("{why}, and are ignored: {}", keys.join(", ")));
            }
        }
        // A misspelled switch leaves a rule off, which is worth more than a place in a list.
        let switches = keys::CONDITIONALS.map(|(key, _)| last_word(key));
        for key in others.iter().filter(|key| key.to_lowercase().contains(".conditional")) {
            if let Some(hint) = did_you_mean(last_word(key), switches) {
                let prefix = keys::CONDITIONALS_PREFIX;
                self.warnings.push(format!("{key:?} is no switch under {prefix:?}. {hint}"));
            }
        }
    }
}

fn last_word(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}
