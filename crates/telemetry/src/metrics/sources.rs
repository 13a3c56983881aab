//! Reads the records and sheets that sums are made of.

use mcpdeck_protocol::names::method;
use rusqlite::{Connection, Params, params};

use super::measures::Cell;
use crate::calls::CallOutcome;

/// The "server" whose sheets sum up all servers, by host alone. A chart of everything reads only these.
pub(super) const ALL_SERVERS: &str = "";

const SELECT_CALLS: &str =
    "SELECT at, server, coalesce(subject, ''), client, outcome, error_code, input_required,
                                   duration_us, output_bytes FROM calls";

pub(super) struct Call {
    pub at: i64,
    pub server: String,
    pub tool: String,
    pub host: String,
    pub cell: Cell,
}

/// Where a sheet is.
pub(super) struct Place {
    pub id: i64,
    pub server: String,
    pub start: i64,
}

/// Whole blocks of one tier.
pub(super) struct Span {
    pub tier: usize,
    pub since: i64,
    pub until: i64,
}

/// The tool calls with an id above `after`, up to `last`.
pub(super) fn calls_by_id(
    connection: &Connection,
    (after, last): (i64, i64),
    server: Option<&str>,
) -> rusqlite::Result<Vec<Call>> {
    let condition = "id > ?3 AND id <= ?4";
    calls(connection, condition, params![method::CALL_TOOL, server, after, last])
}

/// The tool calls of a time, among those up to the id `last`.
pub(super) fn calls_by_time(
    connection: &Connection,
    (since, until): (i64, i64),
    last: i64,
    server: Option<&str>,
) -> rusqlite::Result<Vec<Call>> {
    // The plus keeps SQLite on the index of times.
    let condition = "at >= ?3 AND at < ?4 AND +id <= ?5";
    calls(connection, condition, params![method::CALL_TOOL, server, since, until, last])
}

fn calls(connection: &Connection, condition: &str, values: impl Params) -> rusqlite::Result<Vec<Call>> {
    let query = format!("{SELECT_CALLS} WHERE method = ?1 AND (?2 IS NULL OR server = ?2) AND {condition}");
    let mut statement = connection.prepare_cached(&query)?;
    let calls = statement.query_map(values, |row| {
        let outcome = CallOutcome::from_columns(row.get_ref(4)?.as_str()?, row.get(5)?);
        let (duration_us, output_bytes): (i64, i64) = (row.get(7)?, row.get(8)?);
        let cell =
            Cell::of_call(outcome, row.get(6)?, duration_us.unsigned_abs(), output_bytes.unsigned_abs());
        Ok(Call { at: row.get(0)?, server: row.get(1)?, tool: row.get(2)?, host: row.get(3)?, cell })
    })?;
    calls.collect()
}

/// The sheets that hold each rolled call of the span once: the tier's own, and finer ones not yet folded into them.
/// With no server, those of each real one.
pub(super) fn places(
    connection: &Connection,
    span: &Span,
    server: Option<&str>,
) -> rusqlite::Result<Vec<Place>> {
    let mut statement = connection.prepare_cached(
        "SELECT id, server, start FROM rollups
         WHERE tier = ?1 AND is_folded = ?2 AND start >= ?3 AND start < ?4
           AND iif(?5 IS NULL, server != ?6, server = ?5)",
    )?;
    let mut places = Vec::new();
    for (tier, is_folded) in (0..=span.tier).map(|tier| (tier, false)).chain([(span.tier, true)]) {
        let mut rows =
            statement.query(params![tier as i64, is_folded, span.since, span.until, server, ALL_SERVERS])?;
        while let Some(row) = rows.next()? {
            places.push(Place { id: row.get(0)?, server: row.get(1)?, start: row.get(2)? });
        }
    }
    Ok(places)
}

pub(super) fn with_sheet(connection: &Connection, id: i64, read: impl FnOnce(&[u8])) -> rusqlite::Result<()> {
    connection.prepare_cached("SELECT sheet FROM rollups WHERE id = ?")?.query_row([id], |row| {
        read(row.get_ref(0)?.as_blob()?);
        Ok(())
    })
}
