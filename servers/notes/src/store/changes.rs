//! Hearing of changes, whichever process makes them, with no polling.
//!
//! Triggers record each change in a table. After its commit the writer touches a file that all processes
//! watch, and each [`Feed`] then reads on from where it was.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use mcpdeck_serve::log;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rusqlite::named_params;
use tokio::sync::watch;

use super::{Notebook, SELECTED, SUMMARY, create_private_file, summary};
use crate::error::{Error, Result};
use crate::note::{Summary, Tag};

const MAX_FEEDS: usize = 1024;
const MAX_BATCH: u32 = 500;

pub(super) struct Signal {
    file: PathBuf,
    raised: watch::Sender<()>,
    /// Made for the first feed: a user has only so many watchers, and most processes need none.
    watcher: OnceLock<Option<RecommendedWatcher>>,
}

impl Signal {
    pub fn open(file: PathBuf) -> std::io::Result<Self> {
        create_private_file(&file)?;
        Ok(Self { file, raised: watch::Sender::new(()), watcher: OnceLock::new() })
    }

    pub fn raise(&self) {
        self.raised.send_replace(());
        // In place: some file systems flush a file that was emptied and written again.
        let touched = File::options().write(true).open(&self.file).and_then(|mut file| file.write_all(b"\n"));
        if let Err(error) = touched {
            log::line(format_args!("warning: other processes will not hear of this change: {error}"));
        }
    }

    fn subscribe(&self) -> Result<watch::Receiver<()>> {
        if self.raised.receiver_count() >= MAX_FEEDS {
            return Err(Error::Busy { what: "subscriptions and waits", limit: MAX_FEEDS });
        }
        self.watcher.get_or_init(|| {
            let warn = |error: &_| {
                log::line(format_args!("warning: cannot hear of other processes' changes: {error}"))
            };
            self.watch().inspect_err(warn).ok()
        });
        Ok(self.raised.subscribe())
    }

    fn watch(&self) -> notify::Result<RecommendedWatcher> {
        let raised = self.raised.clone();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |_| raised.send_replace(()), config)?;
        watcher.watch(&self.file, RecursiveMode::NonRecursive)?;
        Ok(watcher)
    }
}

pub struct Change {
    pub id: String,
    /// The note came, went or got a new title.
    pub changes_list: bool,
}

/// One owner's changes, in order.
pub struct Feed {
    notebook: Notebook,
    raised: watch::Receiver<()>,
    /// The last change that was given out.
    pub position: i64,
}

impl Notebook {
    /// The changes from now on. It is not `async`, so that a caller can begin a feed before it promises one.
    pub fn feed(&self) -> Result<Feed> {
        let raised = self.store.0.signal.subscribe()?;
        let sql = "SELECT coalesce(max(sequence), 0) FROM changes";
        let position = self.store.0.reader.lock().query_row(sql, [], |row| row.get(0))?;
        Ok(Feed { notebook: self.clone(), raised, position })
    }
}

impl Feed {
    /// Returns when something may have changed since it last returned.
    pub async fn stirred(&mut self) {
        self.raised.changed().await.expect("the feed's own notebook keeps the sender");
    }

    /// Waits until there is at least one.
    pub async fn next_changes(&mut self) -> Result<Vec<Change>> {
        loop {
            let after = self.position;
            let rows = self.notebook.read(move |connection, owner| {
                let mut statement = connection.prepare(
                    "SELECT sequence, id, changes_list FROM changes WHERE owner = ?1 AND sequence > ?2
                     ORDER BY sequence LIMIT ?3",
                )?;
                let rows = statement.query_map((owner, after, MAX_BATCH), |row| {
                    Ok((row.get(0)?, Change { id: row.get(1)?, changes_list: row.get(2)? }))
                })?;
                Ok(rows.collect::<Result<_, _>>()?)
            });
            let rows = rows.await?;
            let changes = self.advance(rows);
            if !changes.is_empty() {
                return Ok(changes);
            }
            self.stirred().await;
        }
    }

    /// The notes that were added or changed and still exist, oldest change first. It does not wait.
    pub async fn written_notes(&mut self, tag: Option<Tag>, limit: u32) -> Result<Vec<Summary>> {
        let after = self.position;
        let rows = self.notebook.read(move |connection, owner| {
            let mut statement = connection.prepare(&format!(
                "SELECT {SUMMARY}, max(sequence) AS last FROM changes CROSS JOIN notes USING (id)
                 WHERE sequence > :after AND {SELECTED} GROUP BY notes.id ORDER BY last LIMIT :limit"
            ))?;
            let parameters = named_params! {
                ":after": after, ":owner": owner, ":tag": tag.as_ref().map(Tag::as_str), ":limit": limit,
            };
            let rows = statement.query_map(parameters, |row| Ok((row.get("last")?, summary(row)?)))?;
            Ok(rows.collect::<Result<_, _>>()?)
        });
        let rows = rows.await?;
        Ok(self.advance(rows))
    }

    fn advance<T>(&mut self, rows: Vec<(i64, T)>) -> Vec<T> {
        self.position = rows.last().map_or(self.position, |(sequence, _)| *sequence);
        rows.into_iter().map(|(_, row)| row).collect()
    }
}
