//! The notes in a SQLite file, which several processes may have open at once.

mod read;
mod write;

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use parking_lot::Mutex;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row};
use rusqlite_migration::{M, Migrations, SchemaVersion};

pub use self::read::{Cursor, Match, Query};
pub use self::write::{Changes, Saved};
use crate::error::{Error, Result};
use crate::note::{Note, Summary};

/// A released migration is never edited: add another.
const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/1_notes.sql"))];

/// How long a write waits for that of another process.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// The columns that [`summary`] reads.
const SUMMARY: &str = "notes.id, notes.title, notes.tags, notes.revision, notes.created_at, notes.updated_at";

#[derive(Clone)]
pub struct Store(Arc<Mutex<Connection>>);

impl Store {
    /// Opens the file, making it and bringing its schema up to date if need be.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        if let Some(folder) = path.parent() {
            mcpdeck_config::create_private_dir(folder)?;
        }
        // Neither the switch to WAL nor a migration waits for a process that is doing the same.
        let setup_lock = File::create(path.with_added_extension("lock"))?;
        setup_lock.lock()?;

        create_private_file(path)?;
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;

        let migrations = Migrations::from_slice(MIGRATIONS);
        if let SchemaVersion::Outside(_) = migrations.current_version(&connection)? {
            bail!("a newer version of this server wrote the file; upgrade mcpdeck");
        }
        migrations.to_latest(&mut connection)?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// SQLite blocks, so it runs off the thread that reads the host's messages.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = self.0.clone();
        tokio::task::spawn_blocking(move || work(&mut connection.lock()))
            .await
            .map_err(|error| Error::Internal(error.to_string()))?
    }
}

/// SQLite would let every user read the file. It gives its journal files the same mode.
fn create_private_file(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn find(connection: &Connection, id: &str) -> Result<Note> {
    let sql = format!("SELECT {SUMMARY}, text FROM notes WHERE id = ?1");
    let note = |row: &Row| Ok(Note { summary: summary(row)?, text: row.get("text")? });
    connection.query_row(&sql, [id], note).optional()?.ok_or(Error::NoSuchNote)
}

fn summary(row: &Row) -> rusqlite::Result<Summary> {
    let tags = serde_json::from_str(&row.get::<_, String>(2)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(2, Type::Text, error.into()))?;
    Ok(Summary {
        id: row.get(0)?,
        title: row.get(1)?,
        tags,
        revision: row.get(3)?,
        created_at: row.get(4)?,
        updated_at: row.get(5)?,
    })
}
