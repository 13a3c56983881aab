//! What is added to rmcp's responses on their way out.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use rmcp::model::Implementation;
use serde_json::Value;
use tokio::time::timeout;

use crate::server_info;

const EVENT_STREAM: &str = "text/event-stream";
const DATA: &str = "data: ";

/// rmcp keeps a stream alive, but opens it only with a call's first message. For a call that is silent
/// for longer than `interval`, this opens the stream and sends comments until then. (`idle-timeouts`)
pub(super) async fn kept_alive(
    answering: impl Future<Output = Response> + Send + 'static,
    interval: Duration,
) -> Response {
    let mut answering = answering.boxed();
    if let Ok(response) = timeout(interval, &mut answering).await {
        return response;
    }
    let comment = || Body::from(":\n\n");
    let rest = stream::unfold(Some(answering), move |answering| async move {
        let mut answering = answering?;
        Some(match timeout(interval, &mut answering).await {
            Ok(response) => (as_events(response), None),
            Err(_) => (comment(), Some(answering)),
        })
    });
    let events = stream::iter([comment()]).chain(rest).flat_map(Body::into_data_stream);
    ([(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, "no-cache")], Body::from_stream(events)).into_response()
}

/// Results travel as events, and rmcp writes each event as one chunk.
pub(super) fn with_server_info(response: Response, server: Implementation) -> Response {
    if !is_event_stream(&response) {
        return response;
    }
    let named = move |chunk: &Bytes| {
        let mut message: Value = serde_json::from_slice(chunk.strip_prefix(DATA.as_bytes())?).ok()?;
        server_info::add_to(message.get_mut("result")?, &server);
        Some(event(message.to_string().as_bytes()))
    };
    response.map(|body| {
        Body::from_stream(body.into_data_stream().map_ok(move |chunk| named(&chunk).unwrap_or(chunk)))
    })
}

fn as_events(response: Response) -> Body {
    if is_event_stream(&response) {
        return response.into_body();
    }
    // An error that would have had a status of its own: one JSON message.
    Body::from_stream(response.into_body().into_data_stream().map_ok(|message| event(&message)))
}

fn event(message: &[u8]) -> Bytes {
    [DATA.as_bytes(), message, b"\n\n"].concat().into()
}

fn is_event_stream(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == EVENT_STREAM)
}
