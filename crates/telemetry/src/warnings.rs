//! Warnings about servers, each with what was seen. They stay until their cause is known to be gone.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcpdeck_api::Warning;
use mcpdeck_protocol::deprecation::Deprecation;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::memory::Shelf;
use crate::store::Store;

const MAX_EVIDENCE: usize = 6;
/// A repeat of known evidence is stored and announced no more often than this.
const REFRESH_MS: i64 = 60_000;

/// A kind of warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Concern<'a> {
    pub id: &'static str,
    pub what: &'static str,
    pub replacement: &'a str,
    pub clock: Option<&'static str>,
}

impl From<Deprecation> for Concern<'_> {
    fn from(Deprecation { id, what, replacement, clock }: Deprecation) -> Self {
        Self { id, what, replacement, clock: Some(clock) }
    }
}

pub struct WarningBook {
    store: Arc<Store>,
    by_server: Mutex<BTreeMap<String, Vec<Warning>>>,
    changed: watch::Sender<()>,
}

impl WarningBook {
    pub async fn load(store: Arc<Store>) -> Self {
        let mut by_server: BTreeMap<String, Vec<Warning>> = BTreeMap::new();
        for entry in store.recall(Shelf::Warnings, None, None).await {
            by_server.entry(entry.owner).or_default().extend(serde_json::from_str::<Warning>(&entry.value));
        }
        Self { store, by_server: Mutex::new(by_server), changed: watch::Sender::new(()) }
    }

    /// `evidence` must be redacted already.
    pub fn raise(&self, server: &str, concern: Concern, evidence: &str) {
        let now = crate::now_ms();
        let mut by_server = self.by_server.lock();
        let warnings = by_server.entry(server.to_owned()).or_default();
        let index = warnings.iter().position(|warning| warning.id == concern.id).unwrap_or_else(|| {
            warnings.push(Warning {
                server: server.to_owned(),
                id: concern.id.to_owned(),
                message: concern.what.to_owned(),
                evidence: Vec::new(),
                replacement: concern.replacement.to_owned(),
                clock: concern.clock.map(str::to_owned),
                first_seen: now,
                last_seen: now,
            });
            warnings.len() - 1
        });
        let warning = &mut warnings[index];
        let is_new =
            warning.evidence.len() < MAX_EVIDENCE && !warning.evidence.iter().any(|known| known == evidence);
        if is_new {
            warning.evidence.push(evidence.to_owned());
        }
        if is_new || (now - warning.last_seen).abs() > REFRESH_MS {
            warning.last_seen = now;
            self.store.remember(Shelf::Warnings, server, concern.id, serde_json::json!(warning).to_string());
            self.changed.send_replace(());
        }
    }

    /// Withdraws one warning of a server, or with no id all of them.
    pub fn withdraw(&self, server: &str, id: Option<&str>) {
        let mut by_server = self.by_server.lock();
        let Some(warnings) = by_server.get_mut(server) else { return };
        if warnings.extract_if(.., |warning| id.is_none_or(|id| warning.id == id)).count() > 0 {
            self.store.forget(Shelf::Warnings, server, id);
            self.changed.send_replace(());
        }
    }

    pub fn of(&self, server: &str) -> Vec<Warning> {
        let mut warnings = self.by_server.lock().get(server).cloned().unwrap_or_default();
        warnings.sort_by(|a, b| a.id.cmp(&b.id));
        warnings
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }
}
