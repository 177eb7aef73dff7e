//! The ways to place regions that a replay compares.

mod even;
mod layout;
mod ring;

use balancer_conditionals::Registry;
use balancer_core::{AdviceKind, Balancer, Config, Error, History, Path, Profile};
use balancer_core::{RegionMove, Snapshot};
use balancer_io::override_config;

use crate::scenario::{Kind, Scenario, Variant};
use layout::Layout;
use ring::Ring;

/// One policy, with what it remembers between rounds.
pub(crate) struct Policy {
    method: Method,
    /// Its moves copy their blocks first.
    pub(crate) copies_blocks: bool,
    /// The regions with `hot_key` advice in its last plan. Only the planner gives advice.
    pub(crate) hot_keys: Option<usize>,
}

enum Method {
    None(Config),
    EvenCounts(Config),
    Ring(Config, Ring),
    Planner(Balancer, Box<History>),
}

impl Policy {
    /// The known policy `name`. An error's path is in the scenario.
    pub(crate) fn new(
        name: &str,
        scenario: &Scenario,
        base: &Config,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let like = Kind::NAMES.iter().find(|&&(known, _)| known == name).map(|&(_, kind)| kind);
        let plain = Variant { like: like.unwrap_or_default(), ..Variant::default() };
        let variant = scenario.variants.get(name).unwrap_or(&plain);
        let mut config = base.clone();
        config.profile =
            if variant.like == Kind::Hbase { Profile::Hbase } else { Profile::Default };
        if config.profile != base.profile {
            // A weight means something else under the other profile.
            config.weights.clear();
        }
        let in_variant = |mut error: Error| {
            error.path.0.splice(..0, Path::of("variants").key(name).key("config").0);
            error
        };
        config.copy_blocks |= variant.copy_blocks;
        let config = override_config(&config, &variant.config).map_err(in_variant)?;
        config.validate().map_err(in_variant)?;
        let copies_blocks = config.copy_blocks;
        let method = match variant.like {
            Kind::None => Method::None(config),
            Kind::EvenCounts => Method::EvenCounts(config),
            Kind::Ring => Method::Ring(config, Ring::new(variant.virtual_nodes)),
            Kind::Hbase | Kind::Default => {
                Method::Planner(registry.balancer(config).map_err(in_variant)?, Box::default())
            }
        };
        Ok(Self { method, copies_blocks, hot_keys: None })
    }

    /// Lets the planner learn from the snapshot and fill it in, as the service does.
    pub(crate) fn observe(&mut self, snapshot: &mut Snapshot) {
        if let Method::Planner(balancer, history) = &mut self.method {
            history.observe(snapshot, balancer.config());
        }
    }

    /// The snapshot has a live server.
    pub(crate) fn plan(&mut self, snapshot: &Snapshot) -> Result<Vec<RegionMove>, Error> {
        let mut layout;
        let config = match &mut self.method {
            Method::Planner(balancer, history) => {
                let plan = balancer.plan(snapshot)?;
                history.note_plan(snapshot, &plan);
                let hot_keys = plan.advice.iter().filter(|one| one.kind == AdviceKind::HotKey);
                self.hot_keys = Some(hot_keys.count());
                return Ok(plan.moves);
            }
            Method::None(config) => {
                layout = Layout::new(snapshot);
                even::place_unplaced(&mut layout);
                config
            }
            Method::EvenCounts(config) => {
                layout = Layout::new(snapshot);
                even::level(&mut layout);
                config
            }
            Method::Ring(config, ring) => {
                layout = Layout::new(snapshot);
                ring.assign(&mut layout, &config.stated_capacities(&snapshot.servers)?);
                config
            }
        };
        Ok(layout.moves(config.waves.per_server))
    }
}
