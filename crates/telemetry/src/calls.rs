use std::time::Duration;

use mcpdeck_protocol::Revision;
use rusqlite::{Connection, params};

/// One request of a host and how it ended. It holds no arguments and no result.
#[derive(Debug, Clone)]
pub struct CallRecord {
    pub ended_at: i64,
    pub server: String,
    pub method: String,
    pub subject: Option<String>,
    pub client: String,
    pub revision: Revision,
    pub outcome: CallOutcome,
    pub input_required: bool,
    pub duration: Duration,
    pub input_bytes: usize,
    pub output_bytes: usize,
    pub trace_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallOutcome {
    Ok,
    ToolError,
    ProtocolError(i64),
    /// The host cancelled or left.
    Disconnect,
}

impl CallOutcome {
    pub(crate) fn columns(self) -> (&'static str, Option<i64>) {
        match self {
            Self::Ok => ("ok", None),
            Self::ToolError => ("tool-error", None),
            Self::ProtocolError(code) => ("protocol-error", Some(code)),
            Self::Disconnect => ("disconnect", None),
        }
    }

    pub(crate) fn from_columns(name: &str, code: Option<i64>) -> Self {
        let candidates = [Self::ToolError, Self::ProtocolError(code.unwrap_or_default()), Self::Disconnect];
        candidates.into_iter().find(|outcome| outcome.columns().0 == name).unwrap_or(Self::Ok)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retention {
    pub max_age: Option<Duration>,
    pub max_bytes: u64,
}

pub(crate) fn insert(connection: &Connection, id: i64, record: &CallRecord) -> rusqlite::Result<()> {
    let (outcome, error_code) = record.outcome.columns();
    let mut statement = connection.prepare_cached(
        "INSERT INTO calls (id, at, server, method, subject, client, revision, outcome, error_code, input_required,
                            duration_us, input_bytes, output_bytes, trace_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    statement.execute(params![
        id,
        record.ended_at,
        record.server,
        record.method,
        record.subject,
        record.client,
        record.revision.to_string(),
        outcome,
        error_code,
        record.input_required,
        record.duration.as_micros() as i64,
        record.input_bytes as i64,
        record.output_bytes as i64,
        record.trace_id,
    ])?;
    Ok(())
}

/// Deletes records that are too old, then the oldest until the database fits.
pub(crate) fn prune(connection: &Connection, retention: Retention, now: i64) -> rusqlite::Result<()> {
    if let Some(age) = retention.max_age {
        connection.execute("DELETE FROM calls WHERE at < ?", [now - age.as_millis() as i64])?;
    }
    let used_bytes = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    let oldest_tenth = "DELETE FROM calls WHERE id <= (SELECT min(id) FROM calls) + ((SELECT max(id) FROM calls) - (SELECT min(id) FROM calls)) / 10";
    while connection.query_row(used_bytes, [], |row| row.get::<_, i64>(0))?.cast_unsigned()
        > retention.max_bytes
        && connection.execute(oldest_tenth, [])? > 0
    {}
    // Each step of this statement gives one page back to the system.
    connection.prepare("PRAGMA incremental_vacuum")?.query_map([], |_| Ok(()))?.collect()
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::schema;

    pub fn record(ended_at: i64) -> CallRecord {
        CallRecord {
            ended_at,
            server: "s".into(),
            method: "tools/call".into(),
            subject: Some("t".into()),
            client: "c".into(),
            revision: Revision::MODERN,
            outcome: CallOutcome::Ok,
            input_required: false,
            duration: Duration::from_millis(1),
            input_bytes: 1,
            output_bytes: 10,
            trace_id: None,
        }
    }

    fn pruned(retention: Retention) -> (i64, i64, i64) {
        let connection = schema::in_memory();
        (0..10_000).for_each(|at| insert(&connection, at, &record(at)).unwrap());
        prune(&connection, retention, 10_000).unwrap();
        let summary = "SELECT min(at), max(at), (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM calls";
        connection.query_row(summary, [], |row| row.try_into()).unwrap()
    }

    #[test]
    fn old_records_go() {
        let (oldest, newest, _) =
            pruned(Retention { max_age: Some(Duration::from_secs(1)), max_bytes: u64::MAX });
        assert_eq!((oldest, newest), (9000, 9999));
    }

    #[test]
    fn the_file_shrinks_to_its_bound_and_keeps_the_newest() {
        let (oldest, newest, bytes) = pruned(Retention { max_age: None, max_bytes: 200_000 });
        assert!((150_000..=200_000).contains(&bytes), "{bytes}");
        assert!(oldest > 0);
        assert_eq!(newest, 9999);
    }
}
