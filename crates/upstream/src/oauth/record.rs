//! All that is remembered of a server's authorization, as it is kept in the vault.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::error::Error;
use super::settings::{Grant, Settings};

const RENEWAL_MARGIN_SECONDS: u64 = 60;
const MAX_TOKEN_BYTES: usize = 16 * 1024;
const MAX_SCOPES: usize = 200;
const MAX_SCOPE_BYTES: usize = 256;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// The address and settings that it was made for. A token never goes to a server that only took over the name.
    pub made_for: Value,
    /// All else but `sign_in` holds for this issuer alone.
    pub issuer: Option<Issuer>,
    pub client: Option<Client>,
    pub resource: String,
    /// Those asked for so far, and those that the server has demanded since.
    pub scopes: Vec<String>,
    pub access: Option<Access>,
    pub refresh_token: Option<String>,
    pub sign_in: Option<SignIn>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Issuer {
    pub id: String,
    pub token_endpoint: String,
    pub revocation_endpoint: Option<String>,
    /// It takes a client's secret in the form only, not by HTTP Basic.
    pub wants_secret_in_form: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Client {
    pub id: String,
    /// Only a dynamic registration's. One from the settings is not copied here.
    pub secret: Option<String>,
    /// The callback port of a dynamic registration.
    pub registered_port: Option<u16>,
}

/// Times are on the wall clock, which goes on while the machine sleeps.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Access {
    pub token: String,
    renew_at: Option<u64>,
    expires_at: Option<u64>,
}

/// The user's session at an identity provider.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SignIn {
    pub provider: Issuer,
    pub id_token: String,
    pub refresh_token: Option<String>,
}

impl Record {
    pub fn empty(server: &Url, settings: &Settings) -> Self {
        let provider = match &settings.grant {
            Grant::Enterprise(provider) => Some([&provider.issuer, &provider.client_id]),
            _ => None,
        };
        let made_for = json!({
            "server": server.as_str(),
            "client_id": settings.client_id,
            "issuer": settings.issuer,
            "scopes": settings.scopes,
            "provider": provider,
        });
        Self { made_for, ..Self::default() }
    }

    pub fn token(&self) -> Option<&str> {
        self.access.as_ref().map(|access| access.token.as_str())
    }

    pub fn is_from(&self, issuer: &Issuer) -> bool {
        self.issuer.as_ref().is_some_and(|own| own.id == issuer.id)
    }

    pub fn drop_tokens(&mut self) {
        (self.access, self.refresh_token, self.sign_in) = (None, None, None);
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let sign_in = self.sign_in.as_ref();
        let all = [
            self.token(),
            self.refresh_token.as_deref(),
            self.client.as_ref().and_then(|client| client.secret.as_deref()),
            sign_in.map(|sign_in| sign_in.id_token.as_str()),
            sign_in.and_then(|sign_in| sign_in.refresh_token.as_deref()),
        ];
        all.into_iter().flatten()
    }
}

impl Access {
    pub fn new(token: &str, lifetime: Option<Duration>) -> Result<Self, Error> {
        if !(1..=MAX_TOKEN_BYTES).contains(&token.len()) || !token.bytes().all(|byte| byte.is_ascii_graphic())
        {
            return Err(Error::failed("use the issuer's token", "it does not fit in an HTTP header"));
        }
        let lifetime = lifetime.map(|lifetime| lifetime.as_secs());
        let after = |seconds| now().saturating_add(seconds);
        Ok(Self {
            token: token.to_owned(),
            renew_at: lifetime.map(|seconds| after(seconds - RENEWAL_MARGIN_SECONDS.min(seconds / 2))),
            expires_at: lifetime.map(after),
        })
    }

    pub fn is_due(&self) -> bool {
        self.renew_at.is_some_and(|time| time <= now())
    }

    /// Uses up the token's last moments before the next try, so that an issuer that is down does not slow each call.
    pub fn postpone_renewal(&mut self) {
        self.renew_at = self.expires_at;
    }
}

/// Adds the valid scopes that are new, up to a bound.
pub(super) fn add_scopes(scopes: &mut Vec<String>, more: impl IntoIterator<Item = impl AsRef<str>>) {
    for scope in more {
        let scope = scope.as_ref();
        let is_valid =
            (1..=MAX_SCOPE_BYTES).contains(&scope.len()) && scope.bytes().all(|byte| byte.is_ascii_graphic());
        if is_valid && scopes.len() < MAX_SCOPES && !scopes.iter().any(|known| known == scope) {
            scopes.push(scope.to_owned());
        }
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_renewed_before_it_expires() {
        for (lifetime, margin) in [(3600, 60), (20, 10)] {
            let access = Access::new("token", Some(Duration::from_secs(lifetime))).unwrap();
            assert!(!access.is_due());
            assert!((access.expires_at.unwrap() - access.renew_at.unwrap()).abs_diff(margin) <= 1);
        }
        assert!(!Access::new("token", Some(Duration::MAX)).unwrap().is_due());
    }
}
