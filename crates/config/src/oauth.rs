use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// `[servers.NAME.oauth]`. A server whose issuer registers clients by itself needs none of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct OAuthSettings {
    pub grant: OAuthGrant,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// Where the user hosts the Client ID Metadata Document.
    pub client_metadata_url: Option<String>,
    /// The only issuer to accept.
    pub issuer: Option<String>,
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
    pub allow_private_addresses: bool,
    /// In PEM, for client credentials with a JWT assertion.
    pub private_key: Option<String>,
    pub algorithm: Option<String>,
    /// The identity provider of the enterprise grant.
    pub idp_issuer: Option<String>,
    pub idp_client_id: Option<String>,
    pub idp_client_secret: Option<String>,
    pub idp_id_token: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OAuthGrant {
    #[default]
    AuthorizationCode,
    ClientCredentials,
    Enterprise,
}

impl OAuthSettings {
    /// The values that are credentials.
    pub fn credentials(&self) -> impl Iterator<Item = &String> {
        [&self.client_secret, &self.private_key, &self.idp_client_secret, &self.idp_id_token]
            .into_iter()
            .flatten()
    }

    /// The values that may hold placeholders.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        let names =
            [&self.client_id, &self.client_metadata_url, &self.issuer, &self.idp_issuer, &self.idp_client_id];
        names.into_iter().flatten().chain(self.credentials())
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let provider = [&self.idp_issuer, &self.idp_client_id, &self.idp_client_secret, &self.idp_id_token];
        let is_enterprise = self.grant == OAuthGrant::Enterprise;
        if self.private_key.is_some() != self.algorithm.is_some() {
            Err("`private_key` and `algorithm` go together")
        } else if self.private_key.is_some() && self.grant != OAuthGrant::ClientCredentials {
            Err("`private_key` needs grant = \"client-credentials\"")
        } else if is_enterprise && (self.idp_issuer.is_none() || self.idp_client_id.is_none()) {
            Err("the enterprise grant needs `idp_issuer` and `idp_client_id`")
        } else if !is_enterprise && provider.iter().any(|value| value.is_some()) {
            Err("the `idp_` keys need grant = \"enterprise\"")
        } else {
            Ok(())
        }
    }
}
