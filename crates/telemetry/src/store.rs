use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use mcpdeck_api::{Decision, Metrics, Series, TrafficCall, TrafficPage};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};
use tokio::sync::{oneshot, watch};

use crate::calls::{self, CallRecord};
use crate::decisions;
use crate::memory::{self, Remembered, Shelf};
use crate::metrics::{self, CallFilter};
use crate::schema::{self, OpenError};
use crate::traffic::{self, PageQuery};
use crate::upkeep::{self, Left, Retention};

const QUEUED_JOBS: usize = 16 * 1024;
/// Records gather for this long, so that a busy server costs few transactions and no wake-up for each call.
const BATCH_PAUSE: Duration = Duration::from_millis(100);
/// Upkeep is due with the first job after this time, or after this many records. Reports read those one by one.
const UPKEEP_EVERY: Duration = Duration::from_secs(10);
const UPKEEP_AFTER_RECORDS: u64 = 2000;
/// Reads often come one after another, so unfinished upkeep waits this long for the next,
const AWAIT_READ: Duration = Duration::from_millis(2);
/// but no longer than this in all.
const YIELD_TO_READS: Duration = Duration::from_millis(100);
/// Roughly what a record takes on disk, to prune sooner under a flood.
const RECORD_BYTES: u64 = 100;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database is too busy; try again")]
    Busy,
    #[error("cannot read the database: {0}")]
    Sqlite(#[from] rusqlite::Error),
}

type Task = Box<dyn FnOnce(&Connection) -> rusqlite::Result<()> + Send>;

enum Job {
    Record(i64, Box<CallRecord>),
    Write(Task),
    /// Runs once all that came before it is committed.
    Read(Box<dyn FnOnce(&Connection) + Send>),
    Upkeep,
}

pub struct Store {
    jobs: SyncSender<Job>,
    writer: Thread,
    last_id: AtomicI64,
    /// None when the database lives in memory because its file is unusable.
    path: Option<PathBuf>,
    shared: Arc<Shared>,
    opening_problem: Option<String>,
}

struct Shared {
    recorded: watch::Sender<()>,
    /// False until the records that were found at the start are summed up.
    is_caught_up: watch::Sender<bool>,
    retention: Mutex<Retention>,
    write_error: Mutex<Option<String>>,
    lost_records: AtomicU64,
}

impl Store {
    /// An unusable file is no reason to stop serving calls: the store then lives in memory and says so.
    pub fn open(path: &Path, retention: Retention) -> Result<Self, OpenError> {
        let (connection, path, opening_problem) = match schema::open(path) {
            Ok((connection, aside)) => {
                let problem = aside.map(|aside| {
                    format!("the database was corrupt; it was set aside as {}", aside.display())
                });
                (connection, Some(path.to_owned()), problem)
            }
            Err(newer @ OpenError::Newer(_)) => return Err(newer),
            Err(error) => {
                (schema::in_memory(), None, Some(format!("{error}; metrics will not outlast this daemon")))
            }
        };
        let last_id = traffic::last_id(&connection).unwrap_or(0).into();
        let (jobs, queue) = mpsc::sync_channel(QUEUED_JOBS);
        let shared = Arc::new(Shared {
            recorded: watch::Sender::new(()),
            is_caught_up: watch::Sender::new(false),
            retention: retention.into(),
            write_error: Mutex::default(),
            lost_records: 0.into(),
        });
        let writer = Writer {
            connection,
            shared: Arc::clone(&shared),
            left: Left::Summing,
            kept_up_at: Instant::now(),
            records_since_upkeep: 0,
        };
        let writer = thread::spawn(move || writer.work(&queue)).thread().clone();
        Ok(Self { jobs, writer, last_id, path, shared, opening_problem })
    }

    /// Gives the call's id at once, before it is written. One thread records, so records arrive in the order of their ids.
    pub fn record(&self, record: CallRecord) -> i64 {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        if self.jobs.try_send(Job::Record(id, Box::new(record))).is_err() {
            self.shared.lost_records.fetch_add(1, Ordering::Relaxed);
        }
        id
    }

