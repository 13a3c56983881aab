//! What each tool gives back.
//!
//! One value makes both answers, so they cannot disagree: `Serialize` gives the structured content and
//! `Display` the text, which is all that some hosts show. (`two-answers`) The text has the ids and
//! names the tool that takes them. (`next-step`)

use std::fmt::{self, Display, Formatter};

use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::note::{Note, Summary};
use crate::store::Match;

pub fn answer(value: impl Serialize + Display) -> Result<CallToolResult> {
    let structured = serde_json::to_value(&value).map_err(|error| Error::Internal(error.to_string()))?;
    let mut result = CallToolResult::success(vec![ContentBlock::text(value.to_string())]);
    result.structured_content = Some(structured);
    Ok(result)
}

#[derive(Serialize, JsonSchema)]
pub struct Added {
    #[serde(flatten)]
    pub note: Summary,
    /// False if this very note existed already.
    pub created: bool,
}

impl Display for Added {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let outcome = if self.created { "Added" } else { "Nothing was added, as this note exists already:" };
        write!(f, "{outcome} {}\nChange it with update_note.", self.note)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Updated {
    #[serde(flatten)]
    pub note: Summary,
    /// False if the note had these values already.
    pub changed: bool,
}

impl Display for Updated {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let outcome =
            if self.changed { "Updated" } else { "Nothing changed, as it had these values already:" };
        write!(f, "{outcome} {}\nIt is at revision {}; read_note shows it.", self.note, self.note.revision)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    /// False if no note had this id.
    pub deleted: bool,
}

impl Display for Deleted {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if self.deleted {
            "Deleted the note."
        } else {
            "Nothing was deleted: the note is gone already, or the id is wrong. list_notes shows what exists."
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    pub notes: Vec<Match>,
    pub has_more: bool,
}

impl Display for Found {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.notes.is_empty() {
            return f.write_str("No note has all of these words. Try fewer, or browse with list_notes.");
        }
        for found in &self.notes {
            writeln!(f, "- {}\n  > {}", found.summary, found.excerpt)?;
        }
        if self.has_more {
            writeln!(f, "More notes match. Add a word or a tag to narrow the search.")?;
        }
        f.write_str("read_note gives a note's whole text.")
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    pub notes: Vec<Summary>,
    /// Absent on the last page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Display for Listed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.notes.is_empty() {
            return f.write_str("No notes here. add_note writes one.");
        }
        for note in &self.notes {
            writeln!(f, "- {note}")?;
        }
        if let Some(cursor) = &self.next_cursor {
            writeln!(f, "For the next page, call list_notes again with cursor {cursor:?}.")?;
        }
        f.write_str("read_note gives a note's text.")
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "\"{}\" (id {}", self.title, self.id)?;
        if !self.tags.is_empty() {
            write!(f, "; tags {}", self.tags.join(", "))?;
        }
        write!(f, "; updated {})", self.updated_at)
    }
}

impl Display for Note {
    /// Anyone may have written the text, so it is labelled and nothing of ours follows it.
    /// (`untrusted-content`)
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { summary, text } = self;
        write!(f, "{summary}, revision {}. The rest is the note's stored text.\n\n{text}", summary.revision)
    }
}
