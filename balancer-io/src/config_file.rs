use balancer_core::Config;

use crate::error::Error;
use crate::source::Source;

/// A config as read from a file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConfigFile {
    /// The settings, not yet validated.
    pub config: Config,
    /// Where they came from.
    pub source: Source,
    /// What the user should hear of, on standard error.
    pub warnings: Vec<Error>,
}
