//! Logging in and out.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::authorizer::Authorizer;
use super::callback::{Callback, redirect_uri};
use super::discovery::{Discovery, provoke_challenge};
use super::enterprise::{self, Provider};
use super::error::{Error, quotable};
use super::grants::{self, Reason};
use super::record::{Client, Record, add_scopes};
use super::settings::{CLIENT_NAME, Grant, IdentityProvider};
use super::transport::Transport;

const LOGIN_DEADLINE: Duration = Duration::from_secs(10 * 60);
const REVOCATION_DEADLINE: Duration = Duration::from_secs(5);
const OFFLINE_ACCESS: &str = "offline_access";

/// A login under way. Dropping it, a newer login or a logout cancels it.
pub struct Login {
    /// For the user's browser. A grant that needs no user has none.
    pub url: Option<Url>,
    task: JoinHandle<Result<(), Error>>,
    _cancel: DropGuard,
}

/// The page to open, and what happens from then on.
type Flow = (Option<Url>, BoxFuture<'static, Result<Record, Error>>);

impl Login {
    /// Ends when the tokens are stored, or after ten minutes.
    pub async fn finish(mut self) -> Result<(), Error> {
        (&mut self.task).await.unwrap_or(Err(Error::Cancelled))
    }
}

impl Authorizer {
    /// Finds the issuer, gets a client there and listens for the browser. The tokens held so far stay in use.
    pub async fn begin_login(self: &Arc<Self>) -> Result<Login, Error> {
        let cancel = CancellationToken::new();
        std::mem::replace(&mut self.state.lock().login, cancel.clone()).cancel();
        let login_turn = Arc::clone(&self.login_turn).lock_owned().await;
        let (url, flow) = cancel.run_until_cancelled(self.prepare()).await.ok_or(Error::Cancelled)??;
        let (this, _cancel) = (Arc::clone(self), cancel.clone().drop_guard());
        let task = tokio::spawn(async move {
            let _login_turn = login_turn;
            let outcome = cancel.run_until_cancelled(timeout(LOGIN_DEADLINE, flow)).await;
            let record = outcome.ok_or(Error::Cancelled)?.map_err(|_| Error::TimedOut)??;
            let _turn = this.turn.lock().await;
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            this.update(|state| {
                state.missing_scopes.retain(|scope| !record.scopes.contains(scope));
                state.doubts_registration = false;
            });
            this.commit(record).await
        });
        Ok(Login { url, task, _cancel })
    }

    /// Revokes the tokens if the issuer lets us, and forgets them with the registration and the scopes.
    pub async fn logout(&self) -> Result<(), Error> {
        self.state.lock().login.cancel();
        self.detached(|this| async move {
            let _turn = this.turn.lock().await;
            // What cannot be read cannot be revoked, but may still be deleted.
            let _ = this.load().await;
            let record = this.state.lock().record.clone();
            this.update(|state| {
                state.is_protected |= record.access.is_some();
                (state.record, state.is_unsaved) = (this.server.empty_record(), false);
                state.missing_scopes.clear();
            });
            let _ = timeout(REVOCATION_DEADLINE, this.revoke(&record)).await;
            if !this.server.settings.uses_browser() {
                return Ok(());
            }
            this.vault.clear().await.map_err(Error::Vault)
        })
        .await
    }

    async fn revoke(&self, record: &Record) {
        let http = self.server.transport();
        if let (Grant::Enterprise(settings), Some(sign_in)) = (&self.server.settings.grant, &record.sign_in)
            && let Ok(provider) = Provider::new(&self.server, settings)
        {
            provider
                .endpoints(&sign_in.provider)
                .revoke(sign_in.refresh_token.as_deref(), "refresh_token")
                .await;
        }
        if let Ok(endpoints) = self.server.endpoints(record, &http) {
            endpoints.revoke(record.refresh_token.as_deref(), "refresh_token").await;
            endpoints.revoke(record.token(), "access_token").await;
        }
    }

    async fn prepare(self: &Arc<Self>) -> Result<Flow, Error> {
        let (mut known, challenge) = {
            let _turn = self.turn.lock().await;
            self.load().await?;
            let state = self.state.lock();
            (state.record.clone(), state.challenge.clone())
        };
        let challenge = match challenge {
            Some(challenge) => Some(challenge),
            None => provoke_challenge(&self.server.target).await?,
        };
        self.state.lock().challenge.clone_from(&challenge);
        if !self.server.settings.uses_browser() {
            let this = Arc::clone(self);
            let flow = async move {
                grants::renew(&this.server, &mut known, challenge.as_deref(), Reason::Refusal).await?;
                Ok(known)
            };
            return Ok((None, Box::pin(flow)));
        }
        let http = self.server.transport();
        let found = Discovery::run(&self.server.url, challenge.as_deref(), &http).await?;
        let mut record = self.server.record_for(&found, &known)?;
        add_scopes(&mut record.scopes, &self.state.lock().missing_scopes);
        record.drop_tokens();
        match &self.server.settings.grant {
            Grant::Enterprise(provider) => {
                grants::published(found)?;
                self.sign_in_at_provider(provider.clone(), record, http).await
            }
            _ if !found.is_published && challenge.is_none() && !self.state.lock().is_protected => {
                Err(Error::NoOAuth)
            }
            _ => self.ask_for_approval(found, record, http).await,
        }
    }

    async fn ask_for_approval(
        self: &Arc<Self>,
        found: Discovery,
        mut record: Record,
        http: Arc<Transport>,
    ) -> Result<Flow, Error> {
        let mut methods = found.metadata.0.code_challenge_methods_supported.iter().flatten();
        if found.is_published && !methods.any(|method| method == "S256") {
            return Err(Error::failed("log in safely", "the issuer does not offer PKCE with S256"));
        }
        let mut scopes = record.scopes.clone();
        // Asked for alone, it would take the place of the issuer's default scopes.
        if !scopes.is_empty() && found.metadata.offers_scope(OFFLINE_ACCESS) {
            add_scopes(&mut scopes, [OFFLINE_ACCESS]);
        }
        let callback = self.listen(record.client.as_ref().and_then(|client| client.registered_port)).await?;
        record.client =
            Some(self.client_at(&found, record.client.take(), &scopes, callback.port, &http).await?);
        self.tell_secrets(&record);
        let asked =
            self.server.endpoints(&record, &http)?.authorize(&found.metadata, &scopes, callback.port)?;
        let (url, this) = (asked.url.clone(), Arc::clone(self));
        let flow = async move {
            let answer = callback.answer(&asked.state).await?;
            let tokens = this.server.endpoints(&record, &http)?.redeem(asked, answer).await?;
            grants::take_tokens(&mut record, &tokens)?;
            Ok(record)
        };
        Ok((Some(url), Box::pin(flow)))
    }

    async fn sign_in_at_provider(
        self: &Arc<Self>,
        settings: IdentityProvider,
        mut record: Record,
        http: Arc<Transport>,
    ) -> Result<Flow, Error> {
        let provider = Provider::new(&self.server, &settings)?;
        let (metadata, callback) = (provider.metadata().await?, self.listen(None).await?);
        let mut scopes = vec!["openid".to_owned()];
        add_scopes(&mut scopes, metadata.offers_scope(OFFLINE_ACCESS).then_some(OFFLINE_ACCESS));
        let issuer = metadata.issuer();
        let asked = provider.endpoints(&issuer).authorize(&metadata, &scopes, callback.port)?;
        let (url, this) = (asked.url.clone(), Arc::clone(self));
        let flow = async move {
            let answer = callback.answer(&asked.state).await?;
            let tokens =
                Provider::new(&this.server, &settings)?.endpoints(&issuer).redeem(asked, answer).await?;
            record.sign_in = Some(enterprise::sign_in(issuer, &tokens)?);
            this.tell_secrets(&record);
            enterprise::obtain(&this.server, &settings, &mut record, &http).await?;
            Ok(record)
        };
        Ok((Some(url), Box::pin(flow)))
    }

    /// Many issuers hold a client to the exact port that it registered, so that one is tried first.
    async fn listen(&self, registered_port: Option<u16>) -> Result<Callback, Error> {
        let fixed_port = self.server.settings.callback_port;
        if let (None, Some(port)) = (fixed_port, registered_port)
            && let Ok(callback) = Callback::bind(port).await
        {
            return Ok(callback);
        }
        Callback::bind(fixed_port.unwrap_or(0)).await
    }

    /// In the specification's order: a client from the settings, a metadata document, a registration.
    async fn client_at(
        &self,
        found: &Discovery,
        known: Option<Client>,
        scopes: &[String],
        port: u16,
        http: &Arc<Transport>,
    ) -> Result<Client, Error> {
        let (settings, issuer) = (&self.server.settings, quotable(&found.issuer.id));
        let takes_metadata_url = found.metadata.has("client_id_metadata_document_supported");
        let metadata_url = settings.client_metadata_url.as_ref().filter(|_| takes_metadata_url);
        if let Some(id) = settings.client_id.as_ref().or(metadata_url) {
            return Ok(Client { id: id.clone(), secret: None, registered_port: None });
        }
        let is_doubted = std::mem::replace(&mut self.state.lock().doubts_registration, true);
        let client = match known.filter(|client| client.registered_port == Some(port) && !is_doubted) {
            Some(client) => client,
            None if found.metadata.0.registration_endpoint.is_none() => {
                return Err(Error::ClientIdNeeded { issuer, takes_metadata_url });
            }
            None => self.register(found, scopes, port, http).await?,
        };
        if !takes_metadata_url {
            self.hooks.only_dynamic_registration(&issuer);
        }
        Ok(client)
    }

    async fn register(
        &self,
        found: &Discovery,
        scopes: &[String],
        port: u16,
        http: &Arc<Transport>,
    ) -> Result<Client, Error> {
        const STEP: &str = "register a client (you can register one by hand and set `client_id`)";
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        let registering = async {
            let mut manager = found.manager(&self.server.url, http).await?;
            manager.register_client(CLIENT_NAME, &redirect_uri(Some(port)), &scopes).await
        };
        match registering.await {
            Ok(client) if client.client_id.trim().is_empty() => Err(Error::failed(STEP, "the id is empty")),
            Ok(client) => {
                Ok(Client { id: client.client_id, secret: client.client_secret, registered_port: Some(port) })
            }
            Err(_) if !found.is_published => Err(Error::NoOAuth),
            Err(error) => Err(http.failure(STEP, error)),
        }
    }
}
