//! One call, from its admission to its answer. All work on it is done on a thread of its own.

use std::sync::Arc;

use axum::body::Body;
use http_body_util::{BodyStream, StreamBody};
use prost::bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio::time::timeout_at;
use tokio_stream::{Stream, StreamExt};
use tonic::{Code, Request, Response, Status, Streaming, server::Grpc};

use super::admission::{BYTES_PER_WIRE_BYTE, too_large, weight};
use super::call::{Call, catch_panic, too_late};
use super::{answer, log, state::State};
use crate::wire::{RawCodec, Received, Receiver, Rpc};

/// Serves any method as a stream each way. On the wire, a unary call is a stream of one.
pub(super) async fn serve(
    state: Arc<State>,
    rpc: Rpc,
    request: http::Request<Body>,
) -> http::Response<tonic::body::Body> {
    let largest = state.options.limits.max_memory / BYTES_PER_WIRE_BYTE;
    let peer = log::peer(request.extensions());
    let call = Arc::new(Call::new(state, rpc, peer, request.headers()));
    let metered = request.map(|body| {
        let call = call.clone();
        StreamBody::new(BodyStream::new(body).map(move |frame| {
            let frame = frame.map_err(|cause| Status::from_error(cause.into_inner()))?;
            let bytes = frame.data_ref().map_or(0, Bytes::len) as u64;
            call.memory.add(bytes * BYTES_PER_WIRE_BYTE).map(|()| frame)
        }))
    });
    let respond = tower::service_fn(move |request: Request<Streaming<Bytes>>| {
        respond(call.clone(), request.into_inner())
    });
    let largest = usize::try_from(largest).unwrap_or(usize::MAX);
    Grpc::new(RawCodec).max_decoding_message_size(largest).streaming(respond, metered).await
}

type Outcome = Result<Vec<Bytes>, Status>;

async fn respond(
    call: Arc<Call>,
    requests: Streaming<Bytes>,
) -> Result<Response<impl Stream<Item = Result<Bytes, Status>>>, Status> {
    let place = (call.state.admission.enter())
        .inspect_err(|refusal| log::call(&call, None, Err(refusal)))?;
    let in_flight = call.state.calls.token();
    // The transport drops this future when the caller cancels or its connection ends.
    let _abandon = call.abandoned.clone().drop_guard();
    let (reply, outcome) = oneshot::channel();
    let worker = call.clone();
    tokio::task::spawn_blocking(move || work(&worker, requests, place, reply));
    let outcome = match call.deadline {
        Some(deadline) => {
            timeout_at(deadline.for_refusal().into(), outcome).await.map_err(|_| too_late())?
        }
        None => outcome.await,
    };
    let parts = outcome.map_err(|_| Status::internal("the call's thread failed"))??;
    // The answer counts as memory, and holds up a shutdown, until it is sent.
    let held = (call, in_flight);
    Ok(Response::new(tokio_stream::iter(parts).map(move |part| {
        let _ = &held;
        Ok(part)
    })))
}

fn work(
    call: &Call,
    requests: Streaming<Bytes>,
    place: OwnedSemaphorePermit,
    reply: oneshot::Sender<Outcome>,
) {
    let mut received = None;
    let answered = catch_panic(|| answer::answer(call, received.insert(receive(call, requests)?)));
    let answered = answered.and_then(|answered| call.is_awaited().map(|()| answered));
    log::call(call, received.as_ref(), answered.as_ref());
    let outcome = answered.map(|answered| answered.parts);
    // Both before the reply, or the caller's next call could find the service full.
    call.memory.set(outcome.iter().flatten().map(|part| part.len() as u64).sum());
    drop(place);
    // Freeing the snapshot comes after, so that the caller does not wait for it.
    _ = reply.send(outcome);
    // Saving takes memory too, and can have the snapshot's.
    drop(received);
    call.state.save_histories();
}

fn receive(call: &Call, mut requests: Streaming<Bytes>) -> Result<Received, Status> {
    let limits = &call.state.options.limits;
    let mut next = || {
        let until = call.started + limits.upload_timeout;
        let waited = call.wait(async { timeout_at(until.into(), requests.message()).await })?;
        let slow = |_| Status::deadline_exceeded("the upload was too slow (--upload-timeout)");
        waited.map_err(slow)?.map_err(|status| match status.code() {
            Code::OutOfRange => too_large(limits.max_memory),
            Code::ResourceExhausted | Code::Unimplemented => status,
            _ => Status::cancelled(format!("the upload broke off: {}", status.message())),
        })
    };
    let mut receiver = Receiver::new(|item| call.memory.add(weight(item)));
    let mut whole = false;
    while let Some(message) = next()? {
        whole = match call.rpc {
            _ if whole => return Err(Status::invalid_argument("a message follows the last")),
            Rpc::StreamPlan => receiver.add_part(&message)?,
            _ => receiver.add(&message).map(|()| true)?,
        };
    }
    if !whole {
        call.is_awaited()?;
        let problem = "the request ended before its last part. Was it cut off? In a stream, set \
                           `last` on the last part.";
        return Err(Status::invalid_argument(problem));
    }
    receiver.finish()
}
