//! Enterprise-managed authorization: an ID token buys an ID-JAG at the identity provider, and that buys the token.

use std::sync::Arc;

use oauth2::{ClientSecret, TokenResponse};
use rmcp::transport::auth::OAuthTokenResponse;
use rmcp::transport::auth::enterprise::{
    EmaAccessToken, EmaAuthorizationServer, EmaClientAuthentication, EmaError, EmaExchangeRequest,
    EmaExchangeStage,
};
use secrecy::ExposeSecret;
use url::Url;

use super::discovery::Metadata;
use super::endpoints::Endpoints;
use super::error::Error;
use super::record::{Access, Issuer, Record, SignIn};
use super::server::Server;
use super::settings::IdentityProvider;
use super::transport::Transport;

const FIND: &str = "find the identity provider";

/// The identity provider, which the user named and so may be anywhere.
pub(super) struct Provider<'a> {
    settings: &'a IdentityProvider,
    http: Arc<Transport>,
}

impl<'a> Provider<'a> {
    pub fn new(server: &Server, settings: &'a IdentityProvider) -> Result<Self, Error> {
        let url = Url::parse(&settings.issuer).map_err(|error| Error::failed(FIND, error))?;
        let http = Transport::new(&url, server.settings.allow_private_addresses);
        http.check(&url).map_err(|refusal| Error::failed(FIND, refusal))?;
        Ok(Self { settings, http })
    }

    pub async fn metadata(&self) -> Result<Metadata, Error> {
        let issuer = self.settings.issuer.trim_end_matches('/');
        let request = oauth2::http::Request::get(format!("{issuer}/.well-known/openid-configuration"));
        let request = request.body(Vec::new()).map_err(|error| Error::failed(FIND, error))?;
        let response = self.http.send(request).await.map_err(|error| Error::failed(FIND, error))?;
        let missing =
            |_| Error::failed(FIND, format!("it has no OpenID metadata (HTTP {})", response.status()));
        let metadata = Metadata(serde_json::from_slice(response.body()).map_err(missing)?);
        if metadata.issuer().id.trim_end_matches('/') != issuer {
            return Err(Error::failed(FIND, "its metadata names another issuer"));
        }
        Ok(metadata)
    }

    pub fn endpoints<'b>(&'b self, issuer: &'b Issuer) -> Endpoints<'b> {
        let client_secret = self.settings.client_secret.as_ref().map(ExposeSecret::expose_secret);
        Endpoints {
            http: &self.http,
            issuer,
            client_id: &self.settings.client_id,
            client_secret,
            resource: None,
        }
    }

    async fn exchange(
        &self,
        issuer: &Issuer,
        id_token: &str,
        to: &Endpoints<'_>,
        scopes: &[String],
    ) -> Result<EmaAccessToken, EmaError> {
        let (from, resource) = (party(&self.endpoints(issuer)), to.resource.unwrap_or_default());
        let request = EmaExchangeRequest::new_with_id_token(from, party(to), resource, id_token);
        request.with_scopes(scopes).exchange(&*self.http, to.http).await
    }

    /// Gets a new ID token, and says whether it could.
    async fn refresh(&self, sign_in: &mut SignIn) -> Result<bool, Error> {
        let Some(token) = &sign_in.refresh_token else { return Ok(false) };
        let tokens = match self.endpoints(&sign_in.provider).refresh(token).await {
            Err(error) if error.is_refusal(&["invalid_grant"]) => return Ok(false),
            other => other?,
        };
        if let Some(token) = tokens.refresh_token() {
            sign_in.refresh_token = Some(token.secret().clone());
        }
        Ok(id_token_in(&tokens).map(|token| sign_in.id_token = token).is_some())
    }
}

pub(super) fn sign_in(provider: Issuer, tokens: &OAuthTokenResponse) -> Result<SignIn, Error> {
    // It is not read here: the provider checks its own token in each exchange.
    let id_token = id_token_in(tokens)
        .ok_or_else(|| Error::failed("finish the login", "the identity provider gave no ID token"))?;
    Ok(SignIn {
        provider,
        id_token,
        refresh_token: tokens.refresh_token().map(|token| token.secret().clone()),
    })
}

/// Puts a new access token in a record that already names the server's issuer.
pub(super) async fn obtain(
    server: &Server,
    settings: &IdentityProvider,
    record: &mut Record,
    http: &Transport,
) -> Result<(), Error> {
    const STEP: &str = "get a token through the identity provider";
    let (provider, before) = (Provider::new(server, settings)?, record.clone());
    let (to, scopes) = (server.endpoints(&before, http)?, &before.scopes);
    // If a new ID token is refused, so would the next login's be.
    let mut is_new = before.access.is_none();
    let outcome = match (&settings.id_token, &mut record.sign_in) {
        (Some(id_token), _) => {
            let issuer = provider.metadata().await?.issuer();
            provider.exchange(&issuer, id_token.expose_secret(), &to, scopes).await
        }
        (None, Some(sign_in)) => {
            let mut outcome = provider.exchange(&sign_in.provider, &sign_in.id_token, &to, scopes).await;
            if is_stale(&outcome) && provider.refresh(sign_in).await? {
                outcome = provider.exchange(&sign_in.provider, &sign_in.id_token, &to, scopes).await;
                is_new |= !matches!(outcome, Err(EmaError::InsufficientUserAuthentication(_)));
            }
            outcome
        }
        (None, None) => return Err(server.login_needed()),
    };
    let token = match (is_stale(&outcome), outcome) {
        (_, Ok(token)) => token,
        (true, _) if settings.id_token.is_none() && !is_new => {
            return Err(server.login_needed());
        }
        (true, _) => {
            return Err(Error::failed(STEP, "it refused the ID token, or does not allow this server"));
        }
        (_, Err(error @ EmaError::RequestFailed(EmaExchangeStage::IdentityProvider))) => {
            return Err(provider.http.failure(STEP, error));
        }
        (_, Err(error)) => return Err(http.failure(STEP, error)),
    };
    record.access = Some(Access::new(token.access_token.secret(), token.expires_in)?);
    Ok(())
}

/// RFC 8693 names `invalid_request` for an expired ID token; many providers say `invalid_grant`.
fn is_stale(outcome: &Result<EmaAccessToken, EmaError>) -> bool {
    use EmaExchangeStage::IdentityProvider;
    matches!(
        outcome,
        Err(EmaError::InvalidGrant(IdentityProvider)
            | EmaError::InsufficientUserAuthentication(_)
            | EmaError::OAuthRejected { stage: IdentityProvider, code: "invalid_request", .. })
    )
}

fn id_token_in(tokens: &OAuthTokenResponse) -> Option<String> {
    Some(tokens.extra_fields().0.get("id_token")?.as_str()?.to_owned())
}

fn party(endpoints: &Endpoints<'_>) -> EmaAuthorizationServer {
    let Endpoints { issuer, client_id, client_secret, .. } = endpoints;
    let authentication = match client_secret.map(|secret| ClientSecret::new(secret.to_owned())) {
        Some(secret) if issuer.wants_secret_in_form => EmaClientAuthentication::ClientSecretPost(secret),
        Some(secret) => EmaClientAuthentication::ClientSecretBasic(secret),
        None => EmaClientAuthentication::None,
    };
    EmaAuthorizationServer::new(&issuer.id, &issuer.token_endpoint, *client_id)
        .with_client_authentication(authentication)
}
