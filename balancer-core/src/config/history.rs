use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How a [`History`](crate::History) smooths rates, holds regions still and measures servers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HistorySettings {
    /// A steady rate is the mean over about this long. 0 gives the latest interval alone.
    #[serde(with = "humantime_serde")]
    pub window: Duration,
    /// A sample that follows the last one sooner than this adds nothing to a rate.
    #[serde(with = "humantime_serde")]
    pub min_interval: Duration,
    /// How long a region stays put after it is first seen on another server.
    #[serde(with = "humantime_serde")]
    pub cool_down: Duration,
    /// How long a server that has lost all its regions receives none, and they stay put.
    #[serde(with = "humantime_serde")]
    pub grace: Duration,
    /// A server's speed is the mean over about this long. 0 switches measured capacity off.
    #[serde(with = "humantime_serde")]
    pub capacity_window: Duration,
    /// How long regions that have moved in make a server's measurements misleading.
    #[serde(with = "humantime_serde")]
    pub warm_up: Duration,
    /// How long a region that no snapshot lists is remembered.
    #[serde(with = "humantime_serde")]
    pub forget_after: Duration,
    /// Smooth the rates that snapshots give, instead of taking them as they are.
    pub smooth_given_rates: bool,
}

impl Default for HistorySettings {
    fn default() -> Self {
        Self {
            window: Duration::from_hours(2),
            min_interval: Duration::from_millis(500),
            cool_down: Duration::from_mins(10),
            grace: Duration::from_mins(10),
            capacity_window: Duration::from_hours(1),
            warm_up: Duration::from_mins(30),
            forget_after: Duration::from_hours(24),
            smooth_given_rates: false,
        }
    }
}
