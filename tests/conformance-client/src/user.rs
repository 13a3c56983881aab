//! The user: logs in when told to, and answers a server's questions.

use std::cell::Cell;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::future::BoxFuture;
use mcpdeck_protocol::names::method;
use mcpdeck_protocol::{Json, Request};
use mcpdeck_upstream::oauth::{Authorizer, Hooks, Settings, Status, Vault};
use mcpdeck_upstream::{Credentials, HttpTarget};
use parking_lot::Mutex;
use serde_json::json;

use crate::scenario::fill_in;

/// After this many, the user has had enough.
const MAX_LOGINS: u32 = 3;

pub struct User {
    authorizer: Arc<Authorizer>,
    logins: Cell<u32>,
}

impl User {
    pub fn new(target: HttpTarget, settings: Settings) -> Result<Self> {
        let daemon = Arc::new(Daemon::default());
        let authorizer = Authorizer::new("server", target, settings, daemon.clone(), daemon)?;
        Ok(Self { authorizer, logins: Cell::new(0) })
    }

    pub fn credentials(&self) -> Arc<dyn Credentials> {
        self.authorizer.clone()
    }

    /// Succeeds if a login was called for and went well, so that the refused request is worth another try.
    pub async fn log_in_after(&self, refusal: String) -> Result<()> {
        let is_called_for = matches!(self.authorizer.status(), Status::LoginNeeded | Status::ScopesNeeded);
        ensure!(is_called_for && self.logins.replace(self.logins.get() + 1) < MAX_LOGINS, refusal);
        let login = self.authorizer.begin_login().await?;
        let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        let page = login.url.clone().context("the login has no page")?;
        browser.get(page).send().await?.error_for_status()?;
        Ok(login.finish().await?)
    }
}

pub fn answer(question: &Request) -> Json {
    let answer = match question.method() {
        method::LIST_ROOTS => json!({ "roots": [] }),
        method::SAMPLE => {
            json!({ "role": "assistant", "model": "none", "content": { "type": "text", "text": "Hello" } })
        }
        _ => {
            let form = question.params.get("requestedSchema").and_then(Json::to).unwrap_or_default();
            json!({ "action": "accept", "content": fill_in(&form) })
        }
    };
    answer.into()
}

/// Stands in for the daemon, with a vault in memory and no logs to redact.
#[derive(Default)]
struct Daemon(Mutex<Option<String>>);

impl Vault for Daemon {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>, String>> {
        Box::pin(async { Ok(self.0.lock().clone()) })
    }

    fn save(&self, text: String) -> BoxFuture<'_, Result<(), String>> {
        *self.0.lock() = Some(text);
        Box::pin(async { Ok(()) })
    }

    fn clear(&self) -> BoxFuture<'_, Result<(), String>> {
        *self.0.lock() = None;
        Box::pin(async { Ok(()) })
    }
}

impl Hooks for Daemon {
    fn secret(&self, _: &str) {}

    fn only_dynamic_registration(&self, issuer: &str) {
        eprintln!("warning: {issuer} offers only Dynamic Client Registration");
    }

    fn status_changed(&self) {}
}
