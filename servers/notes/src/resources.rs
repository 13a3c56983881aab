//! Notes as resources, for a person to attach to a conversation.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use crate::error::{Error, Result};
use crate::store::{Cursor, Store};

pub const TEMPLATE: &str = "notes://note/{id}";
const URI_PREFIX: &str = "notes://note/";
const MIME_TYPE: &str = "text/markdown";
const PAGE_SIZE: u32 = 100;

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new(TEMPLATE, "note")
        .with_title("Note")
        .with_description("The title and text of one note.")
        .with_mime_type(MIME_TYPE)
}

/// One page, and the cursor of the next.
pub async fn list(store: &Store, cursor: Option<&str>) -> Result<(Vec<Resource>, Option<String>)> {
    let page = store.list(None, cursor.map(Cursor::decode).transpose()?, PAGE_SIZE).await?;
    let resources = page.notes.into_iter().map(|note| {
        Resource::new(format!("{URI_PREFIX}{}", note.id), note.id)
            .with_title(note.title)
            .with_mime_type(MIME_TYPE)
    });
    Ok((resources.collect(), page.next.map(Cursor::encode)))
}

pub async fn read(store: &Store, uri: &str) -> Result<ResourceContents, ErrorData> {
    // rmcp gives this error the code of the host's era. (`resource-errors`)
    let not_found = || ErrorData::resource_not_found("No note has this URI.", Some(json!({ "uri": uri })));
    let id = uri.strip_prefix(URI_PREFIX).ok_or_else(not_found)?;
    match store.get(id.to_owned()).await {
        Ok(note) => {
            let markdown = format!("# {}\n\n{}", note.summary.title, note.text);
            Ok(ResourceContents::text(markdown, uri).with_mime_type(MIME_TYPE))
        }
        Err(Error::NoSuchNote) => Err(not_found()),
        Err(error) => Err(error.into()),
    }
}
