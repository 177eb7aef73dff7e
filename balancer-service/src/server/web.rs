//! What the metrics port serves: the metrics, and the status page.

use std::{net::IpAddr, sync::Arc};

use axum::extract::{self, Request};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{StatusCode, header, uri::Authority};
use tonic::service::Routes;

use super::state::State;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// A browser answers this one by asking its user.
const BASIC_CHALLENGE: &str =
    r#"Basic realm="region-balancer: the token is the password", charset="UTF-8""#;

type Shared = extract::State<Arc<State>>;

pub(super) fn routes(state: &Arc<State>) -> Routes {
    axum::Router::new()
        .route("/", get(status))
        .route("/metrics", get(metrics))
        .layer(from_fn_with_state(state.clone(), require_token))
        .with_state(state.clone())
        .into()
}

async fn require_token(state: Shared, request: Request, next: Next) -> Response {
    if state.loaded.load().secrets.admits_reader(request.headers()) {
        return next.run(request).await;
    }
    let challenges =
        [(header::WWW_AUTHENTICATE, "Bearer"), (header::WWW_AUTHENTICATE, BASIC_CHALLENGE)];
    let help = "Give the service's token: as `Authorization: Bearer TOKEN` or, in a browser, as \
                the password, with any user name.\n";
    (StatusCode::UNAUTHORIZED, axum::response::AppendHeaders(challenges), help).into_response()
}

async fn metrics(state: Shared) -> Response {
    let page = state.metrics.page(&state.admission, &state.histories, &state.board);
    ([(header::CONTENT_TYPE, OPEN_METRICS)], page).into_response()
}

async fn status(state: Shared, request: Request) -> Response {
    if state.options.security.relies_on_loopback() && !is_addressed_locally(&request) {
        let help = "Without a token, this page opens only at localhost or at an IP address. Use one \
                    of those, or start the service with --token-file or --trusted-network.\n";
        return (StatusCode::FORBIDDEN, help).into_response();
    }
    let query = request.uri().query().unwrap_or_default().as_bytes();
    let value = |name| form_urlencoded::parse(query).find(|(key, _)| key == name).map(|it| it.1);
    let (cluster, group) = (value("cluster"), value("group").unwrap_or_default());
    let page = state.board.page(cluster.as_deref().map(|cluster| (cluster, &*group)));
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    ];
    (headers, page).into_response()
}

/// The page has row keys. A web site that points its own name at this machine must not get a
/// visitor's browser to read them.
fn is_addressed_locally(request: &Request) -> bool {
    let header = request.headers().get(header::HOST);
    let header = header.map(|host| Authority::try_from(host.as_bytes()).ok());
    // Every browser names the host.
    let Some(authority) = request.uri().authority().cloned().map(Some).or(header) else {
        return true;
    };
    authority.is_some_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok()
    })
}
