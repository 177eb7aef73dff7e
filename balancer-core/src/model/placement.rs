use super::ids::{RegionId, ServerId};

/// One region changing servers: the proposal's `RegionPlan`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move {
    /// The region.
    pub region: RegionId,
    /// Where it is. `None` if it is unassigned.
    pub from: Option<ServerId>,
    /// Where it goes. The search asks with `None` to learn what the region is to blame for.
    pub to: Option<ServerId>,
}

impl Move {
    pub(crate) fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }
}

/// Where each region is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement(pub(super) Vec<Option<ServerId>>);

impl Placement {
    pub(crate) fn empty(regions: usize) -> Self {
        Self(vec![None; regions])
    }

    /// The region's server, which need not be live. `None` if it is unassigned.
    #[inline]
    pub fn server_of(&self, region: RegionId) -> Option<ServerId> {
        self.0[region]
    }

    /// Every assigned region, with its server.
    pub fn assigned(&self) -> impl Iterator<Item = (RegionId, ServerId)> {
        self.0.iter().enumerate().filter_map(|(index, on)| Some((RegionId::new(index), (*on)?)))
    }

    /// The move that takes `region` from where it is to `to`.
    #[inline]
    pub fn moving(&self, region: RegionId, to: impl Into<Option<ServerId>>) -> Move {
        Move { region, from: self.server_of(region), to: to.into() }
    }

    pub(crate) fn apply(&mut self, moves: &[Move]) {
        for step in moves {
            self.0[step.region] = step.to;
        }
    }
}
