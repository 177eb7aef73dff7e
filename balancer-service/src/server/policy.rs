//! From the service's config and a request's overrides to a balancer.

use std::path::Path;

use balancer_conditionals::Registry;
use balancer_core::{Balancer, Config, Error, Profile, RuleConfig};
use balancer_io::hbase::{self, Settings, SiteFile, Surroundings};
use balancer_io::override_config;

use super::ceilings::{Ceilings, Notices};
use crate::call::CallOptions;
use crate::error::SetupError;

/// The service's own config.
#[derive(Debug, Default)]
pub(super) struct Policy {
    config: Config,
    /// An hbase-site.xml is mapped for each request, whose profile and hour decide what it means.
    site: Option<SiteFile>,
}

impl Policy {
    /// Reads the file, and makes sure that plans can be made with it.
    pub(super) fn load(
        file: Option<&Path>,
        registry: &Registry,
        running: Option<&Self>,
    ) -> Result<Self, SetupError> {
        let Some(file) = file else { return Ok(Self::default()) };
        // An empty file may replace the defaults, so that it never holds up new certificates.
        let has_settings = running.is_some_and(|running| running.config != Config::default());
        let site = hbase::is_site(file).then(|| SiteFile::read(file)).transpose()?;
        let read = match &site {
            Some(site) => site.config(Config::default(), None)?,
            None if has_settings => balancer_io::reread_config(file)?,
            None => balancer_io::read_config(file)?,
        };
        checked(read.config.clone(), registry).map_err(|error| read.source.blame(&error))?;
        read.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self { config: read.config, site })
    }

    fn own(&self, profile: Profile, hour: Option<u32>) -> Result<Config, Error> {
        let Some(site) = &self.site else { return Ok(self.config.clone()) };
        let read = site.config(Config { profile, ..Config::default() }, hour);
        read.map(|read| read.config).map_err(|error| {
            Error::config(Default::default(), format!("the service's config: {}", error.message))
        })
    }

    pub(super) fn balancer(
        &self,
        call: &CallOptions,
        ceilings: &Ceilings,
        registry: &Registry,
    ) -> Result<(Balancer, Notices), Error> {
        let hour = call.hbase.as_ref().and_then(|master| master.local_hour);
        let defaults = Config::default();
        let over = |own| {
            override_config(if call.ignore_service_config { &defaults } else { own }, &call.config)
        };
        // Multipliers must be mapped for the profile that will hold in the end.
        let profile = if ceilings.locks("profile") {
            self.config.profile
        } else {
            over(&self.config)?.profile
        };
        let own = &self.own(profile, hour)?;
        let (mut config, mut notices) = (over(own)?, Notices::default());
        if let Some(master) = &call.hbase {
            let settings = Settings::from_master(master.properties.iter().cloned());
            let rules_file = master.heterogeneous_rules.as_deref();
            let mapped =
                settings.apply(Config { profile, ..config }, Surroundings { hour, rules_file })?;
            // The mapper had to know the request's profile, but the request has the last word.
            config = override_config(&mapped.config, &call.config)?;
            notices.warnings = mapped.warnings;
        }
        for name in &call.enable {
            if !config.conditionals.iter().any(|on| on.rule == *name) {
                config.conditionals.push(RuleConfig::named(name));
            }
        }
        let config = ceilings.hold(config, own, &mut notices)?;
        Ok((checked(config, registry)?, notices))
    }
}

fn checked(config: Config, registry: &Registry) -> Result<Balancer, Error> {
    config.validate()?;
    registry.balancer(config)
}
