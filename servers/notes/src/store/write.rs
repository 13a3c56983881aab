//! Adding and changing. A write that is repeated changes nothing. (`idempotency`)

use rusqlite::{Connection, OptionalExtension};
use serde_json::json;

use super::receipts::{IdempotencyKey, once};
use super::{Notebook, SUMMARY, find, summary};
use crate::error::{Error, Result};
use crate::note::{Draft, Summary, Tags, Text, Title, new_id};

pub struct Saved {
    pub note: Summary,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Written,
    /// The store already held exactly this.
    AlreadySo,
    /// An earlier call had the same idempotency key.
    Repeated,
}

/// A part that is `None` stays as it is.
#[derive(Default)]
pub struct Changes {
    pub title: Option<Title>,
    pub text: Option<Text>,
    pub tags: Option<Tags>,
    pub if_revision: Option<u32>,
}

impl Notebook {
    pub async fn add(&self, draft: Draft, key: Option<IdempotencyKey>) -> Result<Saved> {
        self.write(move |connection, owner| once(connection, owner, key, || add(connection, owner, &draft)))
            .await
    }

    pub async fn update(&self, id: String, changes: Changes) -> Result<Saved> {
        self.write(move |connection, owner| update(connection, owner, &id, &changes)).await
    }

    /// Reads and writes in one transaction, so agents that append at once lose nothing.
    pub async fn append(&self, id: String, more: Text, key: Option<IdempotencyKey>) -> Result<Saved> {
        self.write(move |connection, owner| {
            once(connection, owner, key, || {
                let mut text = find(connection, owner, &id)?.text;
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
                let text = Some(Text::new(text + more.as_str())?);
                update(connection, owner, &id, &Changes { text, ..Changes::default() })
            })
        })
        .await
    }
}

pub(super) fn add(connection: &Connection, owner: &str, draft: &Draft) -> Result<Saved> {
    let (title, text, tags) = (draft.title.as_str(), draft.text.as_str(), draft.tags.to_json());

    let same =
        format!("SELECT {SUMMARY} FROM notes WHERE owner = ?1 AND title = ?2 AND text = ?3 AND tags = ?4");
    if let Some(note) = connection.query_row(&same, (owner, title, text, &tags), summary).optional()? {
        return Ok(Saved { note, effect: Effect::AlreadySo });
    }

    let id = new_id("note")?;
    connection.execute(
        "INSERT INTO notes (owner, id, title, text, tags, source) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        (owner, &id, title, text, &tags, draft.source.as_str()),
    )?;
    Ok(Saved { note: find(connection, owner, &id)?.summary, effect: Effect::Written })
}

fn update(connection: &Connection, owner: &str, id: &str, changes: &Changes) -> Result<Saved> {
    let old = find(connection, owner, id)?;
    let title = changes.title.as_ref().map_or(old.summary.title.as_str(), Title::as_str);
    let text = changes.text.as_ref().map_or(old.text.as_str(), Text::as_str);
    let tags = changes.tags.as_ref().map_or(old.summary.tags.as_slice(), Tags::as_slice);

    // Before the revision is compared: a retry must not conflict with its own first try.
    if title == old.summary.title && text == old.text && tags == old.summary.tags {
        return Ok(Saved { note: old.summary, effect: Effect::AlreadySo });
    }
    check_revision(&old.summary, changes.if_revision)?;

    connection.execute(
        "UPDATE notes SET title = ?3, text = ?4, tags = ?5,
             revision = revision + 1, updated_at = strftime('%Y-%m-%dT%H:%M:%SZ')
         WHERE owner = ?1 AND id = ?2",
        (owner, id, title, text, json!(tags).to_string()),
    )?;
    Ok(Saved { note: find(connection, owner, id)?.summary, effect: Effect::Written })
}

pub(super) fn check_revision(note: &Summary, expected: Option<u32>) -> Result<()> {
    match expected {
        Some(expected) if expected != note.revision => Err(Error::Outdated { current: note.revision }),
        _ => Ok(()),
    }
}