    /// It is written with the next batch of records.
    pub fn record_decision(&self, decision: Decision) {
        let _ = self
            .jobs
            .try_send(Job::Write(Box::new(move |connection| decisions::insert(connection, &decision))));
    }

    pub async fn decisions(
        &self,
        server: Option<String>,
        with_allowed: bool,
        limit: u32,
    ) -> Result<Vec<Decision>, StoreError> {
        self.read(move |connection| decisions::list(connection, server.as_deref(), with_allowed, limit)).await
    }

    pub fn last_id(&self) -> i64 {
        self.last_id.load(Ordering::Relaxed)
    }

    /// Calls after `newest` are left to the next query.
    pub async fn calls(&self, query: PageQuery, newest: i64) -> Result<TrafficPage, StoreError> {
        self.scan(move |connection| traffic::page(connection, &query, newest)).await
    }

    pub async fn call(&self, id: i64) -> Result<Option<TrafficCall>, StoreError> {
        self.read(move |connection| traffic::one(connection, id)).await
    }

    /// Changes when new records can be read.
    pub fn recordings(&self) -> watch::Receiver<()> {
        self.shared.recorded.subscribe()
    }

    pub fn set_retention(&self, retention: Retention) {
        *self.shared.retention.lock() = retention;
        let _ = self.jobs.try_send(Job::Upkeep);
    }

    pub fn problems(&self) -> Vec<String> {
        let lost = self.shared.lost_records.load(Ordering::Relaxed);
        let lost = (lost > 0).then(|| format!("{lost} calls were served but not recorded"));
        let write_error = self
            .shared
            .write_error
            .lock()
            .as_ref()
            .map(|error| format!("cannot write to the database: {error}"));
        [self.opening_problem.clone(), write_error, lost].into_iter().flatten().collect()
    }

    pub async fn metrics(&self, filter: CallFilter) -> Result<Metrics, StoreError> {
        let oldest = self.summed_up_since(filter.now).await;
        self.scan(move |connection| metrics::by_tool(connection, &filter, oldest)).await
    }

    pub async fn series(&self, filter: CallFilter, points: usize) -> Result<Series, StoreError> {
        let oldest = self.summed_up_since(filter.now).await;
        self.scan(move |connection| metrics::series(connection, &filter, points, oldest)).await
    }

    /// When each client last called, by its name.
    pub async fn last_calls(&self) -> Vec<(String, i64)> {
        let entries = self.recall(Shelf::Clients, None, None).await;
        entries.into_iter().filter_map(|entry| Some((entry.key, entry.value.parse().ok()?))).collect()
    }

    pub fn remember(&self, shelf: Shelf, owner: &str, key: &str, value: String) {
        let entry = Remembered { owner: owner.to_owned(), key: key.to_owned(), value };
        self.write(Box::new(move |connection| memory::put(connection, shelf, &entry)));
    }

    /// With no key, forgets all of the owner's entries.
    pub fn forget(&self, shelf: Shelf, owner: &str, key: Option<&str>) {
        let (owner, key) = (owner.to_owned(), key.map(str::to_owned));
        self.write(Box::new(move |connection| memory::delete(connection, shelf, &owner, key.as_deref())));
    }

    /// The matching entries, oldest first. All of them can be learned again, so a failed read gives none.
    pub async fn recall(&self, shelf: Shelf, owner: Option<&str>, key: Option<&str>) -> Vec<Remembered> {
        let (owner, key) = (owner.map(str::to_owned), key.map(str::to_owned));
        self.read(move |connection| memory::list(connection, shelf, owner.as_deref(), key.as_deref()))
            .await
            .unwrap_or_default()
    }

