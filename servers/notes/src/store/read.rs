//! Reading, listing and searching.

use rmcp::schemars::{self, JsonSchema};
use rusqlite::{Row, named_params};
use serde::Serialize;

use super::{SUMMARY, Store, find, summary};
use crate::error::{Error, Result};
use crate::note::{Note, Summary, Tag, check_length};

const HAS_TAG: &str = "(:tag IS NULL OR :tag IN (SELECT value FROM json_each(notes.tags)))";

/// Where a page ended. Unlike an offset it skips and repeats nothing when notes come and go, and it
/// needs no state in the process. (`stable-lists`)
pub struct Cursor(i64);

impl Cursor {
    pub fn decode(text: &str) -> Result<Self> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text, &mut bytes).map_err(|_| Error::InvalidCursor)?;
        Ok(Self(i64::from_be_bytes(bytes)))
    }

    pub fn encode(self) -> String {
        hex::encode(self.0.to_be_bytes())
    }
}

pub struct Page {
    pub notes: Vec<Summary>,
    pub next: Option<Cursor>,
}

/// Words to search for, in FTS5's query language.
pub struct Query(String);

impl Query {
    pub const MAX_LENGTH: usize = 200;

    /// Each word is quoted, so that `NOT`, `title:` or a stray `"` is text and never syntax.
    pub fn new(text: &str) -> Result<Self> {
        check_length("query", text, Self::MAX_LENGTH, "Search for a few distinctive words.")?;
        let prefixes: Vec<_> = text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| word.contains(char::is_alphanumeric))
            .map(|word| format!("\"{}\"*", word.replace('"', "\"\"")))
            .collect();
        if prefixes.is_empty() {
            return Err(Error::InvalidArgument(
                "The query has no words. Give at least one, or browse with list_notes.".into(),
            ));
        }
        Ok(Self(prefixes.join(" ")))
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Match {
    #[serde(flatten)]
    pub summary: Summary,
    /// The part of the text that matches best.
    pub excerpt: String,
}

impl Store {
    pub(crate) async fn get(&self, id: String) -> Result<Note> {
        self.run(move |connection| find(connection, &id)).await
    }

    /// Newest first.
    pub(crate) async fn list(&self, tag: Option<Tag>, after: Option<Cursor>, limit: u32) -> Result<Page> {
        self.run(move |connection| {
            let mut statement = connection.prepare(&format!(
                "SELECT {SUMMARY}, position FROM notes WHERE position < :before AND {HAS_TAG}
                 ORDER BY position DESC LIMIT :limit + 1"
            ))?;
            let parameters = named_params! {
                ":before": after.map_or(i64::MAX, |cursor| cursor.0),
                ":tag": tag.as_ref().map(Tag::as_str),
                ":limit": limit,
            };
            let mut rows: Vec<(Summary, i64)> = statement
                .query_map(parameters, |row| Ok((summary(row)?, row.get("position")?)))?
                .collect::<Result<_, _>>()?;

            // The one row beyond the limit only shows that another page exists.
            let has_more = rows.len() > limit as usize;
            rows.truncate(limit as usize);
            let next = rows.last().filter(|_| has_more).map(|(_, position)| Cursor(*position));
            Ok(Page { notes: rows.into_iter().map(|(note, _)| note).collect(), next })
        })
        .await
    }

    /// Best first. A word counts most in the title, then in a tag.
    pub(crate) async fn search(&self, query: Query, tag: Option<Tag>, limit: u32) -> Result<Vec<Match>> {
        self.run(move |connection| {
            // `snippet` counts words, and one word can be as long as the note.
            let mut statement = connection.prepare(&format!(
                "SELECT {SUMMARY}, substr(snippet(notes_index, 2, '', '', '…', 24), 1, 240) AS excerpt
                 FROM notes_index JOIN notes ON notes.position = notes_index.rowid
                 WHERE notes_index MATCH :query AND {HAS_TAG}
                 ORDER BY bm25(notes_index, 8, 4, 1), notes.position DESC LIMIT :limit"
            ))?;
            let parameters =
                named_params! { ":query": query.0, ":tag": tag.as_ref().map(Tag::as_str), ":limit": limit };
            let found = |row: &Row| {
                let excerpt =
                    row.get::<_, String>("excerpt")?.split_whitespace().collect::<Vec<_>>().join(" ");
                Ok(Match { summary: summary(row)?, excerpt })
            };
            Ok(statement.query_map(parameters, found)?.collect::<Result<_, _>>()?)
        })
        .await
    }

    pub(crate) async fn tags_starting_with(&self, prefix: &str, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT value FROM notes, json_each(notes.tags)
                   WHERE instr(value, ?1) = 1 ORDER BY value LIMIT ?2";
        self.starting_with(sql, prefix.to_lowercase(), limit).await
    }

    pub(crate) async fn ids_starting_with(&self, prefix: &str, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT id FROM notes WHERE instr(id, ?1) = 1 ORDER BY position DESC LIMIT ?2";
        self.starting_with(sql, prefix.to_owned(), limit).await
    }

    async fn starting_with(&self, sql: &'static str, prefix: String, limit: u32) -> Result<Vec<String>> {
        self.run(move |connection| {
            let mut statement = connection.prepare(sql)?;
            Ok(statement.query_map((prefix, limit), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
        .await
    }
}
