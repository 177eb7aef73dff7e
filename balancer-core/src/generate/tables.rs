//! Tables with skewed sizes and traffic, dealt evenly over the servers.

use rand::{RngExt, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::{kind::Kind, recipe::Recipe};
use crate::snapshot::{Load, Name, Region};

pub(super) const SYSTEM_TABLES: [&str; 4] =
    ["hbase:meta", "hbase:namespace", "hbase:acl", "hbase:quota"];

/// One region's replicas, the primary first, and the server that each was dealt to.
pub(super) struct Family<'a> {
    pub(super) replicas: Vec<Region>,
    pub(super) homes: &'a [usize],
}

/// Makes every region of the recipe, so that each table is even over the first `servers`.
pub(super) fn deal(
    recipe: &Recipe,
    servers: usize,
    rng: &mut Pcg64Mcg,
    mut place: impl FnMut(Family<'_>, &mut Pcg64Mcg),
) {
    let mut turns = (0..servers).cycle();
    let sizes = zipf_sizes(recipe.regions - SYSTEM_TABLES.len(), recipe.tables);
    for (rank, size) in sizes.into_iter().enumerate() {
        let table = Table::random(format!("app:t{rank:04}").into(), rng);
        let replicated = recipe.kind == Kind::Replicas && rank % 5 == 1.min(recipe.tables - 1);
        let mut homes: Vec<usize> = turns.by_ref().take(size).collect();
        homes.shuffle(rng);
        for homes in homes.chunks(if replicated { 3 } else { 1 }) {
            let mut replicas = vec![table.primary(rng)];
            while replicas.len() < homes.len() {
                replicas.push(secondary(&replicas[0], rng));
            }
            place(Family { replicas, homes }, rng);
        }
    }
    for table in SYSTEM_TABLES {
        let replicas = vec![region(table.into(), [40.0, 2.0, 250.0, 4.0], rng)];
        place(Family { replicas, homes: &[rng.random_range(0..servers)] }, rng);
    }
}

/// Sizes of at least 1 that add up to `regions`, and fall off as 1 / rank.
fn zipf_sizes(regions: usize, tables: usize) -> Vec<usize> {
    let harmonic: f64 = (1..=tables).map(|rank| 1.0 / rank as f64).sum();
    let extra = |rank: usize| ((regions - tables) as f64 / harmonic / rank as f64) as usize;
    let mut sizes: Vec<usize> = (1..=tables).map(|rank| 1 + extra(rank)).collect();
    sizes[0] = regions - sizes[1..].iter().sum::<usize>();
    sizes
}

/// What is typical of one table's regions.
struct Table {
    name: Name,
    megabytes: f64,
    reads: f64,
    writes: f64,
}

impl Table {
    fn random(name: Name, rng: &mut Pcg64Mcg) -> Self {
        let megabytes = rng.random_range(1000.0..8000.0);
        Self { name, megabytes, reads: 55.0 * heat(rng), writes: 20.0 * heat(rng) }
    }

    fn primary(&self, rng: &mut Pcg64Mcg) -> Region {
        let heat = heat(rng);
        let loads = [
            self.megabytes * rng.random_range(0.5..1.5),
            rng.random_range(0.0..128.0),
            self.reads * heat * rng.random_range(0.7..1.3),
            self.writes * heat * rng.random_range(0.3..1.7),
        ];
        region(self.name.clone(), loads, rng)
    }
}

/// A secondary shares its primary's files, takes no writes, and serves a tenth of the reads.
fn secondary(primary: &Region, rng: &mut Pcg64Mcg) -> Region {
    let amount = |load: Load| load.known().unwrap_or(0.0);
    let loads = [amount(primary.storefile_mb), 0.0, amount(primary.read_rate) / 10.0, 0.0];
    Region { replica_of: Some(primary.name.clone()), ..region(primary.table.clone(), loads, rng) }
}

fn region(table: Name, loads: [f64; 4], rng: &mut Pcg64Mcg) -> Region {
    let [storefile_mb, memstore_mb, read_rate, write_rate] = loads.map(|load| load.floor().into());
    let name = format!("{:032x}", rng.random::<u128>()).into();
    Region { name, table, storefile_mb, memstore_mb, read_rate, write_rate, ..Region::default() }
}

/// A log-normal factor with median 1, by the Box-Muller transform.
fn heat(rng: &mut Pcg64Mcg) -> f64 {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    (radius * rng.random_range(0.0..std::f64::consts::TAU).cos()).exp()
}
