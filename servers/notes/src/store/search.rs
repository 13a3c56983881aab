//! Full-text search.

use rmcp::schemars::{self, JsonSchema};
use rusqlite::{Connection, Row, named_params};
use serde::Serialize;
use serde_json::json;

use super::{Notebook, SELECTED, SUMMARY, summary};
use crate::error::{Error, Result};
use crate::note::{Summary, Tag, check_length};

const EXCERPT_LENGTH: usize = 240;

/// Words, all of which a note must have.
pub struct Query(Vec<String>);

impl Query {
    pub const MAX_LENGTH: usize = 200;

    pub fn new(text: &str) -> Result<Self> {
        check_length("query", text, Self::MAX_LENGTH, "Search for a few distinctive words.")?;
        let words: Vec<_> = text
            .split(|c: char| c.is_whitespace() || c.is_control() || "、。，；！？".contains(c))
            .filter(|word| word.contains(char::is_alphanumeric))
            .map(str::to_owned)
            .collect();
        if words.is_empty() {
            return Err(Error::InvalidArgument(
                "The query has no words. Give at least one, or browse with list_notes.".into(),
            ));
        }
        Ok(Self(words))
    }

    /// Each word is quoted, so that `NOT`, `title:` or a stray `"` is text and never syntax.
    fn as_fts5(&self) -> String {
        self.0.iter().map(|word| format!("\"{}\"* ", word.replace('"', "\"\""))).collect()
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Match {
    #[serde(flatten)]
    pub summary: Summary,
    /// Untrusted: a part of the note's text.
    pub excerpt: String,
}

impl Match {
    pub fn new(summary: Summary, text: &str) -> Self {
        let start: String = text.chars().take(EXCERPT_LENGTH).collect();
        Self { summary, excerpt: start.split_whitespace().collect::<Vec<_>>().join(" ") }
    }
}

impl Notebook {
    /// Best first. A word counts most in the title, then in a tag.
    pub async fn search(&self, query: Query, tag: Option<Tag>, limit: u32) -> Result<Vec<Match>> {
        self.read(move |connection, owner| {
            let run =
                |sql: String, query: String| matches(connection, &sql, &query, owner, tag.as_ref(), limit);
            let mut found = run(by_words(), query.as_fts5())?;
            if found.len() < limit as usize {
                for more in run(by_substrings(), json!(query.0).to_string())? {
                    if found.iter().all(|known| known.summary.id != more.summary.id) {
                        found.push(more);
                    }
                }
                found.truncate(limit as usize);
            }
            Ok(found)
        })
        .await
    }
}

fn by_words() -> String {
    format!(
        "SELECT {SUMMARY}, snippet(notes_index, 2, '', '', '…', 24) AS excerpt
         FROM notes_index CROSS JOIN notes ON notes.position = notes_index.rowid
         WHERE notes_index MATCH :query AND {SELECTED}
         ORDER BY bm25(notes_index, 8, 4, 1), notes.position DESC LIMIT :limit"
    )
}

/// The index takes a whole Chinese sentence for one word, so notes in such scripts are read through.
fn by_substrings() -> String {
    let first_word = "lower(:query ->> 0)";
    format!(
        "SELECT {SUMMARY}, substr(text, max(1, instr(lower(text), {first_word}) - 40)) AS excerpt
         FROM notes INDEXED BY unspaced_notes
         WHERE unspaced AND {SELECTED} AND NOT EXISTS (
             SELECT 1 FROM json_each(:query)
             WHERE instr(lower(title || ' ' || tags || ' ' || text), lower(value)) = 0
         )
         ORDER BY instr(lower(title), {first_word}) = 0, position DESC LIMIT :limit"
    )
}

fn matches(
    connection: &Connection,
    sql: &str,
    query: &str,
    owner: &str,
    tag: Option<&Tag>,
    limit: u32,
) -> Result<Vec<Match>> {
    let parameters =
        named_params! { ":query": query, ":owner": owner, ":tag": tag.map(Tag::as_str), ":limit": limit };
    let found = |row: &Row| Ok(Match::new(summary(row)?, &row.get::<_, String>("excerpt")?));
    Ok(connection.prepare(sql)?.query_map(parameters, found)?.collect::<Result<_, _>>()?)
}
