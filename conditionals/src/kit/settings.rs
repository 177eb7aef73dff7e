use balancer_core::Name;

/// How many random clusters to try, and the names in them that a rule may look for.
#[derive(Debug, Clone)]
pub struct Kit {
    /// The number of clusters.
    pub cases: u32,
    /// The same seed gives the same clusters.
    pub seed: u64,
    /// The tables that regions belong to.
    pub tables: Vec<Name>,
    /// Names that some regions have.
    pub regions: Vec<Name>,
    /// Prefixes that most regions' keys have.
    pub keys: Vec<Name>,
    /// The named loads that each region has.
    pub loads: Vec<Name>,
    /// Amounts that many loads have. The others are from 0 to 255.
    pub amounts: Vec<f64>,
    /// Hosts that some servers are on.
    pub hosts: Vec<Name>,
    /// Racks that most servers are in.
    pub racks: Vec<Name>,
    /// The labels, with their values, of which each server has at most one.
    pub labels: Vec<(Name, Name)>,
    /// Some clusters have one of these as well.
    pub crowds: Vec<Crowd>,
}

/// Many like regions on one server, as it takes to break a cap or an even spread.
#[derive(Debug, Clone)]
pub struct Crowd {
    /// Their table, or any.
    pub table: Option<Name>,
    /// The prefix of their keys.
    pub key: Name,
    /// How many they are.
    pub regions: usize,
}

impl Default for Kit {
    fn default() -> Self {
        let names = |names: &[&str]| names.iter().copied().map(Name::from).collect();
        let labels = [("disk", "ssd"), ("disk", "hdd")];
        Self {
            cases: 128,
            seed: 0,
            tables: names(&["app:orders", "app:users", "logs", "hbase:meta", "hbase:quota"]),
            regions: Vec::new(),
            keys: names(&["a", "b"]),
            loads: names(&["cpu"]),
            amounts: Vec::new(),
            hosts: names(&["host1", "host2", "host3"]),
            racks: names(&["/zone1/rack1", "/zone1/rack2", "/zone2/rack3"]),
            labels: labels.map(|(label, value)| (label.into(), value.into())).into(),
            crowds: Vec::new(),
        }
    }
}
