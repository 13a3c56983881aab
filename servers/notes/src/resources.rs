//! Notes as resources, for a person to attach to a conversation. The App and the Skill are read here too.

use mcpdeck_serve::DEFINITIONS_TTL_MS;
use rmcp::ErrorData;
use rmcp::model::{
    CacheScope, ListResourcesResult, ReadResourceResult, Resource, ResourceContents, ResourceTemplate, object,
};
use serde_json::json;

use crate::error::{Error, Result};
use crate::handles::{Handles, Purpose};
use crate::store::Notebook;
use crate::{app, skill};

pub const TEMPLATE: &str = "notes://note/{id}";
const URI_PREFIX: &str = "notes://note/";
const MAX_ID_LENGTH: usize = 64;
const MIME_TYPE: &str = "text/markdown";
const PAGE_SIZE: u32 = 100;
/// Notes are one user's, and another process may change them at any moment. (`cache-hints`)
const NOTES_TTL_MS: u64 = 0;

pub fn note_uri(id: &str) -> String {
    format!("{URI_PREFIX}{id}")
}

/// An id is a key in a table and never a path, so no URI reaches the disk. (`resource-errors`)
pub fn note_id(uri: &str) -> Option<&str> {
    uri.strip_prefix(URI_PREFIX).filter(|id| id.len() <= MAX_ID_LENGTH)
}

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new(TEMPLATE, "note")
        .with_title("Note")
        .with_description("The title and text of one note. Anyone may have written them.")
        .with_mime_type(MIME_TYPE)
}

/// The notes, newest first, and after the last of them what comes with the server.
pub async fn list(
    notebook: &Notebook,
    handles: &Handles,
    cursor: Option<&str>,
) -> Result<ListResourcesResult> {
    let purpose = Purpose::Page { tag: None };
    let before = handles.open_cursor(purpose, cursor)?;
    let page = notebook.list(None, before, PAGE_SIZE).await?;
    let notes = page.notes.into_iter().map(|note| {
        Resource::new(note_uri(&note.id), note.id).with_title(note.title).with_mime_type(MIME_TYPE)
    });
    let mut list = ListResourcesResult::with_all_items(notes.collect());
    match page.next {
        Some(position) => list.next_cursor = Some(handles.seal(purpose, position)),
        None => list.resources.extend([app::resource(), skill::resource()]),
    }
    Ok(list.with_ttl_ms(NOTES_TTL_MS).with_cache_scope(CacheScope::Private))
}

pub async fn read(notebook: &Notebook, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    if let Some(contents) = app::read(uri).or_else(|| skill::read(uri)) {
        let read = ReadResourceResult::new(vec![contents]);
        return Ok(read.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public));
    }
    // rmcp gives this error the code of the host's era. (`resource-errors`)
    let not_found = || ErrorData::resource_not_found("No note has this URI.", Some(json!({ "uri": uri })));
    let note = match notebook.get(note_id(uri).ok_or_else(not_found)?.to_owned()).await {
        Err(Error::NoSuchNote) => return Err(not_found()),
        found => found?,
    };
    // The text is the note alone, so its label goes beside it. (`untrusted-content`)
    let label = object(json!({ "mcpdeck/untrusted": true, "mcpdeck/source": note.summary.source }));
    let markdown = format!("# {}\n\n{}", note.summary.title, note.text);
    let contents = ResourceContents::text(markdown, uri).with_mime_type(MIME_TYPE).with_meta(label.into());
    Ok(ReadResourceResult::new(vec![contents])
        .with_ttl_ms(NOTES_TTL_MS)
        .with_cache_scope(CacheScope::Private))
}
