//! Streamable HTTP on the loopback interface.
//!
//! A request passes `local`, then `access`, then goes to rmcp. That compares the `Mcp-*` headers with
//! the body (`http-headers`), keeps sessions for legacy hosts only (`http-stateless`), and cancels a
//! modern call when its connection closes. (`cancellation`)

mod access;
mod local;
mod response;
mod sessions;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};
use rmcp::ServerHandler;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::access::Access;
pub(crate) use self::local::Address;
use self::sessions::Sessions;
use crate::oauth::Need;
use crate::{Connection, MAX_MESSAGE_BYTES, Options, Principal, Scopes, log};

pub(crate) const PATH: &str = "/mcp";

/// How long open responses get to finish when the server is told to stop.
const GRACE: Duration = Duration::from_secs(1);

struct Endpoint<H> {
    handler: Box<dyn Fn(Connection) -> H + Send + Sync>,
    /// Serves no one. It is asked for definitions, before the caller is known.
    definitions: H,
    access: Access,
    sessions: Sessions,
    keep_alive: Duration,
    closing: CancellationToken,
}

pub(crate) async fn serve<H: ServerHandler>(
    port: u16,
    options: &Options,
    scopes: Scopes,
    handler: impl Fn(Connection) -> H + Send + Sync + 'static,
) -> anyhow::Result<()> {
    let access = Access::choose(options, scopes)?;
    let stop = stop_signal()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| format!("cannot listen on 127.0.0.1:{port}; `--http 0` takes a free port"))?;
    let address = listener.local_addr()?;

    let closing = CancellationToken::new();
    let metadata = access.metadata_routes();
    let endpoint = Endpoint {
        definitions: handler(Connection { principal: Principal::LOCAL, closing: closing.clone() }),
        handler: Box::new(handler),
        access,
        sessions: Sessions::default(),
        keep_alive: options.keep_alive,
        closing: closing.clone(),
    };
    let routes = Router::new()
        .route(PATH, any(answer::<H>))
        .with_state(Arc::new(endpoint))
        .merge(metadata)
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(middleware::from_fn_with_state(address.port(), local::only));

    log::line(format_args!("listening on http://{address}{PATH}"));
    // Events are small writes, which the kernel would otherwise hold back.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let serving = axum::serve(listener, routes).with_graceful_shutdown(closing.clone().cancelled_owned());
    let stopped = async {
        stop.await;
        closing.cancel();
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = serving.into_future() => Ok(served?),
        () = stopped => Ok(()),
    }
}

async fn answer<H: ServerHandler>(
    State(endpoint): State<Arc<Endpoint<H>>>,
    Extension(address): Extension<Address>,
    head: Parts,
    body: Bytes,
) -> Response {
    // The type that rmcp parses, so the request that is admitted is the one that runs.
    let message = serde_json::from_slice::<ClientJsonRpcMessage>(&body).ok();
    let request = match &message {
        Some(ClientJsonRpcMessage::Request(message)) => Some(&message.request),
        _ => None,
    };
    let need = Need::of(request, &endpoint.definitions);
    let principal = match endpoint.access.admit(&head.headers, &address, need).await {
        Ok(principal) => principal,
        Err(refusal) => return refusal.into_response(),
    };
    message.iter().for_each(log::received);

    let sessions = endpoint.sessions.of(&principal);
    if matches!(request, Some(ClientRequest::InitializeRequest(_))) && sessions::is_full(&sessions).await {
        let why = "Too many sessions are open. End one with DELETE, or wait for an idle one to expire.";
        return (StatusCode::TOO_MANY_REQUESTS, why).into_response();
    }

    let (server, keep_alive) = (endpoint.definitions.get_info().server_info, endpoint.keep_alive);
    let connection = Connection { principal, closing: endpoint.closing.clone() };
    let service = StreamableHttpService::new(
        move || Ok((endpoint.handler)(connection.clone())),
        sessions,
        StreamableHttpServerConfig::default().with_sse_keep_alive(Some(keep_alive)),
    );
    let answering =
        async move { service.handle(Request::from_parts(head, Body::from(body))).await.map(Body::new) };
    response::with_server_info(response::kept_alive(answering, keep_alive).await, server)
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
