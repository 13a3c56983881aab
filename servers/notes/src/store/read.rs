//! Reading and listing.

use rusqlite::named_params;

use super::{Notebook, SELECTED, SUMMARY, find, summary};
use crate::error::Result;
use crate::note::{Note, Summary, Tag};

pub struct Page {
    pub notes: Vec<Summary>,
    /// The position at which the page ended, if there is another. Unlike an offset it skips and repeats
    /// nothing when notes come and go. (`stable-lists`)
    pub next: Option<i64>,
}

impl Notebook {
    pub async fn get(&self, id: String) -> Result<Note> {
        self.read(move |connection, owner| find(connection, owner, &id)).await
    }

    /// Newest first.
    pub async fn list(&self, tag: Option<Tag>, before: Option<i64>, limit: u32) -> Result<Page> {
        self.read(move |connection, owner| {
            let mut statement = connection.prepare(&format!(
                "SELECT {SUMMARY}, position FROM notes WHERE position < :before AND {SELECTED}
                 ORDER BY position DESC LIMIT :limit + 1"
            ))?;
            let parameters = named_params! {
                ":before": before.unwrap_or(i64::MAX),
                ":owner": owner,
                ":tag": tag.as_ref().map(Tag::as_str),
                ":limit": limit,
            };
            let mut rows: Vec<(Summary, i64)> = statement
                .query_map(parameters, |row| Ok((summary(row)?, row.get("position")?)))?
                .collect::<Result<_, _>>()?;

            // The one row beyond the limit only shows that another page exists.
            let has_more = rows.len() > limit as usize;
            rows.truncate(limit as usize);
            let next = rows.last().filter(|_| has_more).map(|(_, position)| *position);
            Ok(Page { notes: rows.into_iter().map(|(note, _)| note).collect(), next })
        })
        .await
    }

    pub async fn tags_starting_with(&self, prefix: &str, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT value FROM notes, json_each(notes.tags)
                   WHERE owner = ?1 AND instr(value, ?2) = 1 ORDER BY value LIMIT ?3";
        self.starting_with(sql, prefix.to_lowercase(), limit).await
    }

    pub async fn ids_starting_with(&self, prefix: &str, limit: u32) -> Result<Vec<String>> {
        let sql =
            "SELECT id FROM notes WHERE owner = ?1 AND instr(id, ?2) = 1 ORDER BY position DESC LIMIT ?3";
        self.starting_with(sql, prefix.to_owned(), limit).await
    }

    async fn starting_with(&self, sql: &'static str, prefix: String, limit: u32) -> Result<Vec<String>> {
        self.read(move |connection, owner| {
            let mut statement = connection.prepare(sql)?;
            Ok(statement.query_map((owner, prefix, limit), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
        .await
    }
}
