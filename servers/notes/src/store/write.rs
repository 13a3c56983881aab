//! Adding, changing and deleting. A write that is repeated changes nothing. (`idempotency`)
//!
//! Transactions are immediate, so no other process writes between our check and our write.

use rusqlite::{OptionalExtension, TransactionBehavior};
use serde_json::json;

use super::{SUMMARY, Store, find, summary};
use crate::error::{Error, Result};
use crate::note::{Summary, Tags, Text, Title, new_id};

pub struct Saved {
    pub note: Summary,
    /// False when the store already held exactly this.
    pub changed: bool,
}

/// A part that is `None` stays as it is.
pub struct Changes {
    pub title: Option<Title>,
    pub text: Option<Text>,
    pub tags: Option<Tags>,
}

impl Store {
    pub(crate) async fn add(&self, title: Title, text: Text, tags: Tags) -> Result<Saved> {
        self.run(move |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let (title, text, tags) = (title.as_str(), text.as_str(), json!(tags.as_slice()).to_string());

            let same = format!("SELECT {SUMMARY} FROM notes WHERE title = ?1 AND text = ?2 AND tags = ?3");
            if let Some(note) = transaction.query_row(&same, (title, text, &tags), summary).optional()? {
                return Ok(Saved { note, changed: false });
            }

            let id = new_id()?;
            transaction.execute(
                "INSERT INTO notes (id, title, text, tags) VALUES (?1, ?2, ?3, ?4)",
                (&id, title, text, &tags),
            )?;
            let note = find(&transaction, &id)?.summary;
            transaction.commit()?;
            Ok(Saved { note, changed: true })
        })
        .await
    }

    pub(crate) async fn update(
        &self,
        id: String,
        changes: Changes,
        if_revision: Option<u32>,
    ) -> Result<Saved> {
        self.run(move |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let old = find(&transaction, &id)?;
            let title = changes.title.as_ref().map_or(old.summary.title.as_str(), Title::as_str);
            let text = changes.text.as_ref().map_or(old.text.as_str(), Text::as_str);
            let tags = changes.tags.as_ref().map_or(old.summary.tags.as_slice(), Tags::as_slice);

            // Before the revision is compared: a retry must not conflict with its own first try.
            if title == old.summary.title && text == old.text && tags == old.summary.tags {
                return Ok(Saved { note: old.summary, changed: false });
            }
            if if_revision.is_some_and(|expected| expected != old.summary.revision) {
                return Err(Error::Outdated { current: old.summary.revision });
            }

            transaction.execute(
                "UPDATE notes SET title = ?2, text = ?3, tags = ?4,
                     revision = revision + 1, updated_at = strftime('%Y-%m-%dT%H:%M:%SZ')
                 WHERE id = ?1",
                (&id, title, text, json!(tags).to_string()),
            )?;
            let note = find(&transaction, &id)?.summary;
            transaction.commit()?;
            Ok(Saved { note, changed: true })
        })
        .await
    }

    /// Whether there was such a note.
    pub(crate) async fn delete(&self, id: String) -> Result<bool> {
        self.run(move |connection| Ok(connection.execute("DELETE FROM notes WHERE id = ?1", [id])? > 0)).await
    }
}
