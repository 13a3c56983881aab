//! The authorization server, as far as a resource server talks to it: its metadata and its keys.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use reqwest::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Host, Url};

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 256 * 1024;

#[derive(Clone)]
pub(crate) struct Issuer {
    /// As it was typed: issuers are compared as text, and parsing adds a slash.
    id: String,
    url: Url,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: String,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Issuer {
    pub fn parse(id: &str) -> anyhow::Result<Self> {
        let url = protected_url(id)?;
        let is_plain = url.query().is_none() && url.fragment().is_none() && !url.authority().contains('@');
        ensure!(is_plain && !id.contains(' '), "an issuer's URL has no user, query, fragment or space");
        Ok(Self { id: id.to_owned(), url })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn client(&self) -> reqwest::Result<Client> {
        let builder = Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
        if is_loopback(&self.url) { builder.no_proxy() } else { builder }.build()
    }

    /// Keys of a kind that we do not know, and those for encryption, are left out.
    pub(super) async fn fetch_keys(&self, client: &Client) -> anyhow::Result<Vec<Jwk>> {
        let metadata = self.fetch_metadata(client).await?;
        ensure!(metadata.issuer == self.id, "it calls itself {:?}; give that as --issuer", metadata.issuer);
        let set: KeySet = fetch(client, protected_url(&metadata.jwks_uri)?.as_str()).await?;
        let keys = set.keys.into_iter().filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
        Ok(keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption)).collect())
    }

    /// RFC 8414 first, then the two places of OpenID Connect.
    async fn fetch_metadata(&self, client: &Client) -> anyhow::Result<Metadata> {
        let (origin, path) = (self.url.origin().ascii_serialization(), self.url.path().trim_end_matches('/'));
        let mut places = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let mut failures = Vec::new();
        for place in places {
            match fetch(client, &place).await {
                Ok(metadata) => return Ok(metadata),
                Err(error) => failures.push(format!("{error:#}")),
            }
        }
        Err(anyhow!(failures.join("; ")))
    }
}

async fn fetch<T: DeserializeOwned>(client: &Client, url: &str) -> anyhow::Result<T> {
    let mut response = client.get(url).send().await?.error_for_status()?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        ensure!(body.len() <= MAX_DOCUMENT_BYTES, "{url} has more than {MAX_DOCUMENT_BYTES} bytes");
    }
    serde_json::from_slice(&body).with_context(|| format!("cannot read {url}"))
}

/// Whoever could change the keys on their way could sign any token.
fn protected_url(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text)?;
    let is_protected = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    ensure!(is_protected, "the issuer and its keys need https, unless they are on this machine");
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
