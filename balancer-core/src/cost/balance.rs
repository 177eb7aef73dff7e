//! Tracks how far servers or hosts are from their targets, for several loads at once.
//!
//! Each load is a lane of an `f32` vector, so that one pass judges a step for eight loads.

use std::sync::Arc;

use arrayvec::ArrayVec;
use wide::f32x8;

use super::target::{Slope, Target};
use crate::model::{Move, Placement, RegionId, ServerId};

const LANES: usize = 8;

/// One cost at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost<'a> {
    pub(crate) name: &'a str,
    pub(crate) weight: f64,
    pub(crate) value: f64,
}

/// One load. Neighbouring lanes of one name add up to one cost.
pub(super) struct Lane<'a> {
    pub(super) name: &'a str,
    pub(super) weight: f64,
    /// Vectors count in these, which keeps them in the range of `f32`.
    pub(super) unit: f64,
    /// Holding too little costs nothing.
    pub(super) is_one_sided: bool,
    /// For each place.
    pub(super) targets: Vec<Target>,
}

/// Each region's amounts, in the lanes' units.
pub(super) struct Amounts {
    /// Vectors for each region.
    width: usize,
    rows: Vec<f32x8>,
}

impl Amounts {
    pub(super) fn new(
        regions: usize,
        units: &[f64],
        amount: impl Fn(RegionId, usize) -> f64,
    ) -> Arc<Self> {
        let width = units.len().div_ceil(LANES);
        let per_unit: Vec<_> = units.iter().map(|unit| unit.recip()).collect();
        let mut rows = vec![f32x8::ZERO; regions * width];
        for (region, row) in rows.chunks_exact_mut(width.max(1)).enumerate() {
            for (lane, per_unit) in per_unit.iter().enumerate() {
                let in_units = amount(RegionId::new(region), lane) * per_unit;
                row[lane / LANES].as_mut_array()[lane % LANES] = in_units as f32;
            }
        }
        Arc::new(Self { width, rows })
    }

    #[inline(always)]
    fn of(&self, region: RegionId, block: usize) -> f32x8 {
        self.rows[region.index() * self.width + block]
    }
}

pub(crate) struct Balance<'a> {
    lanes: Vec<Lane<'a>>,
    amounts: Arc<Amounts>,
    /// For each server, the place in which it counts. Without this, each server is a place.
    place_of: Option<Vec<u32>>,
    /// For each block of lanes, the direction of the low slopes.
    directions: Vec<f32x8>,
    /// For each place and block.
    cells: Vec<Cell>,
    books: Vec<Book>,
}

/// What the search reads of a place: its two slopes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Cell([Ramp; 2]);

#[derive(Clone, Copy, Default)]
struct Ramp {
    /// How far past the start the place is; negative if short of it.
    gap: f32x8,
    factor: f32x8,
    linear: f32x8,
}

/// What a cell is refreshed from. The sums are `f64`, so that they don't drift.
#[derive(Clone, Copy, Default)]
struct Book {
    held: [f64; LANES],
    starts: [[f64; LANES]; 2],
    tolerances: [f32x8; 2],
}

impl Ramp {
    #[inline(always)]
    fn change(&self, gap: f32x8, by: f32x8) -> f32x8 {
        let (before, after) = (gap.fast_max(f32x8::ZERO), (gap + by).fast_max(f32x8::ZERO));
        // Far past the start, `after − before` would lose a small `by` to rounding.
        let moved =
            by.fast_max(-before) + gap.fast_min(f32x8::ZERO).fast_max(-by.fast_max(f32x8::ZERO));
        self.factor * moved * (after + before + self.linear)
    }
}

