//! What is measured of a call and of a session.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mcpdeck_protocol::Revision;

use crate::context::TraceContext;
use crate::outbox::Outbox;

/// What was asked of which server. All text in it is redacted and short.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Operation {
    pub server: String,
    pub method: String,
    /// The tool or the prompt.
    pub target: Option<String>,
}

/// The other end: a host, or a server.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Peer {
    Host { name: String, revision: Revision, wire: Option<Wire> },
    Server { revision: Revision, wire: Wire, address: Option<(String, u16)> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wire {
    Stdio,
    Http,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ending {
    Ok,
    ToolError,
    RpcError(i64),
    /// The host cancelled or left.
    Cancelled,
    /// The server crashed, was out of reach or passed its `timeout`.
    NoAnswer,
}

/// A session of the legacy era that has ended.
pub struct Session {
    pub server: String,
    pub peer: Peer,
    pub ending: Ending,
    pub duration: Duration,
}

/// One side of a call: mcpdeck as the host's server, or as the server's client.
pub(crate) struct Leg {
    pub peer: Peer,
    pub ending: Ending,
    /// Since the call began.
    pub start: Duration,
    pub duration: Duration,
}

pub(crate) struct Trace {
    pub context: TraceContext,
    /// Of the leg with the host, and of the one with the server.
    pub span_ids: [[u8; 8]; 2],
    pub request_id: Option<String>,
    pub connection: Option<u64>,
}

pub(crate) struct EndedCall {
    pub operation: Operation,
    pub began_at: u64,
    pub with_host: Leg,
    pub with_server: Option<Leg>,
}

/// A call in flight.
pub struct CallSpan {
    outbox: Arc<Outbox>,
    began: Instant,
    call: EndedCall,
    /// None if the call is only measured.
    trace: Option<Trace>,
}

impl CallSpan {
    pub(crate) fn begin(outbox: Arc<Outbox>, operation: Operation, host: Peer) -> Self {
        let (with_host, began_at) = (Leg::new(host, Duration::ZERO), crate::now_nanos());
        let call = EndedCall { operation, began_at, with_host, with_server: None };
        Self { outbox, began: Instant::now(), call, trace: None }
    }

    /// Joins the host's trace or begins one, unless traces are off or the host's is not sampled.
    pub fn trace(
        &mut self,
        parent: Option<TraceContext>,
        request_id: Option<String>,
        connection: Option<u64>,
    ) {
        if self.outbox.takes_spans() && parent.as_ref().is_none_or(TraceContext::is_sampled) {
            let context = parent.unwrap_or_else(TraceContext::new_trace);
            let span_ids = [crate::random(), crate::random()];
            self.trace = Some(Trace { context, span_ids, request_id, connection });
        }
    }

    pub fn trace_id(&self) -> Option<String> {
        self.trace.as_ref().map(|trace| hex::encode(trace.context.trace_id))
    }

    /// The request goes to the server now. Gives the `traceparent` that it should carry.
    pub fn forward(&mut self, server: Peer) -> Option<String> {
        self.call.with_server = Some(Leg::new(server, self.began.elapsed()));
        self.trace.as_ref().map(|trace| trace.context.traceparent(trace.span_ids[1]))
    }

    /// The two endings differ where mcpdeck answers in the server's place.
    pub fn end(self, for_host: Ending, of_server: Ending) {
        let Self { outbox, began, mut call, trace } = self;
        let elapsed = began.elapsed();
        for (leg, ending) in [(Some(&mut call.with_host), for_host), (call.with_server.as_mut(), of_server)] {
            if let Some(leg) = leg {
                (leg.ending, leg.duration) = (ending, elapsed.saturating_sub(leg.start));
            }
        }
        outbox.add_call(call, trace);
    }
}

impl Leg {
    fn new(peer: Peer, start: Duration) -> Self {
        Self { peer, ending: Ending::Ok, start, duration: Duration::ZERO }
    }
}

impl EndedCall {
    pub fn legs(&self) -> impl Iterator<Item = &Leg> {
        std::iter::once(&self.with_host).chain(&self.with_server)
    }
}
