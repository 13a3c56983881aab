//! What each tool takes. The doc comments become descriptions in the input schemas.
//!
//! An unknown argument is refused, because a misspelt one would otherwise be dropped in silence.

use rmcp::model::JsonObject;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::note::{MAX_TAG, MAX_TAGS, MAX_TEXT, MAX_TITLE};
use crate::store::Query;

const DEFAULT_LIMIT: u32 = 20;
const MAX_LIMIT: u32 = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// One line that names the subject.
    #[schemars(length(min = 1, max = MAX_TITLE))]
    pub title: String,
    /// Markdown or plain text.
    #[schemars(length(max = MAX_TEXT))]
    pub text: String,
    /// Labels such as "release-plan": letters, digits and - _ . / only.
    #[serde(default)]
    #[schemars(length(max = MAX_TAGS), inner(length(min = 1, max = MAX_TAG)))]
    pub tags: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Plain words, with no operators. A note matches if it has all of them, or words that begin so.
    #[schemars(length(min = 1, max = Query::MAX_LENGTH))]
    pub query: String,
    /// Only notes with this tag.
    pub tag: Option<String>,
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    pub limit: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Only notes with this tag.
    pub tag: Option<String>,
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    pub limit: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// From add_note, search_notes or list_notes.
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    /// From add_note, search_notes or list_notes.
    pub id: String,
    #[schemars(length(min = 1, max = MAX_TITLE))]
    pub title: Option<String>,
    /// Replaces the whole text.
    #[schemars(length(max = MAX_TEXT))]
    pub text: Option<String>,
    /// Replaces all tags.
    #[schemars(length(max = MAX_TAGS), inner(length(min = 1, max = MAX_TAG)))]
    pub tags: Option<Vec<String>>,
    /// The revision last read. The update is refused if someone has changed the note since.
    pub if_revision: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Delete {
    /// From add_note, search_notes or list_notes.
    pub id: String,
    /// True when the note is meant to go for good. Without it nothing is deleted.
    #[serde(default)]
    pub confirm: bool,
}

/// Unlike rmcp's `Parameters`, this says which argument is wrong.
pub fn parse<T: DeserializeOwned>(given: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(given)).map_err(|error| {
        Error::InvalidArgument(format!(
            "Wrong arguments: {error}. Correct them to fit the tool's input schema."
        ))
    })
}

pub fn checked_limit(limit: u32) -> Result<u32> {
    if (1..=MAX_LIMIT).contains(&limit) {
        return Ok(limit);
    }
    Err(Error::InvalidArgument(format!("The limit is {limit}. Give one from 1 to {MAX_LIMIT}.")))
}

fn default_limit() -> u32 {
    DEFAULT_LIMIT
}
