use crate::call::CallOptions;

/// What has a history, metrics and records of its own: a cluster, or one server group of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupId {
    pub(super) cluster: String,
    /// Empty for the whole cluster.
    pub(super) group: String,
}

impl GroupId {
    pub(super) fn of(options: &CallOptions) -> Self {
        Self { cluster: options.cluster_id.clone(), group: options.group.clone() }
    }

    pub(super) fn group(&self) -> Option<&str> {
        Some(self.group.as_str()).filter(|group| !group.is_empty())
    }
}
