//! Idempotency keys. A host that lost an answer sends the call again, and gets the first outcome.
//! (`idempotency`)

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Effect, Saved};
use crate::error::{Error, Result};

const LIFETIME: Duration = Duration::from_hours(24);

pub struct IdempotencyKey {
    key: String,
    request: [u8; 32],
}

impl IdempotencyKey {
    pub const MAX_LENGTH: usize = 128;

    /// `request` is all that makes this write what it is.
    pub fn new(key: String, request: &Value) -> Result<Self> {
        if !(1..=Self::MAX_LENGTH).contains(&key.chars().count()) {
            return Err(Error::InvalidArgument(format!(
                "An idempotency_key has 1 to {} characters. Use a UUID, for example.",
                Self::MAX_LENGTH
            )));
        }
        Ok(Self { key, request: Sha256::digest(request.to_string()).into() })
    }
}

/// The receipt is part of the write's transaction, so a crash keeps both or neither.
pub(super) fn once(
    connection: &Connection,
    owner: &str,
    key: Option<IdempotencyKey>,
    write: impl FnOnce() -> Result<Saved>,
) -> Result<Saved> {
    let Some(IdempotencyKey { key, request }) = key else { return write() };
    let sql = "SELECT request, note FROM receipts WHERE owner = ?1 AND key = ?2";
    let receipt: Option<([u8; 32], String)> =
        connection.query_row(sql, (owner, &key), |row| row.try_into()).optional()?;
    match receipt {
        Some((first, _)) if first != request => Err(Error::KeyReused),
        Some((_, note)) => Ok(Saved { note: serde_json::from_str(&note)?, effect: Effect::Repeated }),
        None => {
            let saved = write()?;
            connection.execute(
                "INSERT INTO receipts (owner, key, expires_at, request, note)
                 VALUES (?1, ?2, unixepoch() + ?3, ?4, ?5)",
                (owner, &key, LIFETIME.as_secs() as i64, request, json!(saved.note).to_string()),
            )?;
            Ok(saved)
        }
    }
}
