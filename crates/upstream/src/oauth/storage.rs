//! Keeps the record in memory and in the vault alike. All of this needs the authorizer's turn.

use super::authorizer::Authorizer;
use super::error::Error;
use super::record::Record;

const MAX_RECORD_BYTES: usize = 128 * 1024;

impl Authorizer {
    /// Reads the vault once. A locked vault is not an empty one, so a failure is tried again.
    pub(super) async fn load(&self) -> Result<(), Error> {
        if !self.state.lock().is_loaded {
            let record = self.read().await?;
            self.update(|state| (state.record, state.is_loaded) = (record, true));
        }
        Ok(())
    }

    /// If the vault fails, the tokens wait in memory: the issuer will not give them twice.
    pub(super) async fn commit(&self, record: Record) -> Result<(), Error> {
        self.tell_secrets(&record);
        self.update(|state| {
            state.is_unsaved |= self.server.settings.uses_browser() && state.record != record;
            state.record = record;
        });
        self.save_if_unsaved().await
    }

    pub(super) async fn save_if_unsaved(&self) -> Result<(), Error> {
        let record = {
            let state = self.state.lock();
            state.is_unsaved.then(|| state.record.clone())
        };
        if let Some(record) = record {
            self.write(&record).await?;
            self.state.lock().is_unsaved = false;
        }
        Ok(())
    }

    /// For a change that brings no new token, and so is no reason to stop if the vault fails.
    pub(super) async fn note(&self, record: Record) {
        if self.state.lock().record != record {
            let _ = self.write(&record).await;
            self.update(|state| state.record = record);
        }
    }

    /// Drops dead tokens, unless the vault has newer ones from an authorizer that this one replaced.
    pub(super) async fn give_up(&self, dead: &Record, mut record: Record) -> Result<(), Error> {
        record.drop_tokens();
        match self.read().await {
            Ok(stored) if stored.access.is_some() && stored.token() != dead.token() => {
                self.update(|state| state.record = stored);
                return Ok(());
            }
            Ok(stored) if stored.access.is_some() => self.note(record).await,
            _ => self.update(|state| state.record = record),
        }
        Err(self.server.login_needed())
    }

    /// What cannot be read, or was made for other settings, counts as nothing; the next login replaces it.
    async fn read(&self) -> Result<Record, Error> {
        let (text, empty) = (self.vault.load().await.map_err(Error::Vault)?, self.server.empty_record());
        let stored = text.and_then(|text| serde_json::from_str::<Record>(&text).ok());
        let record = stored.filter(|stored| stored.made_for == empty.made_for).unwrap_or(empty);
        self.tell_secrets(&record);
        Ok(record)
    }

    async fn write(&self, record: &Record) -> Result<(), Error> {
        let text = serde_json::to_string(record).ok().filter(|text| text.len() <= MAX_RECORD_BYTES);
        let text = text.ok_or_else(|| Error::Vault("the issuer's tokens are too large".to_owned()))?;
        self.vault.save(text).await.map_err(Error::Vault)
    }

    pub(super) fn tell_secrets(&self, record: &Record) {
        record.secrets().filter(|secret| !secret.is_empty()).for_each(|secret| self.hooks.secret(secret));
    }
}
