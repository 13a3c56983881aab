//! Hands out a server's token, and renews it for all callers at once.

use std::sync::{Arc, Weak};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::transport::auth::WWWAuthenticateParams;
use secrecy::ExposeSecret;
use tokio_util::sync::CancellationToken;

use super::error::{Error, command, quotable};
use super::grants::{self, Reason};
use super::record::{Access, Record, add_scopes};
use super::server::Server;
use super::settings::{Grant, Settings};
use super::{Hooks, Status, Vault};
use crate::{Challenge, Credentials, Fault, HttpTarget};

/// The OAuth client of one server, shared by all its connections.
pub struct Authorizer {
    pub(super) server: Server,
    pub(super) vault: Arc<dyn Vault>,
    pub(super) hooks: Arc<dyn Hooks>,
    pub(super) state: Mutex<State>,
    /// Held by whoever changes the record, so that no failure can undo a later success.
    pub(super) turn: tokio::sync::Mutex<()>,
    /// Held by the login that has the callback port.
    pub(super) login_turn: Arc<tokio::sync::Mutex<()>>,
    this: Weak<Self>,
}

#[derive(Default)]
pub(super) struct State {
    pub record: Record,
    pub is_loaded: bool,
    /// The vault lacks the record's tokens, so they are not used yet.
    pub is_unsaved: bool,
    /// The server is known to want a token.
    pub is_protected: bool,
    /// The last `WWW-Authenticate` header.
    pub challenge: Option<String>,
    /// Demanded by the server since the last login.
    pub missing_scopes: Vec<String>,
    /// Cancels the login under way.
    pub login: CancellationToken,
    /// A login has not come back. An issuer that forgot our registration says so only in the browser.
    pub doubts_registration: bool,
    /// Counts failed renewals, so that those who waited for one share its error and do not each try again.
    failures: u64,
    last_failure: Option<Error>,
    reported: Status,
}

/// A caller's need for another token.
struct Demand {
    /// The token that will not do.
    stale: Option<String>,
    reason: Reason,
    /// What the server demands, if it found the token's rights too narrow.
    scopes: Option<Vec<String>>,
}

impl Authorizer {
    /// Touches neither the network nor the vault. `name` is the server's, for the words of errors.
    pub fn new(
        name: &str,
        target: HttpTarget,
        settings: Settings,
        vault: Arc<dyn Vault>,
        hooks: Arc<dyn Hooks>,
    ) -> Result<Arc<Self>, Error> {
        settings.check()?;
        settings.secrets().for_each(|secret| hooks.secret(secret.expose_secret()));
        let server = Server::new(name, target, settings);
        let is_loaded = !server.settings.uses_browser();
        let state = Mutex::new(State { record: server.empty_record(), is_loaded, ..State::default() });
        let (turn, login_turn) = Default::default();
        Ok(Arc::new_cyclic(|this| Self { server, vault, hooks, state, turn, login_turn, this: this.clone() }))
    }

    /// From memory alone.
    pub fn status(&self) -> Status {
        self.status_of(&self.state.lock())
    }

    /// Lets the next request go out with no token, in case the server no longer wants one.
    pub fn forget_refusal(&self) {
        self.update(|state| state.is_protected = false);
    }

    fn status_of(&self, state: &State) -> Status {
        let has_token = state.record.access.is_some();
        if !has_token && !state.is_protected {
            Status::Unasked
        } else if !self.server.settings.uses_browser() {
            Status::Automatic
        } else if !has_token && !self.server.can_renew(&state.record) {
            Status::LoginNeeded
        } else if state.missing_scopes.is_empty() {
            Status::LoggedIn
        } else {
            Status::ScopesNeeded
        }
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        let status = self.status_of(&state);
        let is_news = std::mem::replace(&mut state.reported, status) != status;
        drop(state);
        if is_news {
            self.hooks.status_changed();
        }
    }

