//! What the gRPC port serves at which path, and what needs the token.

use std::{sync::Arc, time::Duration};

use axum::extract::{self, Request};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::post;
use tonic::{Code, Status, service::Routes};
use tonic_health::{
    pb::health_server::HealthServer, server::HealthReporter, server::HealthService,
};

use super::{log, metrics::OTHER_RPC, serve::serve, state::State};
use crate::wire::{DESCRIPTORS, Rpc, code_name};

/// Requests for health and reflection hold one name.
const SMALL_MESSAGE_BYTES: usize = 4096;

pub(super) fn grpc(state: &Arc<State>, health: HealthReporter) -> Routes {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let current = reflection().build_v1().expect("the descriptors are compiled in");
    let older = reflection().build_v1alpha().expect("the descriptors are compiled in");
    let mut router = Routes::new(current.max_decoding_message_size(SMALL_MESSAGE_BYTES))
        .add_service(older.max_decoding_message_size(SMALL_MESSAGE_BYTES))
        .into_axum_router();
    for rpc in Rpc::ALL {
        let state = state.clone();
        router = router.route(&rpc.path(), post(move |request| serve(state, rpc, request)));
    }
    // Health comes after the guard: probes and load balancers have no token.
    let health = HealthServer::new(HealthService::from_health_reporter(health));
    Routes::from(router.layer(from_fn_with_state(state.clone(), require_token)))
        .add_service(health.max_decoding_message_size(SMALL_MESSAGE_BYTES))
}

async fn require_token(
    state: extract::State<Arc<State>>,
    request: Request,
    next: Next,
) -> Response {
    if state.loaded.load().secrets.admits(request.headers()) {
        return next.run(request).await;
    }
    let known = Rpc::ALL.into_iter().find(|rpc| rpc.path() == request.uri().path());
    let (rpc, code) = (known.map_or(OTHER_RPC, Rpc::name), Code::Unauthenticated);
    let error = "a missing or wrong token. Send `authorization: Bearer TOKEN`.";
    state.metrics.count_call(rpc, code, Duration::ZERO);
    let peer = log::peer(request.extensions());
    tracing::warn!(rpc, peer, code = code_name(code), error, "refused");
    Status::new(code, error).into_http()
}
