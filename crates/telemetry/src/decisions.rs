//! What the policy, the switches and the pins made of calls.

use mcpdeck_api::{Decision, Verdict};
use rusqlite::{Connection, params};

/// Of the allowed calls, and apart from them of all others, so that a busy day pushes out no denial.
const KEPT: i64 = 5000;

pub(crate) fn insert(connection: &Connection, decision: &Decision) -> rusqlite::Result<()> {
    let is_plain = decision.verdict == Verdict::Allowed;
    let mut add = connection.prepare_cached(
        "INSERT INTO decisions (is_plain, serial, server, decision)
         SELECT ?1, coalesce(max(serial), 0) + 1, ?2, ?3 FROM decisions WHERE is_plain = ?1 RETURNING serial",
    )?;
    let row = params![is_plain, decision.server, serde_json::json!(decision).to_string()];
    let serial: i64 = add.query_row(row, |row| row.get(0))?;
    let mut prune = connection.prepare_cached("DELETE FROM decisions WHERE is_plain = ? AND serial <= ?")?;
    prune.execute(params![is_plain, serial - KEPT]).map(drop)
}

/// The newest first.
pub(crate) fn list(
    connection: &Connection,
    server: Option<&str>,
    with_allowed: bool,
    limit: u32,
) -> rusqlite::Result<Vec<Decision>> {
    let mut statement = connection.prepare_cached(
        "SELECT decision FROM decisions WHERE (?1 IS NULL OR server = ?1) AND is_plain <= ?2
         ORDER BY rowid DESC LIMIT ?3",
    )?;
    let texts = statement.query_map(params![server, with_allowed, limit], |row| row.get::<_, String>(0))?;
    let texts = texts.collect::<rusqlite::Result<Vec<_>>>()?;
    Ok(texts.iter().filter_map(|text| serde_json::from_str(text).ok()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allowed_calls_push_out_no_denial() {
        let connection = crate::schema::in_memory();
        let decision = |at, verdict| Decision {
            at,
            server: "files".into(),
            profile: None,
            tool: "write".into(),
            host: "editor".into(),
            verdict,
            rule: Some(1),
        };
        insert(&connection, &decision(0, Verdict::Denied)).unwrap();
        (1..=KEPT + 5).for_each(|at| insert(&connection, &decision(at, Verdict::Allowed)).unwrap());
        let all = list(&connection, Some("files"), true, u32::MAX).unwrap();
        assert_eq!((all.len() as i64, all[0].at), (KEPT + 1, KEPT + 5));
        assert_eq!(list(&connection, None, false, 10).unwrap(), [decision(0, Verdict::Denied)]);
    }
}
