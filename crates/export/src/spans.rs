//! Calls as spans.

use std::sync::LazyLock;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, SpanFlags, Status};
use prost::Message;

use crate::call::{EndedCall, Ending, Leg, Trace};
use crate::conventions::{self, text};

/// Connections are numbered anew by each daemon. The id of an HTTP session is not used, since it lets one into it.
static SESSION_PREFIX: LazyLock<String> = LazyLock::new(|| hex::encode(crate::random::<8>()));

/// A server span for the host's request, and below it a client span if that went on to the server.
pub(crate) fn spans_of(call: &EndedCall, trace: &Trace) -> impl Iterator<Item = Span> {
    let span = |leg: &Leg, kind: SpanKind, id: [u8; 8], parent: Option<[u8; 8]>| {
        let start = call.began_at + leg.start.as_nanos() as u64;
        Span {
            trace_id: trace.context.trace_id.into(),
            span_id: id.into(),
            parent_span_id: parent.map(Vec::from).unwrap_or_default(),
            trace_state: trace.context.state.clone(),
            flags: u32::from(trace.context.flags) | SpanFlags::ContextHasIsRemoteMask as u32,
            name: conventions::span_name(&call.operation),
            kind: kind.into(),
            start_time_unix_nano: start,
            end_time_unix_nano: start + leg.duration.as_nanos() as u64,
            attributes: conventions::attributes(&call.operation, &leg.peer, leg.ending),
            status: (leg.ending != Ending::Ok)
                .then(|| Status { code: StatusCode::Error.into(), message: String::new() }),
            ..Span::default()
        }
    };
    let [outer_id, inner_id] = trace.span_ids;
    let mut outer = span(&call.with_host, SpanKind::Server, outer_id, trace.context.parent_id);
    if trace.context.parent_id.is_some() {
        outer.flags |= SpanFlags::ContextIsRemoteMask as u32;
    }
    let session = trace.connection.map(|number| format!("{}{number:016x}", *SESSION_PREFIX));
    outer.attributes.extend(session.map(|id| text("mcp.session.id", id)));
    outer.attributes.extend(trace.request_id.iter().map(|id| text("jsonrpc.request.id", id)));
    let inner = call.with_server.as_ref().map(|leg| span(leg, SpanKind::Client, inner_id, Some(outer_id)));
    std::iter::once(outer).chain(inner)
}

pub(crate) fn encode(resource: &Resource, spans: Vec<Span>) -> Vec<u8> {
    let scope_spans = vec![ScopeSpans { scope: conventions::scope(), spans, ..Default::default() }];
    let own = ResourceSpans { resource: Some(resource.clone()), scope_spans, ..Default::default() };
    ExportTraceServiceRequest { resource_spans: vec![own] }.encode_to_vec()
}
