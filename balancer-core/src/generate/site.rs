//! Makes the servers, and puts each table's regions on them.

use rand::{RngExt, SeedableRng, seq::index};
use rand_pcg::Pcg64Mcg;

use super::tables::{self, Family, SYSTEM_TABLES};
use super::{kind::Kind, recipe::Recipe};
use crate::error::{Error, Path};
use crate::snapshot::{
    Entries, Load, MAX_REGIONS, MAX_SERVERS, Name, Region, Server, ServerState, Snapshot,
};

const SERVERS_PER_RACK: usize = 20;

impl Recipe {
    /// The cluster, or an error at the field whose size is impossible.
    pub fn generate(&self) -> Result<Snapshot, Error> {
        self.validate()?;
        // Stored scenarios name their cluster by a recipe, so this stream must never change.
        let rng = &mut Pcg64Mcg::seed_from_u64(self.seed);
        let site = Site::new(self, rng);
        let mut regions = Vec::with_capacity(self.regions);
        tables::deal(self, site.old, rng, |family, rng| site.place(family, rng, &mut regions));
        Ok(Snapshot { servers: site.servers, regions, ..Snapshot::default() })
    }

    fn validate(&self) -> Result<(), Error> {
        let fewest_servers = if matches!(self.kind, Kind::Cold | Kind::Hotspot) { 1 } else { 2 };
        let ranges = [
            ("servers", self.servers, fewest_servers, MAX_SERVERS),
            ("tables", self.tables, 1, MAX_REGIONS - SYSTEM_TABLES.len()),
            ("regions", self.regions, self.tables.saturating_add(SYSTEM_TABLES.len()), MAX_REGIONS),
        ];
        for (field, given, least, most) in ranges {
            if !(least..=most).contains(&given) {
                let message = format!("this cluster needs {least} to {most} {field}, not {given}");
                return Err(Error::config(Path::of(field), message));
            }
        }
        Ok(())
    }
}

/// The servers, and what has happened to them.
struct Site {
    kind: Kind,
    servers: Vec<Server>,
    hosts: Vec<Name>,
    /// This many servers, from the first, have held regions. The others are new.
    old: usize,
    /// For each old server, whether it is one of the hot, restarted or draining ones.
    struck: Vec<bool>,
}

impl Site {
    fn new(recipe: &Recipe, rng: &mut Pcg64Mcg) -> Self {
        let Recipe { kind, servers: count, .. } = *recipe;
        let one_in = |servers: usize| (count / servers).max(1);
        let (new, striking) = match kind {
            Kind::ScaleOut | Kind::Replicas => (one_in(6), 0),
            Kind::Restart => (0, one_in(20)),
            Kind::Hotspot => (0, one_in(50)),
            Kind::Drain => (0, one_in(10)),
            Kind::Cold | Kind::MixedHardware => (0, 0),
        };
        let old = count - new;
        let mut struck = vec![false; old];
        index::sample(rng, old, striking).iter().for_each(|server| struck[server] = true);

        let racks = (count / SERVERS_PER_RACK).max(3);
        let first_large = count - (count * 2 / 7).max(1);
        let hosts: Vec<Name> = (0..count).map(|n| format!("rs{n:05}.example.com").into()).collect();
        let server = |n: usize| Server {
            rack: Some(format!("/rack{:03}", n % racks).into()),
            capacity: (kind == Kind::MixedHardware && n >= first_large).then_some(4.0),
            state: match kind {
                Kind::Drain if struck[n] => ServerState::Draining,
                _ => ServerState::Live,
            },
            ..Server::new(format!("{},16020,1700000000000", hosts[n]))
        };
        Self { kind, servers: (0..count).map(server).collect(), hosts, old, struck }
    }

    /// Adds the replicas of one region, each where the cluster's story has left it.
    fn place(&self, family: Family<'_>, rng: &mut Pcg64Mcg, regions: &mut Vec<Region>) {
        let home = |dealt: usize| if self.kind == Kind::Cold { 0 } else { dealt };
        let locality = self.blocks(home(family.homes[0]), rng);
        for (mut region, &dealt) in family.replicas.into_iter().zip(family.homes) {
            let mut server = home(dealt);
            if self.kind == Kind::Hotspot && self.struck[server] {
                let times = |load: Load, factor| Load::Known(load.known().unwrap_or(0.0) * factor);
                region.read_rate = times(region.read_rate, 6.0);
                region.write_rate = times(region.write_rate, 4.0);
            }
            while self.kind == Kind::Restart && self.struck[server] {
                server = rng.random_range(0..self.old);
            }
            let server = Some(self.servers[server].name.clone());
            regions.push(Region { server, locality: locality.clone(), ..region });
        }
    }

    /// HDFS keeps one copy on the writer's host, and scatters the others.
    fn blocks(&self, writer: usize, rng: &mut Pcg64Mcg) -> Entries<f64> {
        let others = index::sample(rng, self.old - 1, (self.old - 1).min(2));
        let others = others.iter().map(|other| (other + usize::from(other >= writer), 5..=60));
        let share = |(host, percent): (usize, std::ops::RangeInclusive<u8>)| {
            (self.hosts[host].clone(), f64::from(rng.random_range(percent)) / 100.0)
        };
        [(writer, 85..=100)].into_iter().chain(others).map(share).collect()
    }
}
