//! What each method does with its request.

use std::time::Instant;

use balancer_core::{Balancer, Config, Control, Plan, SampledRates, Stopped, WhatIf};
use balancer_view::PlanView;
use prost::bytes::Bytes;
use tokio::time::timeout_at;
use tonic::{Code, Status};

use super::call::{Call, catch_panic, too_late};
use super::{admission::weight, ceilings::Notices, group_id::GroupId, record::Record};
use crate::wire::{Received, Rpc, Size, encode_response, plan_in_parts, status_of};

/// The messages to send, and what the log says of them.
#[derive(Default)]
pub(super) struct Answered {
    pub(super) parts: Vec<Bytes>,
    pub(super) warnings: Vec<String>,
    pub(super) plan: Option<Plan>,
    pub(super) summary: String,
    pub(super) record: Option<String>,
}

pub(super) fn answer(call: &Call, request: &mut Received) -> Result<Answered, Status> {
    let state = &call.state;
    let (balancer, mut notices) = (state.loaded.load_full().policy)
        .balancer(&request.options, &state.options.ceilings, &state.registry)
        .map_err(status_of)?;
    let ready_by = call.deadline.map(|it| it.for_planner(request.snapshot.regions.len()));
    let _turn = match ready_by {
        Some(at) => {
            let turn = call.wait(async { timeout_at(at.into(), state.admission.turn()).await })?;
            turn.map_err(|_| too_late())?
        }
        None => call.wait(state.admission.turn())?,
    };
    // Other calls wait from here on, so all that follows counts against the ceiling.
    let ceiling = Instant::now() + state.options.ceilings.max_time;
    let deadline = ready_by.map_or(ceiling, |ready_by| ready_by.min(ceiling));
    let control = Control {
        deadline: Some(deadline),
        cancelled: Some(&|| call.is_cut_short()),
        ..Control::default()
    };
    let measured = add_history(call, request, balancer.config(), &mut notices)?;
    suppose(call, request, balancer.config(), deadline)?;

    let Received { snapshot, moves, question, .. } = &*request;
    let warnings = notices.warnings.clone();
    let response = match (call.rpc, &question.region) {
        (Rpc::Plan | Rpc::StreamPlan, _) => {
            return plan(call, request, &balancer, notices, control, ready_by, &measured);
        }
        (Rpc::Check, _) => {
            let verdict = balancer.check_with(snapshot, moves, control);
            encode_response(&verdict.map_err(|error| call.failure(error))?, notices.warnings)
        }
        (Rpc::Explain, Some(region)) => {
            let to = question.to.as_deref();
            let explanation = balancer.explain_region_with(snapshot, region, to, control);
            encode_response(&explanation.map_err(|error| call.failure(error))?, notices.warnings)
        }
        (Rpc::Explain, None) => {
            let explanation = balancer.explain_with(snapshot, control);
            encode_response(&explanation.map_err(|error| call.failure(error))?, notices.warnings)
        }
    };
    Ok(Answered { parts: vec![response], warnings, ..Answered::default() })
}

/// Returns what the history measured of each region, if it learned from the snapshot.
fn add_history(
    call: &Call,
    Received { snapshot, options, .. }: &mut Received,
    config: &Config,
    notices: &mut Notices,
) -> Result<Vec<SampledRates>, Status> {
    let id = GroupId::of(options);
    if id.cluster.is_empty() {
        return Ok(Vec::new());
    }
    if snapshot.taken_at.is_none() {
        notices.warnings.push("The snapshot has no taken_at, so no load history is used.".into());
    } else if matches!(call.rpc, Rpc::Plan | Rpc::StreamPlan) && options.what_if.is_empty() {
        return call.state.histories.observe(&id, snapshot, config).map_err(status_of);
    } else {
        call.state.histories.fill_in(&id, snapshot, config);
    }
    Ok(Vec::new())
}

fn suppose(
    call: &Call,
    Received { snapshot, options, .. }: &mut Received,
    config: &Config,
    deadline: Instant,
) -> Result<(), Status> {
    for change in &options.what_if {
        call.is_awaited()?;
        if Instant::now() > deadline {
            return Err(Status::deadline_exceeded(
                "the changes in what_if left no time for an answer",
            ));
        }
        if let WhatIf::Add { count, like, .. } = change {
            // Each new server is a copy, and its model may be large.
            let models = snapshot.servers.iter().filter(|server| {
                server.name == *like || server.host_name().eq_ignore_ascii_case(like)
            });
            let entries = models.map(|model| model.labels.0.len() + model.limits.0.len()).max();
            let each = weight(Size::Server) + weight(Size::Entries(entries.unwrap_or(0)));
            call.memory.add(each * balancer_core::MAX_SERVERS.min(*count) as u64)?;
        }
        snapshot.suppose(change, config).map_err(status_of)?;
    }
    Ok(())
}

/// `ready_by` is the deadline that the caller set.
fn plan(
    call: &Call,
    Received { snapshot, options, .. }: &Received,
    balancer: &Balancer,
    notices: Notices,
    control: Control<'_>,
    ready_by: Option<Instant>,
    measured: &[SampledRates],
) -> Result<Answered, Status> {
    let (state, id) = (&call.state, GroupId::of(options));
    let planned = catch_panic(|| balancer.plan_with_usage(snapshot, control).map_err(status_of));

    let supposed = !options.what_if.is_empty();
    // A failure of the planner is the record that its authors need most.
    let worth_keeping = planned.as_ref().err().is_none_or(|it| it.code() == Code::Internal);
    let record = state.recorder.as_ref().filter(|_| worth_keeping).and_then(|recorder| {
        recorder.keep(Record {
            id: &id,
            snapshot,
            config: balancer.config(),
            plan: planned.as_ref().ok().map(|(plan, _)| plan),
            supposed,
        })
    });
    let (plan, usage) = planned?;
    let view = PlanView::new(snapshot, balancer.config(), &plan, &usage);
    let summary = view.summary(id.group());
    state.metrics.count_run(&plan);
    if !supposed && call.is_awaited().is_ok() {
        state.histories.note_plan(&id, &view);
        state.board.note_round(&id, &view, measured);
    }
    let by_the_callers_deadline =
        plan.stopped == Stopped::TimeLimit && control.deadline == ready_by;
    let warnings =
        if by_the_callers_deadline { notices.warnings } else { notices.after(plan.stopped) };
    let parts = plan_in_parts(&plan, warnings.clone(), summary.clone());
    // Joining messages merges them.
    let parts = if call.rpc == Rpc::StreamPlan { parts } else { vec![parts.concat().into()] };
    Ok(Answered { parts, warnings, plan: Some(plan), summary, record })
}
