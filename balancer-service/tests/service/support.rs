//! A server in this process, and clusters to send it.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{fmt::Debug, sync::Arc};

use balancer_conditionals::Registry;
use balancer_core::generate::{Kind, Recipe};
use balancer_core::{Config, Plan, Snapshot, forbid};
use balancer_service::proto::{self, balancer_client::BalancerClient};
use balancer_service::{Answer, CallError, CallOptions, Client, Credentials, Options, Server};
use clap::Parser;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::{net::TcpStream, task::JoinHandle, time::sleep};
use tonic::{Code, transport::Channel};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

/// Only a test that fails waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn cluster(servers: usize, regions: usize) -> Snapshot {
    Recipe { kind: Kind::ScaleOut, servers, regions, tables: 5, seed: 1 }.generate().unwrap()
}

pub(crate) fn small() -> Snapshot {
    cluster(6, 120)
}

pub(crate) fn overriding(config: Value) -> CallOptions {
    CallOptions { config: config.as_object().unwrap().clone(), ..CallOptions::default() }
}

pub(crate) fn enabling(rule: &str) -> CallOptions {
    CallOptions { enable: vec![rule.into()], ..CallOptions::default() }
}

pub(crate) fn named(cluster_id: &str) -> CallOptions {
    CallOptions { cluster_id: cluster_id.into(), ..CallOptions::default() }
}

pub(crate) fn in_group(cluster_id: &str, group: &str) -> CallOptions {
    CallOptions { group: group.into(), ..named(cluster_id) }
}

/// A search that outlasts any test.
pub(crate) fn endless() -> CallOptions {
    overriding(json!({"force": true, "threads": 1, "search": {"effort": 1e4}}))
}

pub(crate) fn library(config: Value) -> balancer_core::Balancer {
    Registry::builtin().balancer(serde_json::from_value::<Config>(config).unwrap()).unwrap()
}

/// Without the one field that differs from run to run.
pub(crate) fn timeless(mut plan: Plan) -> Plan {
    plan.elapsed_ms = 0.0;
    plan
}

pub(crate) fn library_plan(snapshot: &Snapshot, config: Value) -> Plan {
    timeless(library(config).plan(snapshot).unwrap())
}

#[track_caller]
pub(crate) fn assert_fails<T: Debug>(outcome: Result<T, CallError>, code: Code, part: &str) {
    let error = outcome.unwrap_err();
    assert!(error.code() == code && error.to_string().contains(part), "{error:?}");
}

pub(crate) async fn until(mut condition: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !condition().await {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        sleep(Duration::from_millis(2)).await;
    }
}

/// A scratch folder.
pub(crate) struct Files(TempDir);

impl Files {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> String {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }
}

/// Holds each plan that has the rule `gate` on, until it is opened.
#[derive(Default)]
pub(crate) struct Gate {
    open: AtomicBool,
    arrivals: AtomicUsize,
}

impl Gate {
    fn pass(&self) {
        self.arrivals.fetch_add(1, SeqCst);
        while !self.open.load(SeqCst) {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub(crate) fn open(&self) {
        self.open.store(true, SeqCst);
    }
}

/// Opens the gate when a test ends, so that a failure does not become a hang.
pub(crate) struct GateKeeper(pub(crate) Arc<Gate>);

impl Drop for GateKeeper {
    fn drop(&mut self) {
        self.0.open();
    }
}

pub(crate) const FREE_PORTS: [&str; 4] =
    ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];

pub(crate) fn options(flags: &[&str]) -> Options {
    Options::parse_from([&["balancer-service"], &FREE_PORTS[..], flags].concat())
}

/// A server with the built-in rules, and the rules `gate` and `panics`.
pub(crate) struct Service {
    pub(crate) server: Server,
    pub(crate) gate: GateKeeper,
    caller: Caller,
}

impl Service {
    pub(crate) async fn start(flags: &[&str]) -> Self {
        let gate = Arc::new(Gate::default());
        let held = gate.clone();
        let registry = Registry::builtin()
            .with(forbid("panics", |_, _, _| panic!("the rule is broken")))
            .with(forbid("gate", move |_, _, _| {
                held.pass();
                None
            }));
        let server = Server::start(options(flags), registry).await.unwrap();
        let caller = Caller::new(server.address(), server.metrics_address().unwrap());
        Self { server, gate: GateKeeper(gate), caller }
    }

