//! The names, units, buckets and attributes of OpenTelemetry's semantic conventions for MCP.

use mcpdeck_protocol::names::method;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue};

use crate::call::{Ending, Operation, Peer, Wire};

/// The upper bounds of the buckets, in seconds.
pub(crate) const BOUNDS: [f64; 14] =
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Instrument {
    ServerOperation,
    ClientOperation,
    ServerSession,
    ClientSession,
}

impl Instrument {
    pub const ALL: [Self; 4] =
        [Self::ServerOperation, Self::ClientOperation, Self::ServerSession, Self::ClientSession];

    pub fn name_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::ServerOperation => {
                ("mcp.server.operation.duration", "The time from a host's request to its answer.")
            }
            Self::ClientOperation => {
                ("mcp.client.operation.duration", "The time that a server took to answer a request.")
            }
            Self::ServerSession => ("mcp.server.session.duration", "The length of a host's session."),
            Self::ClientSession => ("mcp.client.session.duration", "The length of a session with a server."),
        }
    }
}

pub(crate) fn scope() -> Option<InstrumentationScope> {
    let (name, version) = ("mcpdeck".to_owned(), env!("CARGO_PKG_VERSION").to_owned());
    Some(InstrumentationScope { name, version, ..Default::default() })
}

pub(crate) fn span_name(Operation { method, target, .. }: &Operation) -> String {
    target.as_ref().map_or_else(|| method.clone(), |target| format!("{method} {target}"))
}

/// Those that spans and metrics share. A session has no method.
pub(crate) fn attributes(operation: &Operation, peer: &Peer, ending: Ending) -> Vec<KeyValue> {
    let mut all = vec![text("mcpdeck.server.name", &operation.server)];
    if !operation.method.is_empty() {
        all.push(text("mcp.method.name", &operation.method));
    }
    let is_tool_call = operation.method == method::CALL_TOOL;
    let target_key = if is_tool_call { "gen_ai.tool.name" } else { "gen_ai.prompt.name" };
    all.extend(operation.target.iter().map(|target| text(target_key, target)));
    all.extend(is_tool_call.then(|| text("gen_ai.operation.name", "execute_tool")));

    let (revision, wire) = match peer {
        Peer::Host { name, revision, wire } => {
            all.push(text("mcpdeck.client.name", name));
            (revision, *wire)
        }
        Peer::Server { revision, wire, address } => {
            if let Some((host, port)) = address {
                all.extend([
                    text("server.address", host),
                    pair("server.port", Value::IntValue((*port).into())),
                ]);
            }
            (revision, Some(*wire))
        }
    };
    all.push(text("mcp.protocol.version", revision));
    match wire {
        Some(Wire::Stdio) => all.push(text("network.transport", "pipe")),
        Some(Wire::Http) => {
            all.extend([text("network.transport", "tcp"), text("network.protocol.name", "http")])
        }
        None => {}
    }
    match ending {
        Ending::Ok => {}
        Ending::ToolError => all.push(text("error.type", "tool_error")),
        Ending::RpcError(code) => {
            all.extend([text("error.type", code), text("rpc.response.status_code", code)])
        }
        Ending::Cancelled => all.push(text("error.type", "cancelled")),
        Ending::NoAnswer => all.push(text("error.type", "no_answer")),
    }
    all
}

pub(crate) fn overflow() -> KeyValue {
    pair("otel.metric.overflow", Value::BoolValue(true))
}

pub(crate) fn text(key: &str, value: impl ToString) -> KeyValue {
    pair(key, Value::StringValue(value.to_string()))
}

fn pair(key: &str, value: Value) -> KeyValue {
    KeyValue { key: key.to_owned(), value: Some(AnyValue { value: Some(value) }), ..Default::default() }
}
