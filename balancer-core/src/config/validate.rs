use super::settings::Config;
use crate::amount::{check_amount, check_capacity};
use crate::error::{Error, ErrorKind, Path};
use crate::snapshot::ServerState;

const MAX_THREADS: usize = 1024;
const MAX_EFFORT: f64 = 1e4;
/// In `servers`, and in `capacities`.
const MAX_SERVER_ENTRIES: usize = 10_000;

fn refusal(path: Path, why: impl AsRef<str>) -> Error {
    let message = format!("`{path}`: {}", why.as_ref());
    Error::config(path, message)
}

fn path(keys: &str) -> Path {
    keys.split('.').fold(Path::default(), Path::key)
}

impl Config {
    /// Refuses a value out of range. Names of rules and of costs are checked where they are known:
    /// by the registry, and against a snapshot's loads.
    pub fn validate(&self) -> Result<(), Error> {
        self.validate_amounts()?;
        self.validate_servers()?;
        let fractions = [
            ("budget.max_move_fraction", self.budget.max_move_fraction.unwrap_or(0.0)),
            ("balance.count_drift", self.balance.count_drift),
            ("balance.limit_reserve", self.balance.limit_reserve),
        ];
        for (keys, fraction) in fractions {
            if !(0.0..=1.0).contains(&fraction) {
                return Err(refusal(path(keys), "use a fraction from 0 to 1, such as 0.25."));
            }
        }
        if self.balance.small_rack_share < 1.0 {
            return Err(refusal(path("balance.small_rack_share"), "use 1 or more."));
        }
        if self.search.effort > MAX_EFFORT {
            return Err(refusal(path("search.effort"), format!("use at most {MAX_EFFORT}.")));
        }
        if self.waves.per_server == 0 {
            let why = "a wave needs at least 1 move for each server.";
            return Err(refusal(path("waves.per_server"), why));
        }
        if self.threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
            let why = format!("use 1 to {MAX_THREADS}, or leave it out for all cores.");
            return Err(refusal(path("threads"), why));
        }
        Ok(())
    }

    fn validate_amounts(&self) -> Result<(), Error> {
        let Self { budget, balance, trigger, search, .. } = self;
        for (name, &weight) in &self.weights {
            check_amount(weight).map_err(|why| refusal(path("weights").key(name), why))?;
        }
        for (keys, amount) in [
            ("budget.max_moved_mb", budget.max_moved_mb.unwrap_or(0.0)),
            ("balance.headroom", balance.headroom),
            ("balance.small_rack_share", balance.small_rack_share),
            ("balance.floors.read_rate", balance.floors.read_rate),
            ("balance.floors.write_rate", balance.floors.write_rate),
            ("balance.floors.cp_rate", balance.floors.cp_rate),
            ("balance.floors.storefile_mb", balance.floors.storefile_mb),
            ("balance.floors.memstore_mb", balance.floors.memstore_mb),
            ("trigger.load_tolerance", trigger.load_tolerance),
            ("trigger.outlier_gain", trigger.outlier_gain),
            ("trigger.total_gain", trigger.total_gain),
            ("search.effort", search.effort),
            ("search.temperature", search.temperature),
        ] {
            check_amount(amount).map_err(|why| refusal(path(keys), why))?;
        }
        Ok(())
    }

    fn validate_servers(&self) -> Result<(), Error> {
        for (key, count) in [("servers", self.servers.len()), ("capacities", self.capacities.len())]
        {
            if count > MAX_SERVER_ENTRIES {
                let why =
                    format!("{count} entries are more than the limit of {MAX_SERVER_ENTRIES}.");
                return Err(refusal(path(key), why).of_kind(ErrorKind::TooLarge));
            }
        }
        for (index, rule) in self.capacities.iter().enumerate() {
            let place = path("capacities").index(index).key("capacity");
            check_capacity(rule.capacity).map_err(|why| refusal(place, why))?;
        }
        for (index, facts) in self.servers.iter().enumerate() {
            let place = |key| path("servers").index(index).key(key);
            if facts.hosts.is_empty() {
                return Err(refusal(
                    place("hosts"),
                    "name a host, or a pattern such as \"ssd-*\".",
                ));
            }
            if facts.state == Some(ServerState::Dead) {
                let why =
                    "only the cluster knows that a server is dead. To empty it, use `draining`.";
                return Err(refusal(place("state"), why));
            }
            check_capacity(facts.capacity.unwrap_or(1.0))
                .map_err(|why| refusal(place("capacity"), why))?;
            for (name, &limit) in &facts.limits {
                check_amount(limit).map_err(|why| refusal(place("limits").key(name), why))?;
            }
        }
        self.complete(&[]).map(drop)
    }
}
