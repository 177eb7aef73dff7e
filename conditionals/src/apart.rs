use balancer_core::{Cluster, Patterns, RegionPlanConditional, Setup};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use crate::regions::Regions;

/// Keeps some regions off the servers of some others. It counts the regions that must move.
#[derive(Debug, Clone, Deserialize)]
pub struct Apart {
    /// One side. A region of both sides is on this one.
    #[serde(flatten)]
    pub regions: Regions,
    /// The other side. In a file: tables, or a map with the keys that choose regions.
    #[serde(deserialize_with = "tables_or_regions")]
    pub from: Regions,
}

fn tables_or_regions<'de, D: Deserializer<'de>>(given: D) -> Result<Regions, D::Error> {
    let value = Value::deserialize(given)?;
    let Some(keys) = value.as_object().map(|map| map.keys()) else {
        let tables = Patterns::deserialize(value).map_err(Error::custom)?;
        return Ok(Regions { tables, ..Regions::default() });
    };
    match keys.into_iter().find(|key| !Regions::KEYS.contains(&key.as_str())) {
        Some(key) => Err(Error::unknown_field(key, &Regions::KEYS)),
        None => Regions::deserialize(value).map_err(Error::custom),
    }
}

impl RegionPlanConditional for Apart {
    fn name(&self) -> &str {
        "apart"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        let sides = [&self.regions, &self.from];
        setup.keep_apart(
            sides.map(|side| side.select(cluster, self.name())),
            sides.map(Regions::to_string),
        );
    }
}
