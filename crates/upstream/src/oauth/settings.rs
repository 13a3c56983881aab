//! What the user says about a server's authorization, with all placeholders resolved.

use std::str::FromStr;

use secrecy::SecretString;
use serde_json::{Value, json};
use url::Url;

use super::callback::redirect_uri;
use super::error::Error;

pub(super) const CLIENT_NAME: &str = "mcpdeck";

/// The default suits a server whose issuer registers clients by itself.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub grant: Grant,
    pub client_id: Option<String>,
    pub client_secret: Option<SecretString>,
    /// Where the user hosts [`client_metadata_document`].
    pub client_metadata_url: Option<String>,
    /// The only issuer to accept. Without it, a `client_id` stays with the first issuer that it was used at.
    pub issuer: Option<String>,
    /// Asked for in place of those that the server suggests.
    pub scopes: Vec<String>,
    /// Any free port if absent.
    pub callback_port: Option<u16>,
    pub allow_private_addresses: bool,
}

#[derive(Debug, Clone, Default)]
pub enum Grant {
    /// The user approves in the browser.
    #[default]
    AuthorizationCode,
    /// The client proves itself with the key, or else with `client_secret`.
    ClientCredentials { key: Option<PrivateKey> },
    /// The user's organization approves, through its identity provider.
    Enterprise(IdentityProvider),
}

#[derive(Debug, Clone)]
pub struct PrivateKey {
    pub pem: SecretString,
    pub algorithm: Algorithm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    Rs256,
    Rs384,
    Rs512,
    Es256,
    Es384,
}

#[derive(Debug, Clone)]
pub struct IdentityProvider {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    /// Takes the place of the sign-in in the browser.
    pub id_token: Option<SecretString>,
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "RS256" => Ok(Self::Rs256),
            "RS384" => Ok(Self::Rs384),
            "RS512" => Ok(Self::Rs512),
            "ES256" => Ok(Self::Es256),
            "ES384" => Ok(Self::Es384),
            _ => Err(Error::Settings("the key's algorithm must be RS256, RS384, RS512, ES256 or ES384")),
        }
    }
}

impl Settings {
    /// Whether tokens come from a sign-in in the browser, and so are worth keeping in the vault.
    pub(super) fn uses_browser(&self) -> bool {
        match &self.grant {
            Grant::AuthorizationCode => true,
            Grant::ClientCredentials { .. } => false,
            Grant::Enterprise(provider) => provider.id_token.is_none(),
        }
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &SecretString> {
        let of_grant = match &self.grant {
            Grant::AuthorizationCode => [None, None],
            Grant::ClientCredentials { key } => [key.as_ref().map(|key| &key.pem), None],
            Grant::Enterprise(provider) => [provider.client_secret.as_ref(), provider.id_token.as_ref()],
        };
        of_grant.into_iter().flatten().chain(&self.client_secret)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if let Some(url) = &self.client_metadata_url {
            check_metadata_url(url)?;
        }
        let problem = match (&self.grant, self.client_id.as_deref(), &self.client_secret) {
            (_, Some(id), _) if id.trim().is_empty() => "`client_id` is empty",
            (_, None, Some(_)) => "`client_secret` needs a `client_id`",
            (Grant::ClientCredentials { .. } | Grant::Enterprise(_), None, _) => {
                "this grant needs a `client_id`"
            }
            (Grant::ClientCredentials { key: None }, _, None) => {
                "client credentials need a `client_secret` or a private key"
            }
            (Grant::Enterprise(provider), ..) if Url::parse(&provider.issuer).is_err() => {
                "the identity provider's issuer must be a URL"
            }
            _ => return Ok(()),
        };
        Err(Error::Settings(problem))
    }
}

/// The Client ID Metadata Document that the user must host at `url`.
pub fn client_metadata_document(url: &str, callback_port: Option<u16>) -> Result<Value, Error> {
    check_metadata_url(url)?;
    Ok(json!({
        "client_id": url,
        "client_name": CLIENT_NAME,
        "application_type": "native",
        // An issuer must take any port of a loopback address (RFC 8252, section 7.3).
        "redirect_uris": [redirect_uri(callback_port)],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }))
}

fn check_metadata_url(text: &str) -> Result<(), Error> {
    // Issuers compare it as a string, so it must already be in its normal form.
    let is_valid = Url::parse(text).is_ok_and(|url| {
        let has_extras = url.fragment().is_some() || !url.username().is_empty() || url.password().is_some();
        url.scheme() == "https" && url.path() != "/" && url.as_str() == text && !has_extras
    });
    is_valid.then_some(()).ok_or(Error::Settings(
        "`client_metadata_url` must be a plain https:// address with a path, such as https://example.com/mcpdeck.json",
    ))
}
