//! Who may call. Every program of every user can reach a loopback port, so being open is never the default.

use std::sync::Arc;

use anyhow::bail;
use axum::Router;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

use super::Address;
use crate::oauth::{Need, ResourceServer};
use crate::{Options, Principal, Scopes};

/// Other users can read a process's arguments, but not its environment. (`stdio-clean`)
const TOKEN_VARIABLE: &str = "MCPDECK_SERVER_TOKEN";
const MIN_TOKEN_LENGTH: usize = 16;

pub(super) enum Access {
    Open,
    /// The token's digest, so that the time a comparison takes tells nothing of the token.
    Token([u8; 32]),
    OAuth(Arc<ResourceServer>),
}

impl Access {
    pub fn choose(options: &Options, scopes: Scopes) -> anyhow::Result<Self> {
        if let Some(issuer) = &options.issuer {
            return Ok(Self::OAuth(Arc::new(ResourceServer::new(issuer.clone(), scopes)?)));
        }
        if options.no_auth {
            return Ok(Self::Open);
        }
        match std::env::var(TOKEN_VARIABLE).as_deref().map(str::trim) {
            Ok(token) if token.len() >= MIN_TOKEN_LENGTH => Ok(Self::Token(Sha256::digest(token).into())),
            _ => bail!(
                "every user of this machine can reach an HTTP port; set {TOKEN_VARIABLE} to a bearer token \
                 of {MIN_TOKEN_LENGTH} characters or more, give --issuer URL, or let them all in with --no-auth"
            ),
        }
    }

    pub fn metadata_routes(&self) -> Router {
        match self {
            Self::OAuth(server) => server.clone().metadata_routes(),
            Self::Open | Self::Token(_) => Router::new(),
        }
    }

    pub async fn admit(
        &self,
        headers: &HeaderMap,
        address: &Address,
        need: Need,
    ) -> Result<Principal, Response> {
        match (self, bearer_token(headers)) {
            (Self::OAuth(server), token) => server.admit(token, address, need).await,
            (Self::Open, _) => Ok(Principal::LOCAL),
            (Self::Token(digest), Some(token)) if Sha256::digest(token)[..] == digest[..] => {
                Ok(Principal::LOCAL)
            }
            (Self::Token(_), _) => {
                let why = format!("Send the server's {TOKEN_VARIABLE} as a bearer token.");
                Err((StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], why).into_response())
            }
        }
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("Bearer").then_some(token.trim())
}