impl<'a> Balance<'a> {
    pub(super) fn new(
        lanes: Vec<Lane<'a>>,
        amounts: Arc<Amounts>,
        place_of: Option<Vec<u32>>,
        now: &Placement,
    ) -> Self {
        let (width, places) = (amounts.width, lanes.first().map_or(0, |lane| lane.targets.len()));
        let mut directions = vec![f32x8::ONE; width];
        let (mut cells, mut books) =
            (vec![Cell::default(); places * width], vec![Book::default(); places * width]);
        for (index, lane) in lanes.iter().enumerate() {
            let set = |vector: &mut f32x8, to: f64| {
                vector.as_mut_array()[index % LANES] = to.min(1e20) as f32
            };
            set(&mut directions[index / LANES], if lane.is_one_sided { 1.0 } else { -1.0 });
            for (place, target) in lane.targets.iter().enumerate() {
                let cell = place * width + index / LANES;
                for (side, Slope { start, factor, linear, tolerance }) in
                    [target.low, target.high].into_iter().enumerate()
                {
                    set(
                        &mut cells[cell].0[side].factor,
                        factor * lane.weight * lane.unit * lane.unit,
                    );
                    set(&mut cells[cell].0[side].linear, (linear / lane.unit).min(1e9));
                    set(&mut books[cell].tolerances[side], tolerance / lane.unit);
                    books[cell].starts[side][index % LANES] = (start / lane.unit).min(1e15);
                }
            }
        }
        let mut balance = Self { lanes, amounts, place_of, directions, cells, books };
        for (cell, held) in balance.count(now).into_iter().enumerate() {
            balance.books[cell].held = held;
            balance.refresh(cell, cell % width);
        }
        balance
    }

    #[inline(always)]
    fn place(&self, server: ServerId) -> usize {
        self.place_of.as_ref().map_or(server.index(), |places| places[server] as usize)
    }

    fn count(&self, now: &Placement) -> Vec<[f64; LANES]> {
        let (width, mut sums) = (self.amounts.width, vec![[0.0; LANES]; self.cells.len()]);
        for (region, server) in now.assigned() {
            for block in 0..width {
                add(&mut sums[self.place(server) * width + block], self.amounts.of(region, block));
            }
        }
        sums
    }

    #[inline]
    fn refresh(&mut self, cell: usize, block: usize) {
        let Book { held, starts, .. } = &self.books[cell];
        let past = |side: usize| {
            f32x8::from(std::array::from_fn(|lane| (held[lane] - starts[side][lane]) as f32))
        };
        self.cells[cell].0[0].gap = past(0) * self.directions[block];
        self.cells[cell].0[1].gap = past(1);
    }

    #[inline(always)]
    fn cell_change<const IS_TOLERANT: bool>(&self, place: usize, block: usize, by: f32x8) -> f32x8 {
        let cell = place * self.amounts.width + block;
        let [low, high] = &self.cells[cell].0;
        let [low_gap, high_gap] = match IS_TOLERANT {
            true => [
                low.gap - self.books[cell].tolerances[0],
                high.gap - self.books[cell].tolerances[1],
            ],
            false => [low.gap, high.gap],
        };
        low.change(low_gap, by * self.directions[block]) + high.change(high_gap, by)
    }

    /// The change in each lane of one block, by one or two moves.
    #[inline(always)]
    fn block_change<const IS_TOLERANT: bool>(&self, block: usize, moves: &[Move]) -> f32x8 {
        let amount = |step: &Move| self.amounts.of(step.region, block);
        let place = |server: Option<ServerId>| server.map(|server| self.place(server));
        let at = |place: Option<usize>, by| match place {
            Some(place) => self.cell_change::<IS_TOLERANT>(place, block, by),
            None => f32x8::ZERO,
        };
        let transfer = |step: &Move, amount: f32x8| match (place(step.from), place(step.to)) {
            (from, to) if from == to => f32x8::ZERO,
            (from, to) => at(from, -amount) + at(to, amount),
        };
        match moves {
            [only] => transfer(only, amount(only)),
            [a, b] if (a.from, a.to) == (b.to, b.from) => transfer(a, amount(a) - amount(b)),
            _ => {
                let mut touched = ArrayVec::<(Option<usize>, f32x8), 4>::new();
                for step in moves {
                    for (place, by) in
                        [(place(step.from), -amount(step)), (place(step.to), amount(step))]
                    {
                        match touched.iter_mut().find(|known| known.0 == place) {
                            Some(known) => known.1 += by,
                            None => touched.push((place, by)),
                        }
                    }
                }
                touched.iter().fold(f32x8::ZERO, |sum, &(place, by)| sum + at(place, by))
            }
        }
    }

