//! The log is stderr: stdout carries protocol messages and nothing else. (`stdio-clean`,
//! `stderr-logging`) It holds no arguments, results, tokens or `baggage`, any of which may be private.

use std::fmt::Display;
use std::io::{Stderr, Write};
use std::sync::OnceLock;

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetMeta, MetaObject};

const MAX_VALUE: usize = 200;

/// Only a program opens it, so a server that runs inside a test stays quiet.
static LOG: OnceLock<Stderr> = OnceLock::new();

pub(crate) fn open() {
    LOG.get_or_init(std::io::stderr);
}

/// Unlike `eprintln!`, this does not panic when the host has closed stderr.
pub fn line(text: impl Display) {
    if let Some(mut log) = LOG.get() {
        let _ = log.write_all(format!("{text}\n").as_bytes());
    }
}

/// The fields that tie a line to the caller's trace. (`trace-context`)
pub fn trace_fields(meta: &MetaObject) -> String {
    field("traceparent", meta.get_traceparent()) + &field("tracestate", meta.get_tracestate())
}

/// Who asked for what. A legacy host names itself only in its handshake. (`server-info`)
pub(crate) fn received(message: &ClientJsonRpcMessage) {
    let ClientJsonRpcMessage::Request(message) = message else { return };
    let (request, meta) = (&message.request, message.request.get_meta());
    let (tool, client) = match request {
        ClientRequest::InitializeRequest(handshake) => (None, Some(handshake.params.client_info.clone())),
        ClientRequest::CallToolRequest(call) => (Some(&*call.params.name), meta.client_info()),
        _ => (None, meta.client_info()),
    };
    let client = client.map(|client| format!("{} {}", client.name, client.version));
    let fields = [("method", Some(request.method())), ("tool", tool), ("client", client.as_deref())];
    let fields = fields.map(|(name, value)| field(name, value)).concat();
    line(format_args!("request{fields}{}", trace_fields(meta)));
}

/// The value is the caller's text. Quoted and cut short, it cannot forge or flood lines.
fn field(name: &str, value: Option<&str>) -> String {
    value.map_or_else(String::new, |value| {
        format!(" {name}={:?}", &value[..value.floor_char_boundary(MAX_VALUE)])
    })
}
