//! The servers' log files. One thread writes them all, so a slow disk never holds up a call.

mod files;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpdeck_secrets::Redactor;
use tokio::sync::{broadcast, mpsc, oneshot};

use self::files::Files;
pub use self::files::LogLimits;

const REMARK_PREFIX: &str = "[mcpdeck] ";
const QUEUED_JOBS: usize = 1024;
const BATCHES_PER_FOLLOWER: usize = 64;
/// A longer line goes on in the next, and a longer remark is cut.
const LONGEST_LINE: usize = 8 * 1024;

#[derive(Clone)]
pub struct Logs {
    jobs: mpsc::Sender<Job>,
    redactor: Arc<Redactor>,
}

/// One server's log.
#[derive(Clone)]
pub struct Log {
    logs: Logs,
    path: Arc<Path>,
}

/// The end of a log, and from exactly there on, its new lines.
pub struct Tail {
    pub lines: Vec<String>,
    pub new_lines: broadcast::Receiver<Arc<[String]>>,
}

enum Job {
    Write { path: Arc<Path>, text: Vec<u8>, written: Option<oneshot::Sender<Vec<String>>> },
    Tail { path: Arc<Path>, count: usize, reply: oneshot::Sender<Tail> },
    Limits(LogLimits),
    Flush(oneshot::Sender<()>),
}

impl Logs {
    pub fn new(dir: PathBuf, limits: LogLimits, redactor: Arc<Redactor>) -> Self {
        let (jobs, queue) = mpsc::channel(QUEUED_JOBS);
        let thread_redactor = Arc::clone(&redactor);
        std::thread::spawn(move || work(queue, Files::new(dir, limits), &thread_redactor));
        Self { jobs, redactor }
    }

    pub fn log(&self, path: PathBuf) -> Log {
        Log { logs: self.clone(), path: path.into() }
    }

    pub async fn set_limits(&self, limits: LogLimits) {
        let _ = self.jobs.send(Job::Limits(limits)).await;
    }

    /// Waits until all that was written so far is in the files.
    pub async fn flush(&self) {
        self.ask(Job::Flush).await;
    }

    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.jobs.send(job(reply)).await.ok()?;
        answer.await.ok()
    }
}

impl Log {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds a line of mcpdeck's own. It never waits: under a flood of remarks, some are dropped.
    pub fn remark(&self, text: &str) {
        let kept = &text[..text.floor_char_boundary(LONGEST_LINE)];
        let end = if kept.len() < text.len() {
            self.redactor().settled_length(kept.as_bytes())
        } else {
            kept.len()
        };
        let text = [REMARK_PREFIX.as_bytes(), &kept.as_bytes()[..end]].concat();
        let _ = self.logs.jobs.try_send(Job::Write { path: Arc::clone(&self.path), text, written: None });
    }

    pub async fn tail(&self, count: usize) -> Option<Tail> {
        self.logs.ask(|reply| Job::Tail { path: Arc::clone(&self.path), count, reply }).await
    }

    /// The lines that were written in a span of time, if they are among the last ones.
    pub async fn between(&self, from_ms: i64, to_ms: i64) -> Vec<String> {
        const SEARCHED_LINES: usize = 20_000;
        // Stamps are of one length and in UTC, so they sort as text.
        let [from, to] = [from_ms, to_ms.saturating_add(1)]
            .map(|at| stamp_of(jiff::Timestamp::from_millisecond(at).unwrap_or_default()));
        let lines = self.tail(SEARCHED_LINES).await.map(|tail| tail.lines).unwrap_or_default();
        lines.into_iter().filter(|line| (&from..&to).contains(&line)).collect()
    }

    /// Gives the redacted lines back once they are written.
    pub(crate) async fn write(&self, text: Vec<u8>) -> Vec<String> {
        let path = Arc::clone(&self.path);
        self.logs.ask(|written| Job::Write { path, text, written: Some(written) }).await.unwrap_or_default()
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.logs.redactor
    }
}

/// A line like those of [`Log::remark`], for a reader of the log and not for its file.
pub fn remark_line(text: &str) -> String {
    [&stamp(), REMARK_PREFIX, text].concat()
}

fn pieces_of(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, line) = line.split_at(line.floor_char_boundary(LONGEST_LINE));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

fn stamp() -> String {
    stamp_of(jiff::Timestamp::now())
}

fn stamp_of(at: jiff::Timestamp) -> String {
    format!("{at:.3} ")
}

fn work(mut queue: mpsc::Receiver<Job>, mut files: Files, redactor: &Redactor) {
    let mut followers: HashMap<Arc<Path>, broadcast::Sender<Arc<[String]>>> = HashMap::new();
    while let Some(job) = queue.blocking_recv() {
        match job {
            Job::Write { path, text, written } => {
                let text = String::from_utf8_lossy(&text);
                let text = redactor.redact(&text);
                // A progress bar redraws its line with a bare carriage return.
                let lines: Vec<String> = text
                    .split(['\n', '\r'])
                    .filter(|line| !line.trim().is_empty())
                    .flat_map(pieces_of)
                    .map(str::to_owned)
                    .collect();
                let now = stamp();
                let stamped: Arc<[String]> = lines.iter().map(|line| [now.as_str(), line].concat()).collect();
                files.append(&path, &stamped);
                if followers.get(&path).is_some_and(|follower| follower.send(stamped).is_err()) {
                    followers.remove(&path);
                }
                if let Some(written) = written {
                    let _ = written.send(lines);
                }
            }
            Job::Tail { path, count, reply } => {
                let lines = files::last_lines(&path, count);
                let follower =
                    followers.entry(path).or_insert_with(|| broadcast::Sender::new(BATCHES_PER_FOLLOWER));
                let _ = reply.send(Tail { lines, new_lines: follower.subscribe() });
            }
            Job::Limits(limits) => files.set_limits(limits),
            Job::Flush(reply) => drop(reply.send(())),
        }
    }
}