    /// Runs to its end even if the caller gives up: a refresh that is cut short would lose its new token.
    pub(super) async fn detached<F>(&self, work: impl FnOnce(Arc<Self>) -> F) -> Result<(), Error>
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let this = self.this.upgrade().ok_or(Error::Cancelled)?;
        tokio::spawn(work(this)).await.unwrap_or(Err(Error::Cancelled))
    }

    pub(super) async fn current_token(&self) -> Result<Option<String>, Error> {
        let stale = {
            let state = self.state.lock();
            let token = state.record.token().map(str::to_owned);
            match self.status_of(&state) {
                Status::Unasked => return Ok(None),
                Status::LoginNeeded => return Err(self.server.login_needed()),
                _ if token.is_none() || state.is_unsaved || self.is_due(&state.record) => token,
                _ => return Ok(token),
            }
        };
        self.demand(Demand { stale, reason: Reason::Expiry, scopes: None }).await?;
        let token = self.state.lock().record.token().map(str::to_owned);
        token.map(Some).ok_or_else(|| self.server.login_needed())
    }

    /// With no way to renew a token, the server is the judge of whether it has expired.
    fn is_due(&self, record: &Record) -> bool {
        record.access.as_ref().is_some_and(Access::is_due) && self.server.can_renew(record)
    }

    async fn answer(&self, challenge: Challenge) -> Result<(), Error> {
        let header = challenge.header.as_deref().unwrap_or_default();
        let params = WWWAuthenticateParams::parse(header, &self.server.url);
        let scopes = params.is_insufficient_scope().then(|| {
            let mut scopes = Vec::new();
            add_scopes(&mut scopes, params.scope.iter().flat_map(|scope| scope.split_whitespace()));
            scopes
        });
        if challenge.status == 403 && challenge.token.is_some() && scopes.is_none() {
            return Err(Error::Forbidden(String::new()));
        }
        // One call's wish for more rights says nothing of what a first token needs.
        if challenge.header.is_some() && (scopes.is_none() || challenge.token.is_none()) {
            self.state.lock().challenge = challenge.header;
        }
        self.demand(Demand { stale: challenge.token, reason: Reason::Refusal, scopes }).await
    }

    async fn demand(&self, demand: Demand) -> Result<(), Error> {
        let failures = self.state.lock().failures;
        self.detached(|this| async move {
            let _turn = this.turn.lock().await;
            let shared = {
                let state = this.state.lock();
                state.last_failure.clone().filter(|_| state.failures != failures)
            };
            if let Some(error) = shared {
                return Err(error);
            }
            let outcome = this.meet(demand).await;
            // Other errors cost no waiting, and may not be true of another call.
            let is_slow = |error: &&Error| matches!(error, Error::Failed { .. } | Error::Vault(_));
            let mut state = this.state.lock();
            state.last_failure = outcome.as_ref().err().filter(is_slow).cloned();
            state.failures += u64::from(state.last_failure.is_some());
            outcome
        })
        .await
    }

    async fn meet(&self, demand: Demand) -> Result<(), Error> {
        self.load().await?;
        self.update(|state| state.is_protected = true);
        self.save_if_unsaved().await?;
        let mut record = self.state.lock().record.clone();
        if let Some(access) = &record.access {
            let is_replaced = Some(&access.token) != demand.stale.as_ref();
            if is_replaced || (demand.reason == Reason::Expiry && !self.is_due(&record)) {
                return Ok(());
            }
        }
        if let Some(scopes) = demand.scopes.filter(|_| record.access.is_some()) {
            self.widen(&mut record, scopes).await?;
        }
        self.replace_token(record, demand.reason).await
    }

    /// Succeeds if the wider token can be had without the user.
    async fn widen(&self, record: &mut Record, scopes: Vec<String>) -> Result<(), Error> {
        let (asked_before, names) = (record.scopes.len(), quotable(&scopes.join(" ")));
        add_scopes(&mut record.scopes, &scopes);
        match &self.server.settings.grant {
            _ if scopes.is_empty() => Err(Error::Forbidden(String::new())),
            Grant::AuthorizationCode => {
                self.update(|state| add_scopes(&mut state.missing_scopes, &scopes));
                self.note(record.clone()).await;
                Err(Error::ScopesNeeded { scopes: names, command: command("login", &self.server.name) })
            }
            _ if record.scopes.len() == asked_before => Err(Error::Forbidden(format!(" (it needs {names})"))),
            _ => Ok(()),
        }
    }

    async fn replace_token(&self, mut record: Record, reason: Reason) -> Result<(), Error> {
        let (before, challenge) = {
            let state = self.state.lock();
            (state.record.clone(), state.challenge.clone())
        };
        let outcome = if self.server.can_renew(&record) {
            grants::renew(&self.server, &mut record, challenge.as_deref(), reason).await
        } else {
            Err(self.server.login_needed())
        };
        let Err(error) = outcome else { return self.commit(record).await };
        if matches!(error, Error::LoginNeeded { .. }) {
            return if before.access.is_some() { self.give_up(&before, record).await } else { Err(error) };
        }
        // A scope that the issuer refuses must not spoil every later request.
        record.scopes = before.scopes;
        self.commit(record).await?;
        match &mut self.state.lock().record.access {
            Some(access) if reason == Reason::Expiry => {
                access.postpone_renewal();
                if access.is_due() { Err(error) } else { Ok(()) }
            }
            _ => Err(error),
        }
    }
}

impl Credentials for Authorizer {
    fn token(&self) -> BoxFuture<'_, Result<Option<String>, Fault>> {
        Box::pin(async { self.current_token().await.map_err(Fault::from) })
    }

    fn renew(&self, challenge: Challenge) -> BoxFuture<'_, Result<(), Fault>> {
        Box::pin(async { self.answer(challenge).await.map_err(Fault::from) })
    }
}

/// An issuer or a keychain that is away will be back without the user.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Failed { .. } | Error::Vault(_) => Self::NoToken(error.to_string()),
            _ => Self::Unauthorized(error.to_string()),
        }
    }
}
