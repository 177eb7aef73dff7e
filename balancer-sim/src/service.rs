//! `--service`: a running balancer-service answers in place of this process.

use std::time::Duration;

use balancer_conditionals::Registry;
use balancer_core::{
    ClusterExplanation, Config, Control, Path, Plan, RegionExplanation, Usage, Verdict,
};
use balancer_service::{Answer, CallError, CallOptions, Client, Credentials};
use serde_json::{Map, Value};
use tokio::runtime::{Builder, Runtime};

use crate::settings::{RuleFlags, Settings};
use crate::{case::Case, failure::Failure, planner::Planner, terminal};

/// How often to look for Ctrl-C.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
#[command(next_help_heading = "Service")]
#[command(mut_group("Credentials", |group| group.requires("service")))]
pub(crate) struct ServiceFlags {
    /// Ask this balancer-service, such as http://127.0.0.1:7450. Without --config, its own applies
    #[arg(long, value_name = "URL")]
    service: Option<String>,
    /// How long to wait for it. It answers with the best plan so far, in time
    #[arg(long, value_name = "TIME", default_value = "5m", requires = "service")]
    service_timeout: humantime::Duration,
    #[command(flatten)]
    credentials: Credentials,
}

impl ServiceFlags {
    /// What `rules` ask for. Refuses flags that can't be laid over the service's config.
    pub(crate) fn settings(&self, rules: &RuleFlags) -> Result<Settings, Failure> {
        if self.service.is_some() && rules.disables_without_config() {
            return Err(Failure::input(
                "--disable can't switch off a rule of the service's own config. Give a copy of \
                 that file with --config.",
            ));
        }
        rules.settings()
    }

    /// The service if one is named, or else this process.
    pub(crate) fn planner(
        &self,
        settings: &Settings,
        registry: &Registry,
    ) -> Result<Box<dyn Planner>, Failure> {
        let Some(url) = self.service.clone() else {
            return Ok(Box::new(settings.balancer(registry)?));
        };
        let runtime = (Builder::new_current_thread().enable_all().build())
            .map_err(|cause| Failure::Service(format!("can't start a client: {cause}")))?;
        let client = runtime.block_on(async { Client::new(&url, &self.credentials) });
        let client = client.map_err(Failure::input)?.with_timeout(*self.service_timeout);
        Ok(Box::new(Remote { url, runtime, client, options: options(settings) }))
    }
}

/// Flags win over a file, as in a local run. The file is the one given, or else the service's.
fn options(settings: &Settings) -> CallOptions {
    let whole = CallOptions::with_config(&settings.config);
    if settings.file.is_some() {
        return whole;
    }
    let mut config = whole.config;
    config.remove("conditionals");
    let defaults = balancer_io::config_keys(&Config::default());
    keep_flagged(&mut config, &defaults, &Path::default(), settings);
    let enable = settings.config.conditionals.iter().map(|on| on.rule.clone()).collect();
    CallOptions { config, enable, ..CallOptions::default() }
}

fn keep_flagged(
    keys: &mut Map<String, Value>,
    defaults: &Map<String, Value>,
    place: &Path,
    settings: &Settings,
) {
    keys.retain(|key, value| {
        let place = place.clone().key(key);
        match (value, defaults.get(key)) {
            (Value::Object(inner), Some(Value::Object(defaults))) => {
                keep_flagged(inner, defaults, &place, settings);
                !inner.is_empty()
            }
            (value, default) => {
                Some(&*value) != default || settings.flagged.iter().any(|(set, _)| *set == place)
            }
        }
    });
}

struct Remote {
    url: String,
    runtime: Runtime,
    client: Client,
    options: CallOptions,
}

impl Remote {
    fn ask<T>(
        &self,
        case: &Case,
        control: Control<'_>,
        call: impl Future<Output = Result<Answer<T>, CallError>>,
    ) -> Result<T, Failure> {
        let interrupted = async {
            while !control.cancelled.is_some_and(|cancelled| cancelled()) {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        };
        let outcome = self.runtime.block_on(async {
            tokio::select! {
                outcome = call => Some(outcome),
                () = interrupted => None,
            }
        });
        let failed = |why: String| Failure::Service(format!("the service at {}: {why}", self.url));
        match outcome {
            Some(Ok(Answer { value, warnings, .. })) => {
                warnings.iter().for_each(terminal::warn);
                Ok(value)
            }
            Some(Err(CallError::Refused(error))) => Err(case.blame(error)),
            Some(Err(error)) => Err(failed(error.to_string())),
            None => Err(failed("the call was interrupted, so there is no plan".into())),
        }
    }
}

impl Planner for Remote {
    fn plan(&self, case: &Case, control: Control<'_>) -> Result<(Plan, Option<Usage>), Failure> {
        Ok((self.ask(case, control, self.client.plan(&case.snapshot, &self.options))?, None))
    }

    fn check(&self, case: &Case) -> Result<Verdict, Failure> {
        let call = self.client.check(&case.snapshot, &case.moves, &self.options);
        self.ask(case, Control::default(), call)
    }

    fn explain(&self, case: &Case) -> Result<ClusterExplanation, Failure> {
        self.ask(case, Control::default(), self.client.explain(&case.snapshot, &self.options))
    }

    fn explain_region(
        &self,
        case: &Case,
        region: &str,
        to: Option<&str>,
    ) -> Result<RegionExplanation, Failure> {
        let call = self.client.explain_region(&case.snapshot, region, to, &self.options);
        self.ask(case, Control::default(), call)
    }
}
