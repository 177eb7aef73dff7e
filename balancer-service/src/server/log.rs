//! The one line and the one count for each call, and a failed round on the status page.

use tonic::transport::server::{TcpConnectInfo, TlsConnectInfo};
use tonic::{Code, Status};

use super::{answer::Answered, call::Call, group_id::GroupId};
use crate::wire::{Received, Rpc, code_name};

pub(super) fn call(call: &Call, request: Option<&Received>, outcome: Result<&Answered, &Status>) {
    let (rpc, took) = (call.rpc.name(), call.started.elapsed());
    let code = outcome.err().map_or(Code::Ok, Status::code);
    call.state.metrics.count_call(rpc, code, took);
    if let (Rpc::Plan | Rpc::StreamPlan, Some(request), Err(status)) = (call.rpc, request, outcome)
        && request.options.what_if.is_empty()
    {
        call.state.board.note_failure(&GroupId::of(&request.options), status.message());
    }

    macro_rules! line {
        ($level:ident, $($rest:tt)*) => {
            tracing::$level!(
                rpc,
                peer = call.peer,
                cluster = request.map(|request| request.options.cluster_id.as_str()),
                group = request.map(|it| it.options.group.as_str()).filter(|it| !it.is_empty()),
                servers = request.map(|request| request.snapshot.servers.len()),
                regions = request.map(|request| request.snapshot.regions.len()),
                what_if = request.and_then(|it| (!it.options.what_if.is_empty()).then_some(true)),
                call_ms = took.as_millis() as u64,
                $($rest)*
            )
        };
    }
    let answered = match outcome {
        Ok(answered) => answered,
        Err(status) if code == Code::Internal => {
            return line!(error, code = code_name(code), error = status.message(), "failed");
        }
        Err(status) => {
            return line!(warn, code = code_name(code), error = status.message(), "refused");
        }
    };
    let warnings = Some(answered.warnings.join(" ")).filter(|warnings| !warnings.is_empty());
    let Some(plan) = &answered.plan else { return line!(info, warnings, "answered") };
    line!(
        info,
        summary = answered.summary,
        moves = plan.moves.len(),
        stopped = %plan.stopped,
        why = plan.why,
        violations_before = plan.before.total_violations(),
        violations_after = plan.after.total_violations(),
        seed = plan.seed,
        steps = plan.steps,
        plan_ms = plan.elapsed_ms as u64,
        record = answered.record,
        warnings,
        "planned"
    );
}

/// The caller's address.
pub(super) fn peer(request: &http::Extensions) -> String {
    let tls = request.get::<TlsConnectInfo<TcpConnectInfo>>().map(TlsConnectInfo::get_ref);
    let address = tls.or(request.get()).and_then(TcpConnectInfo::remote_addr);
    address.map(|address| address.to_string()).unwrap_or_default()
}
