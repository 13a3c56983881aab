//! Deleting, and taking it back.

use std::time::Duration;

use rusqlite::OptionalExtension;

use super::write::check_revision;
use super::{Effect, Notebook, Saved, find};
use crate::error::{Error, Result};

pub const UNDO_PERIOD: Duration = Duration::from_hours(1);

/// The columns that a note has again when it is restored.
const KEPT: &str = "owner, position, id, title, tags, created_at, source, text";

impl Notebook {
    /// The number of the deletion, or `None` if there was no such note.
    pub async fn delete(&self, id: String, if_revision: Option<u32>) -> Result<Option<i64>> {
        self.write(move |connection, owner| {
            match find(connection, owner, &id) {
                Err(Error::NoSuchNote) => return Ok(None),
                found => check_revision(&found?.summary, if_revision)?,
            }
            let keep = format!(
                "INSERT INTO deleted_notes ({KEPT}, revision, expires_at)
                 SELECT {KEPT}, revision, unixepoch() + ?2 FROM notes WHERE id = ?1 RETURNING deletion"
            );
            let deletion =
                connection.query_row(&keep, (&id, UNDO_PERIOD.as_secs() as i64), |row| row.get(0))?;
            connection.execute("DELETE FROM notes WHERE id = ?1", [&id])?;
            Ok(Some(deletion))
        })
        .await
    }

    /// A deletion is undone once only, so a late retry cannot bring back a note that was deleted again.
    pub async fn restore(&self, deletion: i64) -> Result<Saved> {
        self.write(move |connection, owner| {
            let sql = "SELECT id, restored FROM deleted_notes WHERE owner = ?1 AND deletion = ?2";
            let (id, was_restored): (String, bool) = connection
                .query_row(sql, (owner, deletion), |row| row.try_into())
                .optional()?
                .ok_or(Error::InvalidUndo)?;
            if !was_restored {
                // With a new revision, the confirmation of the first deletion is no good for a second.
                let put_back = format!(
                    "INSERT INTO notes ({KEPT}, revision)
                     SELECT {KEPT}, revision + 1 FROM deleted_notes WHERE deletion = ?1"
                );
                connection.execute(&put_back, [deletion])?;
                connection
                    .execute("UPDATE deleted_notes SET restored = TRUE WHERE deletion = ?1", [deletion])?;
            }
            let effect = if was_restored { Effect::AlreadySo } else { Effect::Written };
            Ok(Saved { note: find(connection, owner, &id)?.summary, effect })
        })
        .await
    }
}
