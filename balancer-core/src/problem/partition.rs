//! Sorts regions into classes, by the sets that they are in.

use crate::model::{ClassId, IdMap, RegionSet};

pub(super) struct Partition {
    pub(super) class_of: Vec<ClassId>,
    /// For each class, the numbers of its sets, in rising order.
    pub(super) sets_of: Vec<Vec<usize>>,
}

/// A class while it is being refined: an earlier class, and one set more.
struct Refinement {
    parent: usize,
    set: usize,
}

impl Partition {
    /// It works on runs of regions that no set divides, so whole tables cost next to nothing.
    pub(super) fn new(regions: usize, sets: &[&RegionSet]) -> Self {
        let ends = sets.iter().flat_map(|set| set.ranges()).flat_map(|run| [run.start, run.end]);
        let mut cuts: Vec<_> = ends.chain([0, regions]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let run_at = |region| cuts.partition_point(|&cut| cut < region);

        const ROOT: usize = 0;
        let mut refinements = vec![Refinement { parent: ROOT, set: 0 }];
        let mut of_run = vec![ROOT; cuts.len() - 1];
        for (set, members) in sets.iter().enumerate() {
            let mut children = IdMap::default();
            for range in members.ranges() {
                for class in &mut of_run[run_at(range.start)..run_at(range.end)] {
                    let parent = *class;
                    *class = *children.entry(parent).or_insert_with(|| {
                        refinements.push(Refinement { parent, set });
                        refinements.len() - 1
                    });
                }
            }
        }

        let mut partition = Self { class_of: Vec::with_capacity(regions), sets_of: Vec::new() };
        let mut ids = IdMap::default();
        for (&last, &end) in of_run.iter().zip(&cuts[1..]) {
            let id = *ids.entry(last).or_insert_with(|| {
                let (mut sets, mut class) = (Vec::new(), last);
                while class != ROOT {
                    sets.push(refinements[class].set);
                    class = refinements[class].parent;
                }
                sets.reverse();
                partition.sets_of.push(sets);
                ClassId::new(partition.sets_of.len() - 1)
            });
            partition.class_of.resize(end, id);
        }
        partition
    }
}