    /// The weighted change of all lanes. A tolerant one overlooks what the trigger does.
    #[inline(always)]
    pub(super) fn change<const IS_TOLERANT: bool>(&self, moves: &[Move]) -> f64 {
        let mut total = 0.0;
        for block in 0..self.amounts.width {
            // Not `reduce_add`, whose order, and so whose rounding, depends on the processor.
            let [a, b, c, d, e, f, g, h] =
                self.block_change::<IS_TOLERANT>(block, moves).to_array();
            total += f64::from(((a + e) + (c + g)) + ((b + f) + (d + h)));
        }
        total
    }

    /// The weighted change of each cost.
    pub(super) fn itemize(&self, moves: &[Move], item: &mut impl FnMut(&'a str, f64)) {
        let (mut changes, mut sum) = ([0.0; LANES], 0.0);
        for (index, lane) in self.lanes.iter().enumerate() {
            if index % LANES == 0 {
                changes = self.block_change::<false>(index / LANES, moves).to_array();
            }
            sum += f64::from(changes[index % LANES]);
            if self.lanes.get(index + 1).is_none_or(|next| next.name != lane.name) {
                item(lane.name, std::mem::take(&mut sum));
            }
        }
    }

    pub(super) fn apply(&mut self, moves: &[Move]) {
        let width = self.amounts.width;
        for step in moves {
            for block in 0..width {
                let amount = self.amounts.of(step.region, block);
                for (server, by) in [(step.from, -amount), (step.to, amount)] {
                    let Some(server) = server else { continue };
                    let cell = self.place(server) * width + block;
                    add(&mut self.books[cell].held, by);
                    self.refresh(cell, block);
                }
            }
        }
    }

    /// What a place lacks of its fair shares, weighed as a surplus would be.
    pub(super) fn lack(&self, place: usize) -> f64 {
        let mut lack = 0.0;
        for (index, lane) in self.lanes.iter().enumerate() {
            let held = self.books[place * self.amounts.width + index / LANES].held[index % LANES];
            let target = &lane.targets[place];
            lack +=
                lane.weight * target.low.factor * (target.fair - held * lane.unit).max(0.0).powi(2);
        }
        lack
    }

    /// The costs as they have been tracked or, given a placement, as counted from scratch.
    pub(super) fn costs(&self, recount: Option<&Placement>) -> Vec<Cost<'a>> {
        let recounted = recount.map(|now| self.count(now));
        let held =
            |cell: usize| recounted.as_ref().map_or(&self.books[cell].held, |sums| &sums[cell]);
        let mut costs = Vec::<Cost>::new();
        for (index, lane) in self.lanes.iter().enumerate() {
            let mut value = 0.0;
            for (place, target) in lane.targets.iter().enumerate() {
                let in_units = held(place * self.amounts.width + index / LANES)[index % LANES];
                value += target.cost(in_units * lane.unit, lane.is_one_sided);
            }
            match costs.last_mut() {
                Some(last) if last.name == lane.name => last.value += value,
                _ => costs.push(Cost { name: lane.name, weight: lane.weight, value }),
            }
        }
        costs
    }
}

#[inline(always)]
fn add(sums: &mut [f64; LANES], amounts: f32x8) {
    for (sum, amount) in sums.iter_mut().zip(amounts.to_array()) {
        *sum += f64::from(amount);
    }
}
