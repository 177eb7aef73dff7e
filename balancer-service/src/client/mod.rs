//! Calls the service with the library's own types.

mod connection;
mod error;

use std::time::Duration;

use balancer_core::{ClusterExplanation, Plan, RegionExplanation, RegionMove, Snapshot, Verdict};
use prost::{Message, bytes::Bytes};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status, metadata::AsciiMetadataValue, transport::Channel};

pub use connection::Credentials;
pub use error::CallError;
use error::root_cause;

use crate::call::{Answer, CallOptions};
use crate::error::SetupError;
use crate::wire::{self, Question, RawCodec, Response, Rpc};

/// Parts that are encoded ahead of the network.
const PARTS_AHEAD: usize = 4;
/// The longest deadline that gRPC can state is far beyond this; so is any plan.
const LONGEST_TIMEOUT: Duration = Duration::from_hours(24 * 365);

/// A client of the service. Clones share one connection, which is made again if it breaks.
#[derive(Debug, Clone)]
pub struct Client {
    channel: Channel,
    authorization: Option<AsciiMetadataValue>,
    timeout: Option<Duration>,
}

impl Client {
    /// A client of the service at `url`. It needs a Tokio runtime, and connects at the first call.
    pub fn new(url: &str, credentials: &Credentials) -> Result<Self, SetupError> {
        let (channel, authorization) = credentials.channel(url)?;
        Ok(Self { channel, authorization, timeout: None })
    }

    /// Gives each call this long. The service then returns the best plan so far, in time.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout.min(LONGEST_TIMEOUT)), ..self }
    }

    /// Plans moves, for a cluster of any size. Dropping the future stops the search.
    pub async fn plan(
        &self,
        snapshot: &Snapshot,
        options: &CallOptions,
    ) -> Result<Answer<Plan>, CallError> {
        let parts = wire::encode_in_parts(snapshot, options);
        self.call(Rpc::StreamPlan, parts).await
    }

    /// Judges a snapshot, and `moves` on it one by one.
    pub async fn check(
        &self,
        snapshot: &Snapshot,
        moves: &[RegionMove],
        options: &CallOptions,
    ) -> Result<Answer<Verdict>, CallError> {
        let request = wire::encode_whole(snapshot, options, moves, Question::default());
        self.call(Rpc::Check, [request]).await
    }

    /// Says why the cluster would or would not be disturbed.
    pub async fn explain(
        &self,
        snapshot: &Snapshot,
        options: &CallOptions,
    ) -> Result<Answer<ClusterExplanation>, CallError> {
        let request = wire::encode_whole(snapshot, options, &[], Question::default());
        self.call(Rpc::Explain, [request]).await
    }

    /// Says why `region` would or would not move to each server, or to the server `to`.
    pub async fn explain_region(
        &self,
        snapshot: &Snapshot,
        region: &str,
        to: Option<&str>,
        options: &CallOptions,
    ) -> Result<Answer<RegionExplanation>, CallError> {
        let question = Question { region: Some(region.into()), to: to.map(Into::into) };
        let request = wire::encode_whole(snapshot, options, &[], question);
        self.call(Rpc::Explain, [request]).await
    }

    async fn call<T: Response>(
        &self,
        rpc: Rpc,
        parts: impl IntoIterator<Item = Bytes>,
    ) -> Result<Answer<T>, CallError> {
        let (sender, receiver) = mpsc::channel(PARTS_AHEAD);
        let send = async move {
            for part in parts {
                if sender.send(part).await.is_err() {
                    break;
                }
            }
            drop(sender);
            std::future::pending().await
        };
        let expire = async {
            match self.timeout {
                Some(timeout) => tokio::time::sleep(timeout).await,
                None => std::future::pending().await,
            }
        };
        let response = tokio::select! {
            biased;
            () = expire => Err(Status::deadline_exceeded("no answer came in time")),
            response = self.exchange(rpc, ReceiverStream::new(receiver)) => response,
            never = send => never,
        }?;
        Ok(T::from_message(response).map_err(unreadable)?)
    }

    /// Sends the parts, and merges the responses.
    async fn exchange<M: Message + Default>(
        &self,
        rpc: Rpc,
        parts: ReceiverStream<Bytes>,
    ) -> Result<M, Status> {
        let mut request = Request::new(parts);
        if let Some(timeout) = self.timeout {
            request.set_timeout(timeout);
        }
        if let Some(header) = &self.authorization {
            request.metadata_mut().insert("authorization", header.clone());
        }
        let mut grpc =
            tonic::client::Grpc::new(self.channel.clone()).max_decoding_message_size(usize::MAX);
        grpc.ready().await.map_err(|error| Status::unavailable(root_cause(&error)))?;
        let path = rpc.path().parse().expect("a method's path is valid");
        let mut responses = grpc.streaming(request, path, RawCodec).await?.into_inner();
        let mut whole = M::default();
        while let Some(part) = responses.message().await? {
            whole.merge(&*part).map_err(unreadable)?;
        }
        Ok(whole)
    }
}

fn unreadable(why: impl std::fmt::Display) -> Status {
    Status::internal(format!("the answer can't be read: {why}"))
}
