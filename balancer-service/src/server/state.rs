//! What all calls share.

use std::sync::Arc;

use arc_swap::ArcSwap;
use balancer_conditionals::Registry;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::board::Board;
use super::{admission::Admission, histories::Histories, metrics::Metrics, options::Options};
use super::{policy::Policy, record::Recorder, saved::Saver, security::Secrets};
use crate::error::SetupError;

pub(super) struct State {
    pub(super) options: Options,
    pub(super) registry: Registry,
    pub(super) loaded: ArcSwap<Loaded>,
    pub(super) admission: Admission,
    pub(super) histories: Arc<Histories>,
    pub(super) saver: Option<Saver>,
    pub(super) board: Board,
    pub(super) metrics: Metrics,
    pub(super) recorder: Option<Recorder>,
    pub(super) calls: TaskTracker,
    /// No more plans start.
    pub(super) draining: CancellationToken,
    /// Running plans return what they have.
    pub(super) cut_short: CancellationToken,
}

impl State {
    pub(super) fn new(
        options: Options,
        registry: Registry,
        loaded: Loaded,
    ) -> Result<Self, SetupError> {
        let metrics = Metrics::new();
        let histories = Arc::new(Histories::new(&options.limits, options.state.is_some()));
        let saver = options.state.as_deref().map(|root| Saver::start(root, histories.clone()));
        Ok(Self {
            // First, so that a second service is refused before it touches the records.
            saver: saver.transpose()?,
            recorder: Recorder::start(
                &options.recording,
                &options.limits,
                metrics.records.clone(),
            )?,
            admission: Admission::new(&options.limits),
            histories,
            board: Board::new(options.metrics_listen.is_some(), &options.limits),
            loaded: ArcSwap::from_pointee(loaded),
            options,
            registry,
            metrics,
            calls: TaskTracker::new(),
            draining: CancellationToken::new(),
            cut_short: CancellationToken::new(),
        })
    }

    /// Has the histories that have changed written, in the background.
    pub(super) fn save_histories(&self) {
        if let Some(saver) = &self.saver {
            saver.wake();
        }
    }
}

/// All that comes from files. A reload replaces it whole, or not at all.
pub(super) struct Loaded {
    pub(super) policy: Policy,
    pub(super) secrets: Secrets,
}

impl Loaded {
    /// `running` is the policy that it is to replace.
    pub(super) fn read(
        options: &Options,
        registry: &Registry,
        running: Option<&Policy>,
    ) -> Result<Self, SetupError> {
        for address in options.metrics_listen.into_iter().chain([options.listen]) {
            options.security.permit(address)?;
        }
        let policy = Policy::load(options.config.as_deref(), registry, running)?;
        Ok(Self { policy, secrets: options.security.load()? })
    }
}