    /// Takes what was forgotten out of the write-ahead log too. In the database it is overwritten anyway.
    pub async fn erase_forgotten(&self) {
        let _ = self.read(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")).await;
    }

    /// Waits until all that was recorded or remembered so far is committed.
    pub async fn flush(&self) {
        let _ = self.read(|_| Ok(())).await;
    }

    /// Waits for the sums of an older version's records, and gives the time of the oldest call that counts.
    async fn summed_up_since(&self, now: i64) -> i64 {
        let _ = self.shared.is_caught_up.subscribe().wait_for(|&is_caught_up| is_caught_up).await;
        self.shared.retention.lock().oldest(now)
    }

    fn write(&self, task: Task) {
        let _ = self.jobs.try_send(Job::Write(task));
        self.writer.unpark();
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        let job = Job::Read(Box::new(move |connection| drop(reply.send(query(connection)))));
        self.jobs.try_send(job).map_err(|_| StoreError::Busy)?;
        self.writer.unpark();
        Ok(answer.await.map_err(|_| StoreError::Busy)??)
    }

    /// A long read gets a connection of its own, so that records keep being written.
    async fn scan<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let Some(path) = self.path.clone() else { return self.read(query).await };
        self.flush().await;
        let scanning = tokio::task::spawn_blocking(move || {
            query(&Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?)
        });
        Ok(scanning.await.map_err(|_| StoreError::Busy)??)
    }
}

struct Writer {
    connection: Connection,
    shared: Arc<Shared>,
    left: Left,
    kept_up_at: Instant,
    records_since_upkeep: u64,
}

impl Writer {
    fn work(mut self, queue: &Receiver<Job>) {
        loop {
            let first = match self.left {
                Left::Nothing => queue.recv().map_err(RecvTimeoutError::from),
                Left::Summing | Left::Pruning => queue.recv_timeout(AWAIT_READ),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            let (mut records, mut writes, mut reads) = (Vec::new(), Vec::new(), Vec::new());
            for job in first.into_iter().chain(queue.try_iter()).take(QUEUED_JOBS) {
                match job {
                    Job::Record(id, record) => records.push((id, *record)),
                    Job::Write(task) => writes.push(task),
                    Job::Read(query) => reads.push(query),
                    Job::Upkeep => self.left = Left::Pruning,
                }
            }
            if !records.is_empty() || !writes.is_empty() {
                *self.shared.write_error.lock() =
                    self.commit(&records, writes).err().map(|error| error.to_string());
            }
            let is_yielding = !reads.is_empty() && self.kept_up_at.elapsed() < YIELD_TO_READS;
            reads.into_iter().for_each(|query| query(&self.connection));
            if !records.is_empty() {
                self.shared.recorded.send_replace(());
            }
            if !is_yielding {
                self.keep_up_if_due();
            }
            if !records.is_empty() && self.left == Left::Nothing {
                thread::park_timeout(BATCH_PAUSE);
            }
        }
    }

    fn commit(&mut self, records: &[(i64, CallRecord)], writes: Vec<Task>) -> rusqlite::Result<()> {
        let committed = self.connection.transaction().and_then(|transaction| {
            records.iter().try_for_each(|(id, record)| calls::insert(&transaction, *id, record))?;
            let last_calls: BTreeMap<_, _> =
                records.iter().map(|(_, record)| (&record.client, record.ended_at)).collect();
            for (client, at) in last_calls {
                let entry = Remembered { owner: String::new(), key: client.clone(), value: at.to_string() };
                memory::put(&transaction, Shelf::Clients, &entry)?;
            }
            writes.into_iter().try_for_each(|task| task(&transaction))?;
            transaction.commit()
        });
        match &committed {
            Ok(()) => self.records_since_upkeep += records.len() as u64,
            Err(_) => drop(self.shared.lost_records.fetch_add(records.len() as u64, Ordering::Relaxed)),
        }
        committed
    }

    fn keep_up_if_due(&mut self) {
        let retention = *self.shared.retention.lock();
        let many_records = UPKEEP_AFTER_RECORDS.min(retention.max_bytes / 20 / RECORD_BYTES);
        if self.left == Left::Nothing
            && self.records_since_upkeep <= many_records
            && self.kept_up_at.elapsed() < UPKEEP_EVERY
        {
            return;
        }
        self.left = upkeep::step(&mut self.connection, retention, crate::now_ms()).unwrap_or_else(|error| {
            tracing::warn!("cannot sum up and prune the database: {error}");
            Left::Nothing
        });
        (self.kept_up_at, self.records_since_upkeep) = (Instant::now(), 0);
        if self.left != Left::Summing {
            self.shared.is_caught_up.send_replace(true);
        }
    }
}
