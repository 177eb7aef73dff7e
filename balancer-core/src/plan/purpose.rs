//! Finds the cost that each move is for.

use crate::evaluator::Evaluator;
use crate::model::ServerId;
use crate::search::Intent;
use crate::threads;

/// Sets each move's `cost`. None of the moves is made on the evaluator yet.
///
/// A move for cost is for what it would gain most in by itself. One that would gain nothing by
/// itself, such as the second half of a swap, makes up for another move and has that one's reason.
pub(super) fn find_purposes(start: &Evaluator, moves: &mut [Intent]) {
    let problem = start.problem();
    let own = threads::map(moves.len() > 4096, moves, |_, intent| largest_gain(start, intent));
    let price = problem.move_price();
    let mut purposes: Vec<_> =
        own.iter().map(|&(gain, cost)| (gain >= price).then_some(cost)).collect();
    let count = problem.weights.all().iter().position(|cost| cost.0 == "region_count");
    keep_net_moves(start, moves, &mut purposes, count);
    // For each server, the purpose of a move into it, and of one out of it.
    let mut known = vec![[None; 2]; problem.cluster.servers().len()];
    // The second pass reaches the far end of a chain of three moves.
    for _ in 0..2 {
        for (intent, &purpose) in moves.iter().zip(&purposes) {
            // A move for the count needs no other to make up for it.
            let purpose = purpose.filter(|&cost| Some(cost) != count);
            for (direction, server) in [intent.step.to, intent.step.from].into_iter().enumerate() {
                if let Some(server) = server {
                    known[server][direction] = known[server][direction].or(purpose);
                }
            }
        }
        let of = |server: Option<ServerId>, direction: usize| {
            server.and_then(|server| known[server][direction])
        };
        for (intent, purpose) in moves.iter().zip(&mut purposes) {
            *purpose =
                purpose.or_else(|| of(intent.step.to, 1)).or_else(|| of(intent.step.from, 0));
        }
    }
    // A move that gains nothing and has no partner still serves the plan's main aim.
    let main = own.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |&(_, cost)| cost);
    for ((intent, purpose), (gain, own)) in moves.iter_mut().zip(purposes).zip(own) {
        intent.cost = purpose.unwrap_or(if gain > 0.0 { own } else { main });
    }
}

/// No more moves are for the `count` than their servers lose and gain regions in all.
fn keep_net_moves(
    start: &Evaluator,
    moves: &[Intent],
    purposes: &mut [Option<usize>],
    count: Option<usize>,
) {
    let mut gains = vec![0i64; start.cluster().servers().len()];
    for intent in moves {
        for (server, gain) in [(intent.step.from, -1), (intent.step.to, 1)] {
            if let Some(server) = server {
                gains[server] += gain;
            }
        }
    }
    for (intent, purpose) in moves.iter().zip(purposes).filter(|(_, purpose)| **purpose == count) {
        let Some((from, to)) = intent.step.from.zip(intent.step.to) else { continue };
        if gains[from] < 0 || gains[to] > 0 {
            gains[from] += 1;
            gains[to] -= 1;
        } else {
            *purpose = None;
        }
    }
}

fn largest_gain(start: &Evaluator, intent: &Intent) -> (f64, usize) {
    let mut largest = (f64::NEG_INFINITY, "");
    start.costs().itemize(start.now(), &[intent.step], |name, change| {
        if -change > largest.0 {
            largest = (-change, name);
        }
    });
    let (gain, name) = largest;
    (gain, start.problem().weights.all().iter().position(|cost| cost.0 == name).unwrap_or(0))
}
