//! The fixed facts about one server, which every grant needs.

use std::sync::Arc;

use secrecy::ExposeSecret;
use url::Url;

use super::discovery::Discovery;
use super::endpoints::Endpoints;
use super::error::{Error, command, quotable};
use super::record::{Client, Issuer, Record, add_scopes};
use super::settings::Settings;
use super::transport::Transport;
use crate::HttpTarget;

pub(super) struct Server {
    pub name: String,
    pub target: HttpTarget,
    /// Without the parts that may hold a secret, since issuers get to see it.
    pub url: Url,
    pub settings: Settings,
}

impl Server {
    pub fn new(name: &str, target: HttpTarget, settings: Settings) -> Self {
        let mut url = target.url.clone();
        url.set_query(None);
        url.set_fragment(None);
        // These fail only for a URL that cannot have them.
        let _ = (url.set_username(""), url.set_password(None));
        Self { name: name.to_owned(), target, url, settings }
    }

    pub fn transport(&self) -> Arc<Transport> {
        Transport::new(&self.url, self.settings.allow_private_addresses)
    }

    pub fn empty_record(&self) -> Record {
        Record::empty(&self.url, &self.settings)
    }

    pub fn login_needed(&self) -> Error {
        Error::LoginNeeded { command: command("login", &self.name) }
    }

    /// Whether a new token can be had without the user.
    pub fn can_renew(&self, record: &Record) -> bool {
        !self.settings.uses_browser() || record.refresh_token.is_some() || record.sign_in.is_some()
    }

    /// The record to go on with at the issuer that was found: nothing is carried over from another.
    pub fn record_for(&self, found: &Discovery, known: &Record) -> Result<Record, Error> {
        self.check_issuer(&found.issuer, known)?;
        let mut record = if known.is_from(&found.issuer) { known.clone() } else { self.empty_record() };
        let chosen = &self.settings.scopes;
        add_scopes(&mut record.scopes, if chosen.is_empty() { &found.suggested_scopes } else { chosen });
        if let Some(id) = &self.settings.client_id {
            record.client = Some(Client { id: id.clone(), secret: None, registered_port: None });
        }
        (record.issuer, record.resource) = (Some(found.issuer.clone()), found.resource.clone());
        Ok(record)
    }

    /// A client that was registered by hand belongs to one issuer, and its secret must reach no other.
    fn check_issuer(&self, found: &Issuer, known: &Record) -> Result<(), Error> {
        let first = known.issuer.as_ref().filter(|_| self.settings.client_id.is_some());
        let (expected, remedy) = match (&self.settings.issuer, first) {
            (Some(expected), _) => (expected, "change `issuer`".to_owned()),
            (None, Some(first)) => (&first.id, format!("run `{}` first", command("logout", &self.name))),
            (None, None) => return Ok(()),
        };
        if expected.trim_end_matches('/') == found.id.trim_end_matches('/') {
            return Ok(());
        }
        let remedy = format!("if that is as it should be, {remedy}");
        Err(Error::OtherIssuer { expected: quotable(expected), found: quotable(&found.id), remedy })
    }

    pub fn endpoints<'a>(&'a self, record: &'a Record, http: &'a Transport) -> Result<Endpoints<'a>, Error> {
        let (Some(issuer), Some(client)) = (&record.issuer, &record.client) else {
            return Err(self.login_needed());
        };
        let configured = self.settings.client_secret.as_ref().map(ExposeSecret::expose_secret);
        let client_secret = configured.or(client.secret.as_deref());
        Ok(Endpoints { http, issuer, client_id: &client.id, client_secret, resource: Some(&record.resource) })
    }
}
