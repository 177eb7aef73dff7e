//! What an expression can read of a region and of a server.

use balancer_core::{Cluster, LoadId, Name, RegionId, ServerId, did_you_mean};

use super::types::Type;

/// A value that can be the key of a map.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Bool(bool),
    Int(i64),
    /// By its bits.
    Double(u64),
    String(Name),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum OfRegion {
    Name,
    Table,
    Namespace,
    StartKey,
    EndKey,
    IsPrimary,
    Requests,
    Rate(LoadId),
    Size(LoadId),
    NamedLoad(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum OfServer {
    Name,
    Host,
    Rack,
    Zone,
    Group,
    Capacity,
    Label(String),
    HasLabel(String),
}

const OF_REGION: [(&str, OfRegion); 12] = [
    ("name", OfRegion::Name),
    ("table", OfRegion::Table),
    ("namespace", OfRegion::Namespace),
    ("start_key", OfRegion::StartKey),
    ("end_key", OfRegion::EndKey),
    ("is_primary", OfRegion::IsPrimary),
    ("requests", OfRegion::Requests),
    ("read_rate", OfRegion::Rate(LoadId::READ_RATE)),
    ("write_rate", OfRegion::Rate(LoadId::WRITE_RATE)),
    ("cp_rate", OfRegion::Rate(LoadId::CP_RATE)),
    ("storefile_mb", OfRegion::Size(LoadId::STOREFILE_MB)),
    ("memstore_mb", OfRegion::Size(LoadId::MEMSTORE_MB)),
];

const OF_SERVER: [(&str, OfServer); 6] = [
    ("name", OfServer::Name),
    ("host", OfServer::Host),
    ("rack", OfServer::Rack),
    ("zone", OfServer::Zone),
    ("group", OfServer::Group),
    ("capacity", OfServer::Capacity),
];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Attribute {
    Region(OfRegion),
    Server(OfServer),
}

impl Attribute {
    /// The attribute at a path such as `server.labels.disk`, or what is wrong with the path.
    pub(super) fn at(path: &[&str]) -> Result<Self, String> {
        match *path {
            ["region", "loads", name] => Ok(Self::Region(OfRegion::NamedLoad(name.into()))),
            ["server", "labels", name] => Ok(Self::Server(OfServer::Label(name.into()))),
            ["region", "loads"] => Err("name one load, as in `region.loads.cpu`".into()),
            ["server", "labels"] => Err("name one label, as in `server.labels.disk`".into()),
            ["region", field] => find(&OF_REGION, "region", field, "loads").map(Self::Region),
            ["server", field] => find(&OF_SERVER, "server", field, "labels").map(Self::Server),
            ["region", field, _] => find(&OF_REGION, "region", field, "loads")
                .and(Err(format!("`region.{field}` has no fields"))),
            ["server", field, _] => find(&OF_SERVER, "server", field, "labels")
                .and(Err(format!("`server.{field}` has no fields"))),
            [whole @ ("region" | "server")] => Err(format!("name a field, as in `{whole}.name`")),
            ["region" | "server", ..] => Err(format!("there is no {:?}", path.join("."))),
            _ => {
                let name = path.first().unwrap_or(&"");
                let fix = did_you_mean(name, ["region", "server"])
                    .unwrap_or("There are `region` and `server`, and text needs quotes".into());
                Err(format!("there is no variable {name:?}. {fix}"))
            }
        }
    }

    pub(super) fn value_type(&self) -> Type {
        use OfRegion::{IsPrimary, NamedLoad, Rate, Requests, Size};
        match self {
            Self::Region(IsPrimary) | Self::Server(OfServer::HasLabel(_)) => Type::Bool,
            Self::Region(Requests | Rate(_) | Size(_) | NamedLoad(_))
            | Self::Server(OfServer::Capacity) => Type::Double,
            _ => Type::String,
        }
    }
}

fn find<T: Clone>(fields: &[(&str, T)], owner: &str, field: &str, map: &str) -> Result<T, String> {
    if let Some((_, found)) = fields.iter().find(|(name, _)| *name == field) {
        return Ok(found.clone());
    }
    let names: Vec<_> = fields.iter().map(|(name, _)| *name).chain([map]).collect();
    let fix = did_you_mean(field, names.iter().copied())
        .unwrap_or(format!("It has {}", names.join(", ")));
    Err(format!("`{owner}` has no field {field:?}. {fix}"))
}

fn double(value: f64) -> Scalar {
    Scalar::Double(value.to_bits())
}

/// What a region's loads are multiplied by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Factors {
    pub(crate) rates: f64,
    /// For sizes and named loads.
    pub(crate) others: f64,
}

impl OfRegion {
    pub(super) fn is_rate(&self) -> bool {
        matches!(self, Self::Requests | Self::Rate(_))
    }

    pub(super) fn read(&self, cluster: &Cluster, id: RegionId, factors: Factors) -> Scalar {
        let table = || cluster.table_name(cluster.table_of(id));
        match self {
            Self::Name => Scalar::String(cluster.region(id).name.clone()),
            Self::Table => Scalar::String(table().clone()),
            Self::Namespace => Scalar::String(
                table().split_once(':').map_or("default", |(namespace, _)| namespace).into(),
            ),
            Self::StartKey => {
                Scalar::String(cluster.region(id).start_key.clone().unwrap_or_default())
            }
            Self::EndKey => Scalar::String(cluster.region(id).end_key.clone().unwrap_or_default()),
            Self::IsPrimary => Scalar::Bool(cluster.load(id, LoadId::PRIMARIES) > 0.0),
            Self::Requests => double(factors.rates * cluster.requests(id)),
            Self::Rate(load) => double(factors.rates * cluster.load(id, *load)),
            Self::Size(load) => double(factors.others * cluster.load(id, *load)),
            Self::NamedLoad(name) => double(
                factors.others * cluster.find_load(name).map_or(0.0, |load| cluster.load(id, load)),
            ),
        }
    }
}

impl OfServer {
    pub(super) fn read(&self, cluster: &Cluster, id: ServerId) -> Scalar {
        let server = cluster.server(id);
        Scalar::String(match self {
            Self::Name => server.name.clone(),
            Self::Host => server.host_name().to_lowercase().into(),
            Self::Rack => server.rack_paths().next().unwrap_or_default().into(),
            Self::Zone => server.rack_paths().last().unwrap_or_default().into(),
            Self::Group => server.group_name().into(),
            Self::Label(label) => server.labels.get(label).cloned().unwrap_or_default(),
            Self::Capacity => return double(server.capacity.unwrap_or(1.0)),
            Self::HasLabel(label) => return Scalar::Bool(server.labels.get(label).is_some()),
        })
    }
}
