//! How the server starts, reloads and stops.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use balancer_conditionals::Registry;
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;
use tonic_health::{ServingStatus, server::HealthReporter};

use super::state::{Loaded, State};
use super::{listener::Listener, options::Options, routes, web};
use crate::error::SetupError;
use crate::wire::SERVICE;

/// For plans that were cut short to be finished and sent, and again for files to be written.
const WIND_DOWN: Duration = Duration::from_secs(10);
/// For the last bytes to leave. A health watch would hold its connection open for ever.
const LINGER: Duration = Duration::from_secs(1);
const SWEEP_INTERVAL: Duration = Duration::from_mins(1);

/// A running service. Dropping it stops it at once; [`Server::stop`] is gentler.
pub struct Server {
    state: Arc<State>,
    health: HealthReporter,
    listeners: TaskTracker,
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
}

impl Server {
    /// Reads the files, listens, and serves `registry`'s rules on the current Tokio runtime.
    pub async fn start(options: Options, registry: Registry) -> Result<Self, SetupError> {
        let loaded = Loaded::read(&options, &registry, None)?;
        let grpc = Listener::bind(options.listen).await?;
        let scraped = match options.metrics_listen {
            Some(address) => Some(Listener::bind(address).await?),
            None => None,
        };
        let state = Arc::new(State::new(options, registry, loaded)?);
        let server = Self {
            state: state.clone(),
            health: HealthReporter::new(),
            listeners: TaskTracker::new(),
            address: grpc.address,
            metrics_address: scraped.as_ref().map(|listener| listener.address),
        };
        server.report(ServingStatus::Serving).await;
        let routes = routes::grpc(&state, server.health.clone());
        server.listeners.spawn(grpc.serve(state.clone(), routes, false));
        if let Some(listener) = scraped {
            server.listeners.spawn(listener.serve(state.clone(), web::routes(&state), true));
        }
        tokio::spawn(state.draining.clone().run_until_cancelled_owned(async move {
            loop {
                sleep(SWEEP_INTERVAL).await;
                state.histories.sweep();
                state.save_histories();
            }
        }));
        let metrics = server.metrics_address.map(tracing::field::display);
        tracing::info!(address = %server.address, metrics, "listening");
        Ok(server)
    }

    /// Where it serves gRPC.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves the metrics and the status page.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Reads the config, the token and the certificates again. If any is bad, all stay as they
    /// were. Running plans keep the config that they started with.
    pub fn reload(&self) -> Result<(), SetupError> {
        let state = &self.state;
        let running = state.loaded.load_full();
        let read = Loaded::read(&state.options, &state.registry, Some(&running.policy));
        let reloaded = read.map(|loaded| state.loaded.store(Arc::new(loaded)));
        state.metrics.reloads.count(reloaded.is_ok());
        match &reloaded {
            Ok(()) => tracing::info!("reloaded"),
            Err(error) => tracing::error!(%error, "kept the old config"),
        }
        reloaded
    }

    /// Takes no more calls, and gives running plans the grace period. Then they are cut short, and
    /// their callers get the best plan so far.
    pub async fn stop(self) {
        let state = &self.state;
        self.report(ServingStatus::NotServing).await;
        state.draining.cancel();
        tracing::info!(running = state.admission.running(), "stopping");
        state.calls.close();
        if timeout(state.options.shutdown_grace, state.calls.wait()).await.is_err() {
            state.cut_short.cancel();
            if timeout(WIND_DOWN, state.calls.wait()).await.is_err() {
                tracing::error!(calls = state.calls.len(), "gave up on calls that do not end");
            }
        }
        self.listeners.close();
        _ = timeout(LINGER, self.listeners.wait()).await;
        let written = async {
            if let Some(saver) = &state.saver {
                saver.finish().await;
            }
            if let Some(recorder) = &state.recorder {
                recorder.finish().await;
            }
        };
        _ = timeout(WIND_DOWN, written).await;
        tracing::info!("stopped");
    }

    async fn report(&self, status: ServingStatus) {
        for service in ["", SERVICE] {
            self.health.set_service_status(service, status).await;
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.draining.cancel();
        self.state.cut_short.cancel();
    }
}
