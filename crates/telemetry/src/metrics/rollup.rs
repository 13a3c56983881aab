//! Makes and deletes sheets. Each function does one short piece of work, inside the caller's transaction.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};

use super::sheet::Sheet;
use super::sources::{self, ALL_SERVERS, Call};
use super::tiers::{Marks, TIERS, TOP};

const RECORDS_AT_ONCE: i64 = 10_000;
/// What a sheet's row and its entry in the index take beside the sheet, roughly.
const ROW_BYTES: i64 = 80;

/// Adds the next records to their sheets, and tells whether more are left.
pub(crate) fn roll(connection: &Connection, marks: &mut Marks) -> rusqlite::Result<bool> {
    let next = "SELECT count(*), coalesce(max(id), ?1) FROM (SELECT id FROM calls WHERE id > ?1 ORDER BY id LIMIT ?2)";
    let (count, last): (i64, i64) =
        connection.query_row(next, [marks.rolled_id, RECORDS_AT_ONCE], |row| row.try_into())?;
    let calls = sources::calls_by_id(connection, (marks.rolled_id, last), None)?;
    let mut sheets: BTreeMap<_, Vec<(&str, &Call)>> = BTreeMap::new();
    for call in &calls {
        let Some(tier) = marks.finest_at(call.at) else { continue };
        for (server, tool) in [(call.server.as_str(), call.tool.as_str()), (ALL_SERVERS, "")] {
            sheets.entry((tier, TIERS[tier].floor(call.at), server)).or_default().push((tool, call));
        }
    }
    for ((tier, start, server), calls) in sheets {
        let mut sheet = Sheet::default();
        calls.into_iter().for_each(|(tool, call)| sheet.at(tool, &call.host).add(&call.cell));
        add(connection, tier, start, server, sheet)?;
    }
    marks.rolled_id = last;
    Ok(count == RECORDS_AT_ONCE)
}

/// Adds sheets that have ended to one block of the next tier, and tells whether there were any.
pub(crate) fn fold(connection: &Connection, now: i64) -> rusqlite::Result<bool> {
    let mut oldest =
        connection.prepare_cached("SELECT min(start) FROM rollups WHERE tier = ? AND is_folded = 0")?;
    for (tier, [finer, coarser]) in TIERS.array_windows().enumerate() {
        let start: Option<i64> = oldest.query_row([tier as i64], |row| row.get(0))?;
        let Some(start) = start.filter(|&start| start < finer.floor(now)) else { continue };
        let block = coarser.floor(start);
        let mut ended = connection.prepare_cached(
            "UPDATE rollups SET is_folded = 1 WHERE tier = ? AND is_folded = 0 AND start < ? RETURNING server, id",
        )?;
        let until = finer.floor(now).min(block + coarser.width);
        let mut ended: Vec<(String, i64)> =
            ended.query_map([tier as i64, until], |row| row.try_into())?.collect::<Result<_, _>>()?;
        ended.sort();
        for of_server in ended.chunk_by(|one, next| one.0 == next.0) {
            let mut sheet = Sheet::default();
            for (_, id) in of_server {
                sources::with_sheet(connection, *id, |bytes| sheet.add_stored(bytes))?;
            }
            add(connection, tier + 1, block, &of_server[0].0, sheet)?;
        }
        return Ok(true);
    }
    Ok(false)
}

/// Deletes the sheets from before their tier's mark, once the next tier has their calls.
pub(crate) fn expire(connection: &Connection, marks: &Marks) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare_cached("DELETE FROM rollups WHERE tier = ? AND is_folded = ? AND start < ?")?;
    for (tier, since) in marks.tiers_since.iter().enumerate() {
        statement.execute(params![tier as i64, tier != TOP, since])?;
    }
    Ok(())
}

/// If the sheets take more than `max_bytes`, gives up the oldest block of the largest tier, and tells that it did.
/// That costs only detail. The top tier, where it costs calls, comes last.
pub(crate) fn shed(
    connection: &Connection,
    marks: &mut Marks,
    max_bytes: u64,
    now: i64,
) -> rusqlite::Result<bool> {
    let mut statement = connection.prepare_cached(
        "SELECT tier, is_folded, min(start), sum(bytes + ?) FROM rollups GROUP BY tier, is_folded",
    )?;
    let groups: Vec<(u8, bool, i64, i64)> =
        statement.query_map([ROW_BYTES], |row| row.try_into())?.collect::<Result<_, _>>()?;
    if groups.iter().map(|(.., bytes)| bytes.unsigned_abs()).sum::<u64>() <= max_bytes {
        return Ok(false);
    }
    let largest = groups
        .into_iter()
        .map(|(tier, is_folded, start, bytes)| (is_folded, bytes, usize::from(tier), start))
        .filter(|&(is_folded, _, tier, start)| is_folded || (tier == TOP && start < TIERS[TOP].floor(now)))
        .max();
    let Some((.., tier, start)) = largest else { return Ok(false) };
    marks.tiers_since[..=tier].iter_mut().for_each(|since| *since = (*since).max(start + TIERS[tier].width));
    expire(connection, marks).map(|()| true)
}

/// A sheet that is folded takes no more calls, so a late one begins a second sheet for its block.
fn add(
    connection: &Connection,
    tier: usize,
    start: i64,
    server: &str,
    mut sheet: Sheet,
) -> rusqlite::Result<()> {
    let open: Option<i64> = connection
        .prepare_cached(
            "SELECT id FROM rollups WHERE tier = ? AND is_folded = 0 AND start = ? AND server = ?",
        )?
        .query_row(params![tier as i64, start, server], |row| row.get(0))
        .optional()?;
    if let Some(id) = open {
        sources::with_sheet(connection, id, |bytes| sheet.add_stored(bytes))?;
    }
    connection
        .prepare_cached(
            "INSERT OR REPLACE INTO rollups (id, tier, is_folded, start, server, bytes, sheet)
             VALUES (?1, ?2, 0, ?3, ?4, length(?5), ?5)",
        )?
        .execute(params![open, tier as i64, start, server, sheet.into_bytes()])?;
    Ok(())
}