    /// Starts a call, and returns once its plan is held at the gate.
    pub(crate) async fn hold_a_plan(&self) -> Pending {
        let call = self.spawn(small(), enabling("gate"));
        until(async || self.gate.0.arrivals.load(SeqCst) > 0).await;
        call
    }
}

impl std::ops::Deref for Service {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

pub(crate) type Pending = JoinHandle<Result<Answer<Plan>, CallError>>;

/// Calls a server that asks for no credentials.
pub(crate) struct Caller {
    pub(crate) client: Client,
    pub(crate) address: SocketAddr,
    metrics: SocketAddr,
}

impl Caller {
    pub(crate) fn new(address: SocketAddr, metrics: SocketAddr) -> Self {
        let client = Client::new(&address.to_string(), &Credentials::default()).unwrap();
        Self { client, address, metrics }
    }

    /// With a connection of its own.
    pub(crate) fn another(&self) -> Self {
        Self::new(self.address, self.metrics)
    }

    pub(crate) async fn plan(&self, snapshot: &Snapshot, options: &CallOptions) -> Plan {
        timeless(self.client.plan(snapshot, options).await.unwrap().value)
    }

    pub(crate) fn spawn(&self, snapshot: Snapshot, options: CallOptions) -> Pending {
        let client = self.client.clone();
        tokio::spawn(async move { client.plan(&snapshot, &options).await })
    }

    pub(crate) fn channel(&self) -> Channel {
        Channel::from_shared(format!("http://{}", self.address)).unwrap().connect_lazy()
    }

    /// The client that is generated from the .proto, with its default limits.
    pub(crate) fn stock(&self) -> BalancerClient<Channel> {
        BalancerClient::new(self.channel())
    }

    pub(crate) async fn is_healthy(&self, service: &str) -> bool {
        let request = HealthCheckRequest { service: service.into() };
        let response = HealthClient::new(self.channel()).check(request).await;
        response.is_ok_and(|response| response.get_ref().status().as_str_name() == "SERVING")
    }

    /// The whole HTTP response.
    pub(crate) async fn scrape(&self, headers: &str) -> String {
        self.http("GET /metrics", headers).await
    }

    /// The whole response of the metrics port to a method and a path.
    pub(crate) async fn http(&self, request: &str, headers: &str) -> String {
        let mut socket = TcpStream::connect(self.metrics).await.unwrap();
        socket.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n").as_bytes()).await.unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).await.unwrap();
        page
    }

    pub(crate) async fn metric(&self, series: &str) -> Option<f64> {
        let (page, series) = (self.scrape("").await, format!("region_balancer_{series} "));
        page.lines().find_map(|line| line.strip_prefix(&series)?.parse().ok())
    }

    pub(crate) async fn until_metric(&self, series: &str, value: f64) {
        until(async || self.metric(series).await == Some(value)).await;
    }
}

/// `count` regions on the first of the servers `a` and `b`, in the generated types.
pub(crate) fn lopsided(count: usize) -> proto::Snapshot {
    let server = |name: &str| proto::Server { name: name.into(), ..Default::default() };
    let region = |index| proto::Region {
        name: format!("r{index}"),
        table: "t".into(),
        server: Some("a".into()),
        ..Default::default()
    };
    let (servers, regions) = (vec![server("a"), server("b")], (0..count).map(region).collect());
    proto::Snapshot { servers, regions, ..Default::default() }
}

pub(crate) fn request(snapshot: proto::Snapshot) -> proto::PlanRequest {
    proto::PlanRequest { snapshot: Some(snapshot), ..Default::default() }
}

pub(crate) fn part(snapshot: proto::Snapshot, last: bool) -> proto::StreamPlanRequest {
    proto::StreamPlanRequest { part: Some(request(snapshot)), last }
}
