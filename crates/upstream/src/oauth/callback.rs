//! The loopback address to which the issuer sends the browser back.

use std::net::Ipv4Addr;

use axum::Router;
use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONNECTION, X_CONTENT_TYPE_OPTIONS};
use axum::routing::get;
use oauth2::CsrfToken;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use url::form_urlencoded;

use super::error::Error;

const PATH: &str = "/callback";
const MAX_QUERY_BYTES: usize = 16 * 1024;
const RECEIVED: &str =
    "mcpdeck has the answer. Close this tab, and see the outcome where you started the login.\n";
const UNEXPECTED: &str = "This is not the login that mcpdeck is waiting for.\n";

pub(super) struct Callback {
    listener: TcpListener,
    pub port: u16,
}

/// An authorization response with the right `state`.
pub(super) struct Answer {
    pub code: Option<String>,
    pub error: Option<String>,
    pub issuer: Option<String>,
}

pub(super) fn redirect_uri(port: Option<u16>) -> String {
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    format!("http://{}{port}{PATH}", Ipv4Addr::LOCALHOST)
}

impl Callback {
    /// Port 0 is any free one.
    pub async fn bind(port: u16) -> Result<Self, Error> {
        let failed = |error: std::io::Error| Error::CallbackPort { port, cause: error.to_string() };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        Ok(Self { port: listener.local_addr().map_err(failed)?.port(), listener })
    }

    /// Any web page can send the browser here, so a request without the `state` changes nothing.
    pub async fn answer(self, state: &CsrfToken) -> Result<Answer, Error> {
        // Comparing digests tells nothing by its timing.
        let expected = Sha256::digest(state.secret());
        let (sender, mut answers) = mpsc::channel(1);
        let page = move |RawQuery(query): RawQuery| async move {
            let query = query.filter(|query| query.len() <= MAX_QUERY_BYTES).unwrap_or_default();
            let field = |name: &str| {
                let found = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name);
                found.map(|(_, value)| value.into_owned())
            };
            let headers =
                [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CONNECTION, "close")];
            let answer = Answer { code: field("code"), error: field("error"), issuer: field("iss") };
            let is_expected = field("state").is_some_and(|state| Sha256::digest(state) == expected);
            if is_expected && sender.try_send(answer).is_ok() {
                (StatusCode::OK, headers, RECEIVED)
            } else {
                (StatusCode::BAD_REQUEST, headers, UNEXPECTED)
            }
        };
        tokio::select! {
            Some(answer) = answers.recv() => Ok(answer),
            _ = axum::serve(self.listener, Router::new().route(PATH, get(page))).into_future() => {
                Err(Error::failed("wait for the browser", "the listener has closed"))
            }
        }
    }
}
