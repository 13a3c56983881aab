//! One client's requests to an issuer: the authorization code, refresh and revocation.
//!
//! These use `oauth2`, on which rmcp is built. rmcp's own versions send a `resource` even to an identity
//! provider, do not check `iss` on errors, and cannot refresh for a stored resource without a new discovery.

use base64::prelude::{BASE64_STANDARD, Engine};
use oauth2::basic::{BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse};
use oauth2::http::header::{AUTHORIZATION, CONTENT_TYPE};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet, EndpointSet,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, Scope,
    StandardRevocableToken, TokenUrl,
};
use rmcp::transport::auth::OAuthTokenResponse;
use url::{Url, form_urlencoded};

use super::callback::{Answer, redirect_uri};
use super::discovery::Metadata;
use super::error::{Error, error_code};
use super::record::Issuer;
use super::transport::{Transport, Unanswered};

type OAuthClient<HasTokenUrl> = oauth2::Client<
    BasicErrorResponse,
    OAuthTokenResponse,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    HasTokenUrl,
>;

pub(super) struct Endpoints<'a> {
    pub http: &'a Transport,
    pub issuer: &'a Issuer,
    pub client_id: &'a str,
    pub client_secret: Option<&'a str>,
    /// An identity provider gets none.
    pub resource: Option<&'a str>,
}

/// What must be remembered while the user is in the browser.
pub(super) struct Authorization {
    pub url: Url,
    pub state: CsrfToken,
    verifier: PkceCodeVerifier,
    redirect: RedirectUrl,
    expected_issuer: Option<String>,
    must_name_issuer: bool,
}

impl Endpoints<'_> {
    pub fn authorize(
        &self,
        metadata: &Metadata,
        scopes: &[String],
        port: u16,
    ) -> Result<Authorization, Error> {
        const STEP: &str = "use the issuer's login page";
        let invalid = |error| Error::failed(STEP, error);
        let page = AuthUrl::new(metadata.0.authorization_endpoint.clone()).map_err(invalid)?;
        let client = self.client()?;
        // Better to hear of an unusable token endpoint before the login than after it.
        for url in [page.url(), client.token_uri().url()] {
            self.http.check(url).map_err(|refusal| Error::failed(STEP, refusal))?;
        }
        let redirect = RedirectUrl::new(redirect_uri(Some(port))).map_err(invalid)?;
        let client = client.set_auth_uri(page).set_redirect_uri(redirect.clone());
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut request = client
            .authorize_url(CsrfToken::new_random)
            .set_pkce_challenge(challenge)
            .add_scopes(scopes.iter().cloned().map(Scope::new));
        if let Some(resource) = self.resource {
            request = request.add_extra_param("resource", resource);
        }
        let (url, state) = request.url();
        let expected_issuer = metadata.0.issuer.clone();
        let must_name_issuer = metadata.has("authorization_response_iss_parameter_supported");
        Ok(Authorization { url, state, verifier, redirect, expected_issuer, must_name_issuer })
    }

    pub async fn redeem(&self, asked: Authorization, answer: Answer) -> Result<OAuthTokenResponse, Error> {
        const STEP: &str = "finish the login";
        // RFC 9207: an answer from anyone else is not acted on, and not even its error is shown.
        if (answer.issuer.is_some() || asked.must_name_issuer) && answer.issuer != asked.expected_issuer {
            return Err(Error::failed(STEP, "the answer does not name the issuer that was asked (`iss`)"));
        }
        let code = match (answer.error, answer.code) {
            (Some(error), _) => return Err(Error::Refused(error_code(&error).to_owned())),
            (None, Some(code)) => AuthorizationCode::new(code),
            (None, None) => return Err(Error::failed(STEP, "the answer has no code")),
        };
        let client = self.client()?.set_redirect_uri(asked.redirect);
        let mut request = client.exchange_code(code).set_pkce_verifier(asked.verifier);
        if let Some(resource) = self.resource {
            request = request.add_extra_param("resource", resource);
        }
        request.request_async(self.http).await.map_err(|error| failure(STEP, error))
    }

    pub async fn refresh(&self, token: &str) -> Result<OAuthTokenResponse, Error> {
        let (client, token) = (self.client()?, RefreshToken::new(token.to_owned()));
        let mut request = client.exchange_refresh_token(&token);
        if let Some(resource) = self.resource {
            request = request.add_extra_param("resource", resource);
        }
        request.request_async(self.http).await.map_err(|error| failure("renew the token", error))
    }

    /// RFC 7009, as a courtesy: whatever the issuer answers, the token is forgotten. `oauth2` would refuse loopback.
    pub async fn revoke(&self, token: Option<&str>, kind: &str) {
        let (Some(token), Some(endpoint)) = (token, &self.issuer.revocation_endpoint) else { return };
        let mut request =
            oauth2::http::Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut fields = vec![("token", token), ("token_type_hint", kind)];
        match self.client_secret {
            Some(secret) if !self.issuer.wants_secret_in_form => {
                let encoded =
                    |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                let pair = BASE64_STANDARD.encode(format!("{}:{}", encoded(self.client_id), encoded(secret)));
                request = request.header(AUTHORIZATION, format!("Basic {pair}"));
            }
            secret => {
                fields.push(("client_id", self.client_id));
                fields.extend(secret.map(|secret| ("client_secret", secret)));
            }
        }
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        if let Ok(request) = request.body(form.into_bytes()) {
            let _ = self.http.send(request).await;
        }
    }

    fn client(&self) -> Result<OAuthClient<EndpointSet>, Error> {
        let endpoint = TokenUrl::new(self.issuer.token_endpoint.clone())
            .map_err(|error| Error::failed("use the issuer's token endpoint", error))?;
        let place =
            if self.issuer.wants_secret_in_form { AuthType::RequestBody } else { AuthType::BasicAuth };
        let client = OAuthClient::<EndpointNotSet>::new(ClientId::new(self.client_id.to_owned()))
            .set_token_uri(endpoint)
            .set_auth_type(place);
        Ok(match self.client_secret {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret.to_owned())),
            None => client,
        })
    }
}

fn failure(step: &'static str, error: RequestTokenError<Unanswered, BasicErrorResponse>) -> Error {
    match error {
        RequestTokenError::ServerResponse(refusal) => Error::Refused(refusal.error().to_string()),
        RequestTokenError::Request(unanswered) => Error::failed(step, unanswered),
        // Some issuers refuse with HTTP 200. The parser's own words could quote a token.
        RequestTokenError::Parse(_, body) => match serde_json::from_slice::<BasicErrorResponse>(&body) {
            Ok(refusal) => Error::Refused(error_code(refusal.error().as_ref()).to_owned()),
            Err(_) => Error::failed(step, "the issuer's answer is not a valid token response"),
        },
        RequestTokenError::Other(_) => Error::failed(step, "the issuer's answer is not JSON"),
    }
}
