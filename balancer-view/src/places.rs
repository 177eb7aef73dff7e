//! Loads summed over racks and zones.

use std::collections::BTreeMap;

use balancer_core::{Server, ServerState};

use crate::{cluster::zone_of, load::Load, plan::PlanView, server::When};

/// A rack or a zone.
#[derive(Debug)]
pub struct Place<'a> {
    /// Such as `/az1/rack3`.
    pub path: &'a str,
    /// Its servers that are not dead.
    pub servers: usize,
    /// For each load, before and after.
    amounts: Vec<[f64; 2]>,
}

impl Place<'_> {
    /// What its servers have together.
    pub fn amount(&self, load: Load<'_>, when: When) -> f64 {
        self.amounts[load.index][when as usize]
    }
}

impl<'a> PlanView<'a> {
    /// The zones by name, if there are several.
    pub fn zones(&self) -> Vec<Place<'a>> {
        self.places(zone_of)
    }

    /// The racks by name, if there are several.
    pub fn racks(&self) -> Vec<Place<'a>> {
        self.places(|server| server.rack_paths().next())
    }

    fn places(&self, path_of: fn(&Server) -> Option<&str>) -> Vec<Place<'a>> {
        let mut places = BTreeMap::new();
        for server in &self.servers {
            let Some(path) = path_of(server.server) else { continue };
            let empty = || Place { path, servers: 0, amounts: vec![[0.0; 2]; self.loads.len()] };
            let place = places.entry(path).or_insert_with(empty);
            place.servers += usize::from(server.state != ServerState::Dead);
            for &load in &self.loads {
                for when in When::BOTH {
                    place.amounts[load.index][when as usize] += server.standing(load, when).amount;
                }
            }
        }
        if places.len() > 1 { places.into_values().collect() } else { Vec::new() }
    }
}
