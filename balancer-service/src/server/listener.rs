//! Accepts connections, each with the certificates of its moment, and serves routes on them.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::{sync::mpsc, time::sleep, time::timeout};
use tokio_rustls::TlsAcceptor;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::service::Routes;
use tonic::transport::server::{Connected, Server};

use super::state::State;
use crate::error::SetupError;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Out of file descriptors, trying again at once would only spin.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
/// Pings find a caller that has vanished without closing, and so end its search.
const PING_INTERVAL: Duration = Duration::from_secs(30);
const STREAM_WINDOW_BYTES: u32 = 2 << 20;
const FRAME_BYTES: u32 = 256 << 10;
/// Beyond the calls that are admitted, so that a refusal or a health check never waits for them.
const SPARE_STREAMS: u32 = 100;

pub(super) struct Listener {
    socket: TcpListener,
    pub(super) address: SocketAddr,
}

impl Listener {
    pub(super) async fn bind(address: SocketAddr) -> Result<Self, SetupError> {
        let refusal =
            |cause| SetupError::unavailable(format!("can't listen on {address}: {cause}"));
        let socket = TcpListener::bind(address).await.map_err(refusal)?;
        Ok(Self { address: socket.local_addr().map_err(refusal)?, socket })
    }

    /// Serves until the service drains and the last connection has closed.
    pub(super) async fn serve(self, state: Arc<State>, routes: Routes, http1: bool) {
        let calls = state.options.limits.calls() as u32;
        let server = Server::builder()
            .accept_http1(http1)
            .http2_keepalive_interval(Some(PING_INTERVAL))
            .max_frame_size(FRAME_BYTES)
            .max_concurrent_streams(calls + SPARE_STREAMS)
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(STREAM_WINDOW_BYTES * (calls + 1));
        if state.loaded.load().secrets.tls.is_none() {
            return self.run(&state, server, routes, |socket| async { Ok(socket) }).await;
        }
        let handshake = |socket| {
            let config = state.loaded.load().secrets.tls.clone().expect("a reload keeps TLS on");
            let handshake = timeout(HANDSHAKE_TIMEOUT, TlsAcceptor::from(config).accept(socket));
            async { handshake.await? }
        };
        self.run(&state, server, routes, handshake).await;
    }

    async fn run<C, F>(
        self,
        state: &State,
        server: Server,
        routes: Routes,
        open: impl Fn(TcpStream) -> F,
    ) where
        C: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static,
        F: Future<Output = io::Result<C>> + Send + 'static,
    {
        let (opened, connections) = mpsc::channel(1);
        let accept = async move {
            loop {
                match self.socket.accept().await {
                    Ok((socket, peer)) => {
                        _ = socket.set_nodelay(true);
                        tokio::spawn(hand_over(open(socket), peer, opened.clone()));
                    }
                    Err(cause) => {
                        tracing::error!(error = %cause, "can't accept a connection");
                        sleep(ACCEPT_RETRY).await;
                    }
                }
            }
        };
        let connections = ReceiverStream::new(connections).map(Ok::<_, io::Error>);
        let draining = state.draining.cancelled();
        let serve = server.serve_with_incoming_shutdown(routes.prepare(), connections, draining);
        if let (_, Err(cause)) = tokio::join!(state.draining.run_until_cancelled(accept), serve) {
            tracing::error!(error = %cause, "serving failed");
        }
    }
}

async fn hand_over<C>(
    opening: impl Future<Output = io::Result<C>>,
    peer: SocketAddr,
    opened: mpsc::Sender<C>,
) {
    match opening.await {
        Ok(connection) => _ = opened.send(connection).await,
        // A load balancer's probe connects and leaves.
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {}
        Err(cause) => tracing::warn!(%peer, error = %cause, "the TLS handshake failed"),
    }
}
