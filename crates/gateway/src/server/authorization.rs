//! A remote server's OAuth login, made once for all hosts and kept in the keychain.

use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mcpdeck_api::{ApiError, LoginState};
use mcpdeck_config::{OAuthGrant, OAuthSettings, Transport};
use mcpdeck_protocol::deprecation;
use mcpdeck_secrets::KeychainError;
use mcpdeck_upstream::HttpTarget;
use mcpdeck_upstream::oauth::{
    self, Authorizer, Grant, Hooks, IdentityProvider, Login, PrivateKey, Settings, Status, Vault,
};
use parking_lot::Mutex;

use super::Server;
use super::failure::{Failure, Kind};
use super::launch::{Launcher, Prepared};
use crate::services::Services;

/// Hosts can give a server different addresses through `${env:NAME}`, and a token is good for one only.
const MAX_ADDRESSES: usize = 8;

/// By the server's address, the most recently made last.
#[derive(Default)]
pub(super) struct Authorizers(Mutex<Vec<(String, Arc<Authorizer>)>>);

impl Authorizers {
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    pub fn forget_refusals(&self) {
        self.0.lock().iter().for_each(|(_, authorizer)| authorizer.forget_refusal());
    }

    pub fn state(&self) -> Option<LoginState> {
        self.0.lock().iter().find_map(|(_, authorizer)| match authorizer.status() {
            Status::LoginNeeded => Some(LoginState::Needed),
            Status::ScopesNeeded => Some(LoginState::NeedsMoreScopes),
            Status::LoggedIn | Status::Automatic => Some(LoginState::Active),
            Status::Unasked => None,
        })
    }
}

impl Server {
    /// Finds the issuer and listens for the browser. Dropping the login cancels it.
    pub async fn begin_login(self: &Arc<Self>) -> Result<Login, ApiError> {
        self.main_authorizer().await?.begin_login().await.map_err(ApiError::failed)
    }

    /// Waits for the user, then lets the connections that were refused try again.
    pub async fn finish_login(&self, login: Login) -> Result<(), ApiError> {
        login.finish().await.map_err(ApiError::failed)?;
        // One that was made during the login has read the keychain too early.
        self.authorizers
            .0
            .lock()
            .retain(|(_, authorizer)| matches!(authorizer.status(), Status::LoggedIn | Status::Automatic));
        self.reconnect("its login changed");
        Ok(())
    }

    pub async fn logout(self: &Arc<Self>) -> Result<(), ApiError> {
        self.main_authorizer().await?.logout().await.map_err(ApiError::failed)?;
        self.relaunch("its login ended");
        Ok(())
    }

    /// For a server that was removed, whose tokens nobody could revoke afterwards. Most have none.
    pub async fn forget_login(self: &Arc<Self>) {
        if let Ok(authorizer) = self.main_authorizer().await {
            let _ = authorizer.logout().await;
        }
    }

    /// The Client ID Metadata Document that the user must host.
    pub async fn client_metadata(&self) -> Result<serde_json::Value, ApiError> {
        let definition = self.definition();
        let settings = async {
            settings_of(
                definition.oauth.as_ref(),
                &Launcher::new(&self.services, &definition, None).prepare().await?,
            )
        };
        let settings = settings.await.map_err(|failure| failure.to_api(&self.name))?;
        let url = settings.client_metadata_url.ok_or_else(|| {
            ApiError::invalid(format!("server {:?} has no `client_metadata_url`", self.name))
                .with_hint("set it in the server's `oauth` table to the https:// address at which you will host the document")
        })?;
        oauth::client_metadata_document(&url, settings.callback_port).map_err(ApiError::invalid)
    }

    /// The target with this server's login, unless its definition has an `Authorization` header.
    pub(super) fn authorized_target(
        self: &Arc<Self>,
        prepared: &Prepared<'_>,
    ) -> Result<HttpTarget, Failure> {
        let target = prepared.target(None)?;
        if target.has_own_authorization() {
            return Ok(target);
        }
        Ok(target.clone().with_credentials(self.authorizer(target, prepared)?))
    }

