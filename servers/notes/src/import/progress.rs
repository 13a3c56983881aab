//! How far an import has come, and its answer.

use std::fmt::{self, Display, Formatter};

use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};

use crate::note::{MAX_TITLE, one_line};
use crate::store::{Effect, Saved};

/// The answer counts all files, and names this many of each kind. (`output-size`)
const MAX_NAMED: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    last_file: Option<String>,
    total: usize,
    pub imported: Imported,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Imported {
    added: usize,
    /// Files whose note existed already.
    existing: usize,
    skipped: usize,
    /// True if every note existed already.
    repeated: bool,
    /// Of the first notes.
    ids: Vec<String>,
    /// The first skipped files.
    problems: Vec<Problem>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
struct Problem {
    /// Untrusted: the file's name.
    file: String,
    reason: String,
}

impl Progress {
    pub fn is_past(&self, file: &str) -> bool {
        self.last_file.as_deref().is_some_and(|last| file <= last)
    }

    pub fn count(&mut self, file: String, outcome: Result<Saved, String>, total: usize) {
        let imported = &mut self.imported;
        match outcome {
            Ok(Saved { note, effect }) => {
                *if effect == Effect::Written { &mut imported.added } else { &mut imported.existing } += 1;
                imported.ids.push(note.id);
            }
            Err(reason) => {
                imported.skipped += 1;
                imported.problems.push(Problem { file: one_line(&file, MAX_TITLE), reason });
            }
        }
        imported.ids.truncate(MAX_NAMED);
        imported.problems.truncate(MAX_NAMED);
        imported.repeated = imported.added == 0 && imported.existing > 0;
        (self.last_file, self.total) = (Some(file), total);
    }
}

impl Display for Progress {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Imported { added, existing, skipped, .. } = self.imported;
        match added + existing + skipped {
            0 => f.write_str("No file has been read."),
            done => write!(f, "Read {done} of {} files, and added {added} notes.", self.total),
        }
    }
}

impl Display for Imported {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { added, existing, skipped, .. } = self;
        if added + existing + skipped == 0 {
            return f
                .write_str("The folder has no .md, .markdown or .txt file. Give import_notes another one.");
        }
        if self.repeated {
            writeln!(f, "This repeats an earlier import: the notes exist already.")?;
        }
        writeln!(f, "Notes added: {added}. Already there: {existing}. Files skipped: {skipped}.")?;
        for Problem { file, reason } in &self.problems {
            writeln!(f, "- Skipped {file:?}: {reason}.")?;
        }
        if !self.ids.is_empty() {
            writeln!(f, "The first ids, for read_note: {}.", self.ids.join(", "))?;
        }
        f.write_str("list_notes shows all notes.")
    }
}
