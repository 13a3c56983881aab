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

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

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
}
