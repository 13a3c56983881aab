//! What each tool takes. The doc comments become descriptions in the input schemas.
//!
//! An unknown argument is refused, because a misspelt one would otherwise be dropped in silence.

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::note::{MAX_TAG, MAX_TAGS, MAX_TEXT, MAX_TITLE};
use crate::store::{IdempotencyKey, Query};

const DEFAULT_LIMIT: u32 = 20;
pub const MAX_LIMIT: u32 = 50;
/// Many hosts give up on a call after a minute.
pub const MAX_WAIT_SECONDS: u32 = 50;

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
    /// Any unique text. For a day, a retry with the same key writes nothing more.
    #[schemars(length(min = 1, max = IdempotencyKey::MAX_LENGTH))]
    pub idempotency_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Append {
    /// From add_note, search_notes or list_notes.
    pub id: String,
    /// Goes on a new line.
    #[schemars(length(min = 1, max = MAX_TEXT))]
    pub text: String,
    /// Any unique text. For a day, a retry with the same key writes nothing more.
    #[schemars(length(min = 1, max = IdempotencyKey::MAX_LENGTH))]
    pub idempotency_key: Option<String>,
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
    // On HTTP the host repeats it in `Mcp-Param-Tag`, so a proxy can route by project without reading the
    // body. Proxies log headers, so no id or text of a note gets one. (`header-params`)
    #[schemars(extend("x-mcp-header" = "Tag"))]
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
    /// True if the user has agreed already. Otherwise the host asks them, where it can.
    #[serde(default)]
    pub confirm: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    /// From delete_note.
    pub undo: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// Only notes with this tag.
    pub tag: Option<String>,
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// The longest time to wait.
    #[schemars(range(min = 1, max = MAX_WAIT_SECONDS))]
    pub seconds: u32,
    /// Only notes with this tag.
    pub tag: Option<String>,
    /// From the wait before, so that no note between the two is missed.
    pub cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// An absolute path, or one within the server's import root if it has one.
    pub folder: String,
    /// Given to every note.
    #[serde(default)]
    #[schemars(length(max = MAX_TAGS), inner(length(min = 1, max = MAX_TAG)))]
    pub tags: Vec<String>,
}

fn default_limit() -> u32 {
    DEFAULT_LIMIT
}
