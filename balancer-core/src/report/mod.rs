//! What the planner, the checker and `explain` return. These are plain values; `words` has their
//! sentences.

mod advice;
mod explanation;
mod plan;
mod reason;
mod score;
mod words;

pub use advice::{Advice, AdviceKind};
pub use explanation::{Candidate, ClusterExplanation, Outcome, RegionExplanation, RuleVerdict};
pub use plan::{Dedicated, Plan, RegionMove, Stopped, TracePoint};
pub use reason::{Obstacle, Reason, ServerLoad, Source};
pub use score::{Peak, Score, ServerUsage, Unmet, UnsafeMove, Usage, Verdict};
pub use words::{amount_words, cost_words, load_words};
pub(crate) use words::{common_obstacle_words, describe_advice, sentence};
