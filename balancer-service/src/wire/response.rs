//! Each method's result as its response.

use balancer_core::{ClusterExplanation, Error, Path, Plan, RegionExplanation, Subject, Verdict};
use prost::{Message, bytes::Bytes};

use super::message::{self, explain_response::Explanation};
use super::mirror::Mirror;
use crate::call::Answer;

/// A quarter of the 4 MB that clients accept by default.
const PART_BYTES: usize = 1 << 20;

/// A result of the library that is a whole response, with the warnings.
pub(crate) trait Response: Sized {
    type Message: Message + Default;

    fn to_message(&self, warnings: Vec<String>) -> Self::Message;

    fn from_message(message: Self::Message) -> Result<Answer<Self>, Error>;
}

pub(crate) fn encode_response(result: &impl Response, warnings: Vec<String>) -> Bytes {
    result.to_message(warnings).encode_to_vec().into()
}

/// A `PlanResponse` with all but the moves, and then some with moves alone.
pub(crate) fn plan_in_parts(plan: &Plan, warnings: Vec<String>, summary: String) -> Vec<Bytes> {
    let first = message::PlanResponse { plan: Some(plan.write()), warnings, summary };
    let mut parts = vec![Bytes::from(first.encode_to_vec())];
    let (mut batch, mut bytes) = (message::Plan::default(), 0);
    for (index, step) in plan.moves.iter().enumerate() {
        let step: message::RegionMove = step.write();
        bytes += step.encoded_len();
        batch.moves.push(step);
        if bytes >= PART_BYTES || index + 1 == plan.moves.len() {
            let plan = Some(std::mem::take(&mut batch));
            parts.push(message::PlanResponse { plan, ..Default::default() }.encode_to_vec().into());
            bytes = 0;
        }
    }
    parts
}

impl Response for Plan {
    type Message = message::PlanResponse;

    fn to_message(&self, warnings: Vec<String>) -> Self::Message {
        let plan = message::Plan { moves: self.moves.write(), ..self.write() };
        message::PlanResponse { plan: Some(plan), warnings, ..Default::default() }
    }

    fn from_message(response: Self::Message) -> Result<Answer<Self>, Error> {
        let mut plan = response.plan.ok_or_else(|| lacks("plan"))?;
        let moves = Vec::read(std::mem::take(&mut plan.moves))?;
        let mut value = Self::read(plan)?;
        value.moves = moves;
        Ok(Answer { value, warnings: response.warnings })
    }
}

impl Response for Verdict {
    type Message = message::CheckResponse;

    fn to_message(&self, warnings: Vec<String>) -> Self::Message {
        message::CheckResponse {
            before: self.before.write(),
            after: self.after.write(),
            unmet: self.unmet.write(),
            unsafe_moves: self.unsafe_moves.write(),
            warnings,
        }
    }

    #[allow(clippy::field_reassign_with_default)]
    fn from_message(response: Self::Message) -> Result<Answer<Self>, Error> {
        let message::CheckResponse { before, after, unmet, unsafe_moves, warnings } = response;
        let (before, after) = before.zip(after).ok_or_else(|| lacks("scores"))?;
        let mut value = Self::default();
        value.before = Mirror::read(before)?;
        value.after = Mirror::read(after)?;
        value.unmet = Mirror::read(unmet)?;
        value.unsafe_moves = Mirror::read(unsafe_moves)?;
        Ok(Answer { value, warnings })
    }
}

impl Response for ClusterExplanation {
    type Message = message::ExplainResponse;

    fn to_message(&self, warnings: Vec<String>) -> Self::Message {
        message::ExplainResponse { explanation: Some(Explanation::Cluster(self.write())), warnings }
    }

    fn from_message(response: Self::Message) -> Result<Answer<Self>, Error> {
        let Some(Explanation::Cluster(cluster)) = response.explanation else {
            return Err(lacks("explanation of the cluster"));
        };
        Ok(Answer { value: Self::read(cluster)?, warnings: response.warnings })
    }
}

impl Response for RegionExplanation {
    type Message = message::ExplainResponse;

    fn to_message(&self, warnings: Vec<String>) -> Self::Message {
        message::ExplainResponse { explanation: Some(Explanation::Region(self.write())), warnings }
    }

    fn from_message(response: Self::Message) -> Result<Answer<Self>, Error> {
        let Some(Explanation::Region(region)) = response.explanation else {
            return Err(lacks("explanation of the region"));
        };
        Ok(Answer { value: Self::read(region)?, warnings: response.warnings })
    }
}

fn lacks(part: &str) -> Error {
    Error::new(Subject::Bug, Path::default(), format!("it has no {part}"))
}
