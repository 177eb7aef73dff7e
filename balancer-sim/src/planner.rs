//! Who answers a command's questions.

use balancer_core::{
    Balancer, ClusterExplanation, Control, Plan, RegionExplanation, Usage, Verdict,
};

use crate::{case::Case, failure::Failure};

/// A balancer, in this process or elsewhere.
pub(crate) trait Planner {
    /// With the plan's usage, if that comes at no cost.
    fn plan(&self, case: &Case, control: Control<'_>) -> Result<(Plan, Option<Usage>), Failure>;
    /// Judges the case's moves, or with none its snapshot.
    fn check(&self, case: &Case) -> Result<Verdict, Failure>;
    fn explain(&self, case: &Case) -> Result<ClusterExplanation, Failure>;
    fn explain_region(
        &self,
        case: &Case,
        region: &str,
        to: Option<&str>,
    ) -> Result<RegionExplanation, Failure>;
}

impl Planner for Balancer {
    fn plan(&self, case: &Case, control: Control<'_>) -> Result<(Plan, Option<Usage>), Failure> {
        let planned = self.plan_with_usage(&case.snapshot, control);
        planned.map(|(plan, usage)| (plan, Some(usage))).map_err(|error| case.blame(error))
    }

    fn check(&self, case: &Case) -> Result<Verdict, Failure> {
        self.check(&case.snapshot, &case.moves).map_err(|error| case.blame(error))
    }

    fn explain(&self, case: &Case) -> Result<ClusterExplanation, Failure> {
        self.explain(&case.snapshot).map_err(|error| case.blame(error))
    }

    fn explain_region(
        &self,
        case: &Case,
        region: &str,
        to: Option<&str>,
    ) -> Result<RegionExplanation, Failure> {
        self.explain_region(&case.snapshot, region, to).map_err(|error| case.blame(error))
    }
}
