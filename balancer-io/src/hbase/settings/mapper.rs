//! A config while settings are laid over it.

use balancer_core::Config;

use super::values::Reader;

pub(super) struct Mapper<'a> {
    pub(super) settings: Reader<'a>,
    pub(super) config: Config,
    pub(super) warnings: Vec<String>,
}
