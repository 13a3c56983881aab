//! What a request must show before it is read: the right Host and Origin, a known name, the token.

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use percent_encoding::percent_decode_str;

use super::reply::Refusal;
use super::{HttpDoor, PATH_PREFIX};
use crate::doors::entrance::Entrance;

pub(super) fn admit(door: &HttpDoor, port: u16, request: &Parts) -> Result<Entrance, Refusal> {
    if !is_addressed_to_us(&request.headers, port) {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "This Host or Origin is not allowed"));
    }
    let name = request
        .uri
        .path()
        .strip_prefix(PATH_PREFIX)
        .map(|name| percent_decode_str(name.trim_end_matches('/')).decode_utf8_lossy());
    let entrance = name.and_then(|name| door.gateway.entrance(&name).ok());
    let entrance = entrance.ok_or_else(|| {
        Refusal::new(StatusCode::NOT_FOUND, "No server has this address; `mcpdeck url NAME` gives one")
    })?;
    let offered = request
        .headers
        .get(AUTHORIZATION)
        .and_then(|value| value.as_bytes().split_at_checked("Bearer ".len()));
    let has_token = offered.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case(b"Bearer ") && door.tokens.accepts(entrance.name(), token)
    });
    if door.needs_token() && !has_token {
        return Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "This endpoint needs its bearer token; `mcpdeck url NAME` gives it",
        ));
    }
    Ok(entrance)
}

/// A page from another site, also from another local port, has another Origin. After DNS rebinding it has another Host.
fn is_addressed_to_us(headers: &HeaderMap, port: u16) -> bool {
    let is_ours = |authority: &str| {
        let (host, given_port) = authority.rsplit_once(':').unwrap_or((authority, "80"));
        given_port.parse() == Ok(port)
            && ["127.0.0.1", "localhost", "[::1]"].iter().any(|own| host.eq_ignore_ascii_case(own))
    };
    let values = |name| headers.get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default());
    headers.contains_key(HOST)
        && values(HOST).all(is_ours)
        && values(ORIGIN).all(|origin| origin.strip_prefix("http://").is_some_and(is_ours))
}
