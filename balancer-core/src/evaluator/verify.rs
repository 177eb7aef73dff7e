//! Compares running counts with recounts, to name a rule or cost whose deltas are wrong.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{state::Evaluator, violations::Violations};
use crate::error::Error;
use crate::model::Move;

/// The search judges loads in `f32`.
const COST_TOLERANCE: f64 = 1e-4;

impl Evaluator<'_> {
    /// Takes random steps, allowed or not, and checks each.
    pub(crate) fn audit(&mut self, steps: usize) -> Result<(), Error> {
        let rng = &mut ChaCha8Rng::seed_from_u64(self.problem().config.seed);
        let regions: Vec<_> = self.cluster().regions().collect();
        let servers = self.cluster().live_servers().iter().copied();
        let places: Vec<_> = servers.map(Some).chain([None]).collect();
        for _ in 0..steps {
            let (count, mut moves) = (rng.random_range(1..=2), Vec::new());
            for &region in regions.sample(rng, count) {
                moves.push(self.now().moving(region, places.choose(rng).copied().flatten()));
            }
            if let [a, b] = &mut moves[..]
                && rng.random()
            {
                (a.to, b.to) = (b.from, a.from);
            }
            moves.retain(|step| step.from != step.to);
            self.apply_and_verify(&moves)?;
        }
        Ok(())
    }

    /// Makes the step, and then recounts everything.
    pub(crate) fn apply_and_verify(&mut self, moves: &[Move]) -> Result<(), Error> {
        let before = self.costs().total();
        let promised = before + self.cost_change(moves);
        self.apply(moves);
        let checked = self.verify_rules().and_then(|()| self.verify_costs(promised, before));
        checked.map_err(|error| {
            Error::bug(format!("after moving {}, {error}", self.cluster().describe_moves(moves)))
        })
    }

    fn verify_rules(&self) -> Result<(), Error> {
        let fresh = Violations::new(self.problem(), self.now());
        self.confirm(fresh.counts())?;
        let (running, is_compared) =
            (self.violations().guides(), self.violations().follows_guides());
        match (0..running.len()).find(|&rule| is_compared && running[rule] != fresh.guides()[rule])
        {
            Some(rule) => Err(self.wrong_deltas(rule, running[rule], fresh.guides()[rule])),
            None => Ok(()),
        }
    }

    /// Checks the running counts of the rules in force against recounted ones.
    pub(crate) fn confirm(&self, recounted: &[i64]) -> Result<(), Error> {
        for (rule, (&running, &recounted)) in
            self.violations().counts().iter().zip(recounted).enumerate()
        {
            if running != recounted && self.problem().rules[rule].is_in_force() {
                return Err(self.wrong_deltas(rule, running, recounted));
            }
        }
        Ok(())
    }

    fn wrong_deltas(&self, rule: usize, running: i64, recounted: i64) -> Error {
        Error::bug(format!(
            "the deltas of rule {:?} add up to {running}, but its recount is {recounted}. \
             Mend its `delta` or `apply`, or write it as a `Tally`.",
            self.problem().rules[rule].name()
        ))
    }

    fn verify_costs(&self, promised: f64, before: f64) -> Result<(), Error> {
        let (mut total, recounted) = (0.0, self.costs().recount(self.now()));
        for (running, fresh) in self.costs().tracked().iter().zip(recounted) {
            total += fresh.weight * fresh.value;
            if !is_close(running.value, fresh.value, 0.0) {
                return Err(Error::bug(format!(
                    "the deltas of cost {:?} add up to {}, but its recount is {}. Mend its `delta` or `apply`.",
                    running.name, running.value, fresh.value
                )));
            }
        }
        if is_close(total, promised, before) {
            Ok(())
        } else {
            Err(Error::bug(format!("the total cost should be {promised}, but is {total}")))
        }
    }
}

fn is_close(a: f64, b: f64, scale: f64) -> bool {
    (a - b).abs() <= COST_TOLERANCE * (10.0 + a.abs() + scale.abs())
}
