//! HTTP responses: one JSON body where that is enough, else an event stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response as HttpResponse};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use mcpdeck_protocol::{Json, Message, Response, RpcError};
use tokio::time::timeout;

/// After this much silence a comment goes out, so that no host or proxy gives the stream up.
pub(super) const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// A request that is not taken, with a JSON-RPC error that says why.
pub(super) struct Refusal {
    status: StatusCode,
    response: Box<Response>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: &str) -> Self {
        Self::of(status, Json::NULL, &RpcError::invalid_request(message))
    }

    pub fn of(status: StatusCode, id: Json, error: &RpcError) -> Self {
        Self { status, response: Box::new(Response::error(id, error)) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> HttpResponse {
        let mut response = json(self.status, *self.response);
        let header = match self.status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer realm=\"mcpdeck\"")),
            StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, "POST")),
            _ => None,
        };
        response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

pub(super) fn json(status: StatusCode, response: Response) -> HttpResponse {
    (status, [(CONTENT_TYPE, "application/json")], Message::from(response).encode()).into_response()
}

/// Each item is one message with its line end. The stream is dropped when the host disconnects.
pub(super) fn events(lines: impl Stream<Item = Vec<u8>> + Send + 'static) -> HttpResponse {
    let comment = || vec![Bytes::from_static(b": keep-alive\n\n")];
    let chunks = stream::unfold(Box::pin(lines), move |mut lines| async move {
        let chunks = match timeout(KEEP_ALIVE, lines.next()).await {
            Ok(line) => {
                vec![Bytes::from_static(b"event: message\ndata: "), line?.into(), Bytes::from_static(b"\n")]
            }
            Err(_) => comment(),
        };
        Some((chunks, lines))
    });
    let body = Body::from_stream(chunks.flat_map(stream::iter).map(Ok::<_, Infallible>));
    let headers = [
        (CONTENT_TYPE.as_str(), "text/event-stream"),
        (CACHE_CONTROL.as_str(), "no-cache"),
        ("x-accel-buffering", "no"),
    ];
    (headers, body).into_response()
}