    async fn main_authorizer(self: &Arc<Self>) -> Result<Arc<Authorizer>, ApiError> {
        let definition = self.definition();
        if definition.transport() != Transport::Remote {
            return Err(ApiError::invalid(format!(
                "server {:?} runs on this machine; only a remote server has a login",
                self.name
            )));
        }
        let to_api = |failure: Failure| failure.to_api(&self.name);
        let prepared = Launcher::new(&self.services, &definition, None).prepare().await.map_err(to_api)?;
        let target = prepared.target(None).map_err(to_api)?;
        if target.has_own_authorization() {
            return Err(ApiError::invalid(format!(
                "server {:?} has an `Authorization` header of its own",
                self.name
            ))
            .with_hint("remove it from `headers` to log in with OAuth instead"));
        }
        self.authorizer(target, &prepared).map_err(to_api)
    }

    fn authorizer(
        self: &Arc<Self>,
        target: HttpTarget,
        prepared: &Prepared<'_>,
    ) -> Result<Arc<Authorizer>, Failure> {
        let address = target.url.to_string();
        if let Some((_, known)) = self.authorizers.0.lock().iter().find(|(known, _)| *known == address) {
            return Ok(Arc::clone(known));
        }
        // No key of the user's has a colon, so this one is never theirs.
        let key = format!("oauth:{}", self.name);
        let keeper =
            Arc::new(LoginKeeper { services: Arc::clone(&self.services), server: Arc::downgrade(self), key });
        let settings = settings_of(self.definition().oauth.as_ref(), prepared)?;
        let authorizer = Authorizer::new(&self.name, target, settings, keeper.clone(), keeper)
            .map_err(|error| Failure::cannot_start(Kind::Setup, error))?;
        let mut all = self.authorizers.0.lock();
        all.push((address, Arc::clone(&authorizer)));
        if all.len() > MAX_ADDRESSES {
            all.remove(0);
        }
        Ok(authorizer)
    }
}

fn settings_of(table: Option<&OAuthSettings>, prepared: &Prepared<'_>) -> Result<Settings, Failure> {
    let Some(table) = table else { return Ok(Settings::default()) };
    let fill = |text: &Option<String>| text.as_ref().map(|text| prepared.fill(text, None)).transpose();
    let secret = |text| Ok::<_, Failure>(fill(text)?.map(Into::into));
    let grant = match table.grant {
        OAuthGrant::AuthorizationCode => Grant::AuthorizationCode,
        OAuthGrant::ClientCredentials => {
            let algorithm = table
                .algorithm
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(|error| Failure::cannot_start(Kind::Setup, error))?;
            Grant::ClientCredentials {
                key: secret(&table.private_key)?
                    .zip(algorithm)
                    .map(|(pem, algorithm)| PrivateKey { pem, algorithm }),
            }
        }
        OAuthGrant::Enterprise => Grant::Enterprise(IdentityProvider {
            issuer: fill(&table.idp_issuer)?.unwrap_or_default(),
            client_id: fill(&table.idp_client_id)?.unwrap_or_default(),
            client_secret: secret(&table.idp_client_secret)?,
            id_token: secret(&table.idp_id_token)?,
        }),
    };
    Ok(Settings {
        grant,
        client_id: fill(&table.client_id)?,
        client_secret: secret(&table.client_secret)?,
        client_metadata_url: fill(&table.client_metadata_url)?,
        issuer: fill(&table.issuer)?,
        scopes: table.scopes.clone(),
        callback_port: table.callback_port,
        allow_private_addresses: table.allow_private_addresses,
    })
}

struct LoginKeeper {
    services: Arc<Services>,
    server: Weak<Server>,
    key: String,
}

impl Vault for LoginKeeper {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>, String>> {
        self.services.keychain.get_record(&self.key).map(|loaded| loaded.map_err(describe)).boxed()
    }

    fn save(&self, text: String) -> BoxFuture<'_, Result<(), String>> {
        self.services.keychain.set_record(&self.key, text).map(|saved| saved.map_err(describe)).boxed()
    }

    fn clear(&self) -> BoxFuture<'_, Result<(), String>> {
        self.services.keychain.delete(&self.key).map(|deleted| deleted.map(drop).map_err(describe)).boxed()
    }
}

fn describe(error: KeychainError) -> String {
    format!("{error}; {}", error.hint())
}

impl Hooks for LoginKeeper {
    fn secret(&self, value: &str) {
        self.services.redactor.learn_short_lived(value);
    }

    fn only_dynamic_registration(&self, issuer: &str) {
        if let Some(server) = self.server.upgrade() {
            server.warn(
                deprecation::DCR.into(),
                &format!(
                    "Its issuer {issuer} offers no Client ID Metadata Documents, so mcpdeck had to register."
                ),
            );
        }
    }

    fn status_changed(&self) {
        self.services.status_changed();
    }
}
