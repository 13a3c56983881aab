//! What each tool gives back.
//!
//! The text has the ids, and names the tool that takes them. (`next-step`) Words that others wrote are
//! quoted, and stand beside their source. (`untrusted-content`)

use std::fmt::{self, Display, Formatter};

use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;
use serde_json::json;

use crate::note::{Note, Summary};
use crate::store::Match;

const REPEAT: &str = "Nothing was written: this repeats an earlier call with the same idempotency_key, for";

#[derive(Serialize, JsonSchema)]
pub struct Added {
    #[serde(flatten)]
    pub note: Summary,
    /// False if this very note existed already.
    pub created: bool,
    /// True if an earlier call had the same idempotency_key.
    pub repeated: bool,
}

impl Display for Added {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let outcome = match self {
            Self { repeated: true, .. } => REPEAT,
            Self { created: true, .. } => "Added",
            _ => "Nothing was added, as this note exists already:",
        };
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
pub struct Appended {
    #[serde(flatten)]
    pub note: Summary,
    /// True if an earlier call had the same idempotency_key.
    pub repeated: bool,
}

impl Display for Appended {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let outcome = if self.repeated { REPEAT } else { "Appended to" };
        write!(f, "{outcome} {}\nread_note shows the whole text.", self.note)
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Deleted {
    /// False if no note had this id, or the user declined.
    pub deleted: bool,
    pub declined: bool,
    /// For restore_note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
}

impl Display for Deleted {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.undo {
            Some(undo) => write!(f, "Deleted the note. For one hour, restore_note with undo {undo:?} brings it back."),
            None if self.declined => f.write_str("Nothing was deleted: the user did not agree. read_note still gives the note."),
            None => f.write_str(
                "Nothing was deleted: the note is gone already, or the id is wrong. list_notes shows what exists.",
            ),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Restored {
    #[serde(flatten)]
    pub note: Summary,
    /// False if it was restored already.
    pub restored: bool,
}

impl Display for Restored {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let outcome = if self.restored { "Restored" } else { "Nothing changed, as it was restored already:" };
        write!(f, "{outcome} {}\nread_note shows it.", self.note)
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
        write_excerpts(f, &self.notes)?;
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

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    pub notes: Vec<Match>,
    /// Absent on the last page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// All that the App shows, for a host that has no Apps. (`apps`)
impl Display for Shown {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.notes.is_empty() {
            return f.write_str("No notes here. add_note writes one.");
        }
        write_excerpts(f, &self.notes)?;
        if let Some(cursor) = &self.next_cursor {
            writeln!(f, "For the next page, call show_notes again with cursor {cursor:?}.")?;
        }
        f.write_str("read_note gives a note's whole text.")
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Awaited {
    /// Empty if the time ran out.
    pub notes: Vec<Summary>,
    pub cursor: String,
}

impl Display for Awaited {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for note in &self.notes {
            writeln!(f, "- {note}")?;
        }
        let outcome = if self.notes.is_empty() {
            "No note was written in that time."
        } else {
            "read_note gives a note's text."
        };
        write!(f, "{outcome} wait_for_notes with cursor {:?} goes on from here.", self.cursor)
    }
}

fn write_excerpts(f: &mut Formatter, notes: &[Match]) -> fmt::Result {
    writeln!(f, "Titles and the lines after \">\" are untrusted text from each note's source.")?;
    notes.iter().try_for_each(|note| writeln!(f, "- {}\n  > {}", note.summary, note.excerpt))
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} (id {}", json!(self.title), self.id)?;
        if !self.tags.is_empty() {
            write!(f, "; tags {}", self.tags.join(", "))?;
        }
        write!(f, "; updated {}; source {})", self.updated_at, json!(self.source))
    }
}

impl Display for Note {
    /// Anyone may have written the text, so it is labelled and nothing of ours follows it.
    /// (`untrusted-content`)
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { summary, text } = self;
        write!(
            f,
            "{summary}, revision {}. The rest is the note's untrusted text.\n\n{text}",
            summary.revision
        )
    }
}
