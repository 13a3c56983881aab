//! Rolls records up and keeps the database within its limits, in steps so short that reads can come between.

use std::time::Duration;

use rusqlite::{Connection, Params};

use crate::metrics::rollup;
use crate::metrics::tiers::Marks;

const DELETED_AT_ONCE: i64 = 5000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retention {
    pub max_age: Option<Duration>,
    pub max_bytes: u64,
}

impl Retention {
    /// The time of the oldest call that is kept.
    pub(crate) fn oldest(self, now: i64) -> i64 {
        let age = self.max_age.and_then(|age| i64::try_from(age.as_millis()).ok());
        age.map_or(0, |age| (now - age).max(0))
    }
}

/// What is left to do after a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Left {
    Summing,
    Pruning,
    Nothing,
}

pub(crate) fn step(connection: &mut Connection, retention: Retention, now: i64) -> rusqlite::Result<Left> {
    let transaction = connection.transaction()?;
    let before = Marks::load(&transaction)?;
    let mut marks = before.clone();
    marks.move_to(now, retention.oldest(now));
    // Nothing is pruned until every record is in a sheet.
    let left = if rollup::roll(&transaction, &mut marks)? {
        Left::Summing
    } else {
        match (rollup::fold(&transaction, now)?, prune(&transaction, &mut marks, retention, now)?) {
            (true, _) => Left::Summing,
            (false, true) => Left::Pruning,
            (false, false) => Left::Nothing,
        }
    };
    if marks != before {
        marks.save(&transaction)?;
    }
    transaction.commit().map(|()| left)
}

/// Deletes some of what is too old, or else too much, and tells whether it found any.
fn prune(
    connection: &Connection,
    marks: &mut Marks,
    retention: Retention,
    now: i64,
) -> rusqlite::Result<bool> {
    rollup::expire(connection, marks)?;
    if delete_records(
        connection,
        marks,
        "WHERE at < ? ORDER BY at LIMIT ?",
        [retention.oldest(now), DELETED_AT_ONCE],
    )? {
        return Ok(true);
    }
    let pages = "SELECT (page_count - freelist_count) * page_size, freelist_count
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    let (used_bytes, free_pages): (i64, i64) = connection.query_row(pages, [], |row| row.try_into())?;
    let a_tenth = "ORDER BY id LIMIT min(?, coalesce((SELECT max(id) FROM calls) - (SELECT min(id) FROM calls), 0) / 10 + 1)";
    // Sums may take half of the room, so that neither they nor the records can push the other out.
    if used_bytes.unsigned_abs() > retention.max_bytes
        && (rollup::shed(connection, marks, retention.max_bytes / 2, now)?
            || delete_records(connection, marks, a_tenth, [DELETED_AT_ONCE])?)
    {
        return Ok(true);
    }
    if free_pages == 0 {
        return Ok(false);
    }
    // Each step of this statement gives one page back to the system.
    let mut vacuum = connection.prepare_cached("PRAGMA incremental_vacuum(256)")?;
    let freed: Vec<()> = vacuum.query_map([], |_| Ok(()))?.collect::<Result<_, _>>()?;
    Ok(!freed.is_empty())
}

fn delete_records(
    connection: &Connection,
    marks: &mut Marks,
    which: &str,
    values: impl Params,
) -> rusqlite::Result<bool> {
    let mut statement = connection.prepare_cached(&format!(
        "DELETE FROM calls WHERE id IN (SELECT id FROM calls {which}) RETURNING at"
    ))?;
    let times: Vec<i64> = statement.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?;
    let Some(newest) = times.into_iter().max() else { return Ok(false) };
    marks.records_since = marks.records_since.max(newest + 1);
    Ok(true)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::calls::insert;
    use crate::calls::tests::record;
    use crate::schema;

    pub const UNLIMITED: Retention = Retention { max_age: None, max_bytes: u64::MAX };

    pub fn finish(connection: &mut Connection, retention: Retention, now: i64) {
        while step(connection, retention, now).unwrap() != Left::Nothing {}
    }

    fn pruned(retention: Retention) -> (i64, i64, i64) {
        let mut connection = schema::in_memory();
        (0..10_000).for_each(|at| insert(&connection, at + 1, &record(at)).unwrap());
        finish(&mut connection, retention, 10_000);
        let summary = "SELECT min(at), max(at), (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM calls";
        connection.query_row(summary, [], |row| row.try_into()).unwrap()
    }

    #[test]
    fn old_records_go() {
        let (oldest, newest, _) = pruned(Retention { max_age: Some(Duration::from_secs(1)), ..UNLIMITED });
        assert_eq!((oldest, newest), (9000, 9999));
    }

    #[test]
    fn the_file_shrinks_to_its_bound_and_keeps_the_newest() {
        let (oldest, newest, bytes) = pruned(Retention { max_bytes: 200_000, ..UNLIMITED });
        assert!((150_000..=200_000).contains(&bytes), "{bytes}");
        assert!(oldest > 0);
        assert_eq!(newest, 9999);
    }
}
