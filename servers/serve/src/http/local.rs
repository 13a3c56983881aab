//! Keeps web pages out. A page can send requests to a loopback port, and can point its own domain at
//! one, but it cannot choose the `Origin` and `Host` that its browser sends. (`local-origin`)

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{HOST, ORIGIN};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// How the caller reached us, such as `http://localhost:8080`.
#[derive(Clone)]
pub(crate) struct Address(pub String);

pub(super) async fn only(State(port): State<u16>, mut request: Request, next: Next) -> Response {
    let own = ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{port}"));
    let as_own = |address: &[u8]| own.iter().find(|own| own.as_bytes().eq_ignore_ascii_case(address));

    let headers = request.headers();
    if headers.get_all(ORIGIN).iter().any(|origin| as_own(origin.as_bytes()).is_none()) {
        return (StatusCode::FORBIDDEN, "This server takes no requests from another Origin.").into_response();
    }
    let Some(address) = headers.get(HOST).and_then(|host| as_own(&[b"http://", host.as_bytes()].concat()))
    else {
        return (StatusCode::FORBIDDEN, "The Host must be 127.0.0.1 or localhost, with this server's port.")
            .into_response();
    };
    request.extensions_mut().insert(Address(address.clone()));
    next.run(request).await
}
