//! Gets a new access token without the user.

use std::sync::Arc;

use oauth2::TokenResponse;
use rmcp::transport::auth::{AuthError, ClientCredentialsConfig, JwtSigningAlgorithm, OAuthTokenResponse};
use secrecy::ExposeSecret;

use super::discovery::Discovery;
use super::enterprise;
use super::error::Error;
use super::record::{Access, Record};
use super::server::Server;
use super::settings::{Algorithm, Grant, PrivateKey};
use super::transport::Transport;

/// Why a token is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Expiry,
    Refusal,
}

/// The record may change even on a failure, since a refresh token is spent by its use.
pub(super) async fn renew(
    server: &Server,
    record: &mut Record,
    challenge: Option<&str>,
    reason: Reason,
) -> Result<(), Error> {
    let http = server.transport();
    let discover = async || Discovery::run(&server.url, challenge, &http).await;
    match &server.settings.grant {
        Grant::AuthorizationCode => {
            // A refusal is how a move to another issuer shows. Metadata that is only out of reach proves none.
            let has_moved = |found: Discovery| found.is_published && !record.is_from(&found.issuer);
            if reason == Reason::Refusal && discover().await.is_ok_and(has_moved) {
                return Err(server.login_needed());
            }
            refresh(server, record, &http).await
        }
        Grant::ClientCredentials { key } => {
            let found = published(discover().await?)?;
            *record = server.record_for(&found, record)?;
            let tokens = client_credentials(server, record, key.as_ref(), &found, &http).await;
            let tokens = tokens.map_err(|error| http.failure("get a token for the client", error))?;
            record.access = Some(Access::new(tokens.access_token().secret(), tokens.expires_in())?);
            Ok(())
        }
        Grant::Enterprise(provider) => {
            *record = server.record_for(&published(discover().await?)?, record)?;
            enterprise::obtain(server, provider, record, &http).await
        }
    }
}

/// A client's own credentials go to no endpoint that was only guessed.
pub(super) fn published(found: Discovery) -> Result<Discovery, Error> {
    if found.is_published { Ok(found) } else { Err(Error::NoOAuth) }
}

/// An answer without a refresh token leaves the old one valid (RFC 6749, section 6).
pub(super) fn take_tokens(record: &mut Record, tokens: &OAuthTokenResponse) -> Result<(), Error> {
    if let Some(token) = tokens.refresh_token() {
        record.refresh_token = Some(token.secret().clone());
    }
    record.access = Some(Access::new(tokens.access_token().secret(), tokens.expires_in())?);
    Ok(())
}

async fn refresh(server: &Server, record: &mut Record, http: &Transport) -> Result<(), Error> {
    let token = record.refresh_token.as_deref().ok_or_else(|| server.login_needed())?;
    let is_our_registration = server.settings.client_id.is_none();
    match server.endpoints(record, http)?.refresh(token).await {
        Ok(tokens) => take_tokens(record, &tokens),
        Err(error) if error.is_refusal(&["invalid_grant"]) => Err(server.login_needed()),
        Err(error) if is_our_registration && error.is_refusal(&["invalid_client", "unauthorized_client"]) => {
            record.client = None;
            Err(server.login_needed())
        }
        // Issuers do not agree on the code for a dead token, so the user is told what may help.
        Err(Error::Refused(code)) => Err(Error::failed(
            "renew the token",
            format!("the issuer refused with {code}; if that lasts, {}", server.login_needed()),
        )),
        Err(other) => Err(other),
    }
}

async fn client_credentials(
    server: &Server,
    record: &Record,
    key: Option<&PrivateKey>,
    found: &Discovery,
    http: &Arc<Transport>,
) -> Result<OAuthTokenResponse, AuthError> {
    let client_id = server.settings.client_id.clone().unwrap_or_default();
    let (scopes, resource) = (record.scopes.clone(), Some(record.resource.clone()));
    let config = match key {
        Some(key) => ClientCredentialsConfig::PrivateKeyJwt {
            client_id,
            signing_key: key.pem.expose_secret().into(),
            signing_algorithm: key.algorithm.into(),
            token_endpoint_audience: None,
            scopes,
            resource,
        },
        None => {
            let secret = server.settings.client_secret.as_ref();
            let client_secret = secret.map(|secret| secret.expose_secret().to_owned()).unwrap_or_default();
            ClientCredentialsConfig::ClientSecret { client_id, client_secret, scopes, resource }
        }
    };
    let mut manager = found.manager(&server.url, http).await?;
    manager.validate_client_credentials_metadata(&config)?;
    manager.configure_client_credentials(&config)?;
    // This future of rmcp's is not `Send`, so it gets a thread to itself.
    let runtime = tokio::runtime::Handle::current();
    let exchange = move || runtime.block_on(manager.exchange_client_credentials(&config));
    tokio::task::spawn_blocking(exchange)
        .await
        .map_err(|error| AuthError::InternalError(error.to_string()))?
}

impl From<Algorithm> for JwtSigningAlgorithm {
    fn from(algorithm: Algorithm) -> Self {
        match algorithm {
            Algorithm::Rs256 => Self::RS256,
            Algorithm::Rs384 => Self::RS384,
            Algorithm::Rs512 => Self::RS512,
            Algorithm::Es256 => Self::ES256,
            Algorithm::Es384 => Self::ES384,
        }
    }
}
