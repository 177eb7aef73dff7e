//! The fields of a request other than its snapshot and its moves.

use balancer_core::WhatIf;
use tonic::Status;

use super::config;
use super::message::{self, hbase_settings::PropertiesEntry};
use crate::call::{CallOptions, MasterSettings};

const MAX_ID_BYTES: usize = 256;

/// What `Explain` is asked about; by default, the cluster.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Question {
    pub(crate) region: Option<String>,
    pub(crate) to: Option<String>,
}

/// These fields have one number in all requests, and `ExplainRequest` has them all.
pub(super) type Fields = message::ExplainRequest;

pub(super) fn write(options: &CallOptions, question: Question) -> Fields {
    let entry = |(key, value)| PropertiesEntry { key, value };
    let hbase = options.hbase.clone().map(|hbase| message::HbaseSettings {
        properties: hbase.properties.into_iter().map(entry).collect(),
        local_hour: hbase.local_hour,
        heterogeneous_rules: hbase.heterogeneous_rules,
    });
    let mut what_if = message::WhatIf::default();
    for change in &options.what_if {
        match change {
            WhatIf::Drain(server) => what_if.drain.push(server.to_string()),
            WhatIf::DrainRack(rack) => what_if.drain_racks.push(rack.to_string()),
            WhatIf::Lose(server) => what_if.lose.push(server.to_string()),
            WhatIf::LoseRack(rack) => what_if.lose_racks.push(rack.to_string()),
            WhatIf::Add { count, like } => what_if.add.push(message::NewServers {
                count: u32::try_from(*count).unwrap_or(u32::MAX),
                like: like.to_string(),
            }),
            other => unreachable!("the .proto has no field for {other:?}"),
        }
    }
    Fields {
        snapshot: None,
        cluster_id: options.cluster_id.clone(),
        group: options.group.clone(),
        config: Some(config::write(&options.config)),
        enable: options.enable.clone(),
        hbase,
        ignore_service_config: options.ignore_service_config,
        what_if: Some(what_if),
        region: question.region,
        to: question.to,
    }
}

pub(super) fn read(fields: Fields) -> Result<(CallOptions, Question), Status> {
    for (key, id) in [("cluster_id", &fields.cluster_id), ("group", &fields.group)] {
        if id.len() > MAX_ID_BYTES {
            let problem = format!("{key}: longer than the limit of {MAX_ID_BYTES} bytes");
            return Err(Status::invalid_argument(problem));
        }
    }
    if let Some(hour @ 24..) = fields.hbase.as_ref().and_then(|hbase| hbase.local_hour) {
        let problem = format!("hbase.local_hour: {hour} is not an hour from 0 to 23");
        return Err(Status::invalid_argument(problem));
    }
    if fields.to.is_some() && fields.region.is_none() {
        return Err(Status::invalid_argument("to: it needs a `region` to move there"));
    }
    let hbase = fields.hbase.map(|hbase| MasterSettings {
        properties: hbase.properties.into_iter().map(|entry| (entry.key, entry.value)).collect(),
        local_hour: hbase.local_hour,
        heterogeneous_rules: hbase.heterogeneous_rules,
    });
    let options = CallOptions {
        cluster_id: fields.cluster_id,
        group: fields.group,
        config: config::read(fields.config.unwrap_or_default()),
        enable: fields.enable,
        ignore_service_config: fields.ignore_service_config,
        hbase,
        what_if: read_what_if(fields.what_if.unwrap_or_default()),
    };
    Ok((options, Question { region: fields.region, to: fields.to }))
}

fn read_what_if(message: message::WhatIf) -> Vec<WhatIf> {
    let mut changes = Vec::new();
    changes.extend(message.drain.into_iter().map(|server| WhatIf::Drain(server.into())));
    changes.extend(message.drain_racks.into_iter().map(|rack| WhatIf::DrainRack(rack.into())));
    changes.extend(message.lose.into_iter().map(|server| WhatIf::Lose(server.into())));
    changes.extend(message.lose_racks.into_iter().map(|rack| WhatIf::LoseRack(rack.into())));
    for new in message.add {
        changes.push(WhatIf::Add { count: new.count as usize, like: new.like.into() });
    }
    changes
}
