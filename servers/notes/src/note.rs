//! A note, and the rules for its parts. Only a value that passed them can reach the store.
//! (`input-validation`)

use std::collections::BTreeSet;

use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

// Lengths count characters, as JSON Schema's `maxLength` does.
pub const MAX_TITLE: usize = 200;
/// Keeps a whole note, given as text and as structured content, within what hosts take from one call.
/// (`output-size`)
pub const MAX_TEXT: usize = 20_000;
pub const MAX_TAG: usize = 40;
pub const MAX_TAGS: usize = 10;

/// What identifies a note in a list.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Summary {
    pub id: String,
    pub title: String,
    pub tags: Vec<String>,
    /// Rises with each change.
    pub revision: u32,
    pub created_at: String,
    pub updated_at: String,
    /// Where the note first came from: a host, or an imported file.
    pub source: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Note {
    #[serde(flatten)]
    pub summary: Summary,
    /// Untrusted: anyone may have written it.
    pub text: String,
}

/// What is known of a note before it is stored.
pub struct Draft {
    pub title: Title,
    pub text: Text,
    pub tags: Tags,
    pub source: Source,
}

/// Every answer that gives a note's words says where they came from. (`untrusted-content`)
pub struct Source(String);

impl Source {
    /// A host chooses its own name, so this tells the reader and proves nothing.
    pub fn host(name: &str) -> Self {
        Self::new("host", name)
    }

    pub fn file(path: &str) -> Self {
        Self::new("file", path)
    }

    fn new(kind: &str, name: &str) -> Self {
        Self(format!("{kind} {}", one_line(name, MAX_TITLE)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// For names that others chose, which must not break or flood the line that quotes them.
pub fn one_line(text: &str, limit: usize) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(limit).collect()
}

/// 128 random bits: an id cannot be guessed, and tells nothing of other notes. (`handles`)
pub fn new_id(kind: &str) -> Result<String> {
    Ok(format!("{kind}_{}", hex::encode(random::<16>()?)))
}

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| Error::Internal(format!("no random numbers: {error}")))?;
    Ok(bytes)
}

pub struct Title(String);

impl Title {
    pub fn new(title: &str) -> Result<Self> {
        check_length("title", title, MAX_TITLE, "Shorten it, and put the rest in the text.")?;
        let title = title.trim();
        // A title with a line break could pose as a second entry of a list.
        if title.is_empty() || title.contains(char::is_control) {
            return Err(Error::InvalidArgument(
                "The title is empty or has control characters. Give one line that names the subject.".into(),
            ));
        }
        Ok(Self(title.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub struct Text(String);

impl Text {
    pub fn new(text: String) -> Result<Self> {
        check_length("text", &text, MAX_TEXT, "Split it into several notes that share a tag.")?;
        Ok(Self(text))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// An identifier in lower case, so it is safe to set into a prompt.
#[derive(Clone)]
pub struct Tag(String);

impl Tag {
    pub fn new(tag: &str) -> Result<Self> {
        check_length("tag", tag, MAX_TAG, "Use a shorter one.")?;
        if tag.is_empty() || !tag.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
            return Err(Error::InvalidArgument(format!(
                "{tag:?} is not a tag. Use letters, digits and - _ . / only, as in \"release-plan\"."
            )));
        }
        Ok(Self(tag.to_lowercase()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Sorted and without repeats, so equal sets compare equal.
#[derive(Clone)]
pub struct Tags(Vec<String>);

impl Tags {
    pub fn new(tags: &[String]) -> Result<Self> {
        if tags.len() > MAX_TAGS {
            return Err(Error::InvalidArgument(format!(
                "There are {} tags and the limit is {MAX_TAGS}. Keep the most specific ones.",
                tags.len()
            )));
        }
        let distinct: BTreeSet<_> = tags.iter().map(|tag| Ok(Tag::new(tag)?.0)).collect::<Result<_>>()?;
        Ok(Self(distinct.into_iter().collect()))
    }

    pub fn as_slice(&self) -> &[String] {
        &self.0
    }

    /// As the store keeps them.
    pub fn to_json(&self) -> String {
        serde_json::json!(self.0).to_string()
    }
}

pub fn check_length(what: &str, value: &str, limit: usize, next_step: &str) -> Result<()> {
    match value.chars().count() {
        length if length > limit => Err(Error::InvalidArgument(format!(
            "The {what} has {length} characters and the limit is {limit}. {next_step}"
        ))),
        _ => Ok(()),
    }
}
