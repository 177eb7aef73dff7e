//! `--report`. The pages themselves are `balancer-view`'s.

mod flag;
mod replay;

pub(crate) use flag::ReportFlag;
pub(crate) use replay::replay_page;
