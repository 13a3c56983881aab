//! The tools.
//!
//! Each is named `verb_note` or `verb_notes`. (`name-pattern`) The first sentence of a description
//! stands alone, since tool search may show no more (`first-sentence`), and tools that sound alike
//! name each other. (`near-miss`)

mod answers;
mod arguments;
mod schema;

use rmcp::handler::server::tool::{ToolRouter, schema_for_output};
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::{tool, tool_router};

use self::answers::{Added, Deleted, Found, Listed, Updated, answer};
use self::arguments::checked_limit;
use crate::error::{Error, Result};
use crate::note::{Note, Tag, Tags, Text, Title};
use crate::server::NotesServer;
use crate::store::{Changes, Cursor, Query, Saved};

pub fn router() -> ToolRouter<NotesServer> {
    let mut router = NotesServer::tool_router();
    router.map.values_mut().for_each(|route| schema::simplify(&mut route.attr));
    router
}

#[tool_router]
impl NotesServer {
    #[tool(
        title = "Add a note",
        description = "Save a new note that outlasts this conversation. \
            Saving the same title, text and tags again adds nothing. update_note changes an existing note.",
        input_schema = schema::of_input::<arguments::Add>(),
        output_schema = schema_for_output::<Added>(),
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = true, open_world_hint = false)
    )]
    async fn add_note(&self, given: JsonObject) -> Result<CallToolResult> {
        let new: arguments::Add = arguments::parse(given)?;
        let Saved { note, changed } =
            self.store.add(Title::new(&new.title)?, Text::new(new.text)?, Tags::new(&new.tags)?).await?;
        answer(Added { note, created: changed })
    }

    #[tool(
        title = "Search notes",
        description = "Find notes by words in their title, text or tags, best match first. \
            Gives ids and excerpts. list_notes browses without a query.",
        input_schema = schema::of_input::<arguments::Search>(),
        output_schema = schema_for_output::<Found>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn search_notes(&self, given: JsonObject) -> Result<CallToolResult> {
        let search: arguments::Search = arguments::parse(given)?;
        let tag = search.tag.as_deref().map(Tag::new).transpose()?;
        let limit = checked_limit(search.limit)?;
        let mut notes = self.store.search(Query::new(&search.query)?, tag, limit + 1).await?;
        let has_more = notes.len() > limit as usize;
        notes.truncate(limit as usize);
        answer(Found { notes, has_more })
    }

    #[tool(
        title = "List notes",
        description = "List the titles of all notes, or of those with one tag, newest first and a page at a time. \
            search_notes finds notes by their words.",
        input_schema = schema::of_input::<arguments::List>(),
        output_schema = schema_for_output::<Listed>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn list_notes(&self, given: JsonObject) -> Result<CallToolResult> {
        let list: arguments::List = arguments::parse(given)?;
        let tag = list.tag.as_deref().map(Tag::new).transpose()?;
        let after = list.cursor.as_deref().map(Cursor::decode).transpose()?;
        let page = self.store.list(tag, after, checked_limit(list.limit)?).await?;
        answer(Listed { notes: page.notes, next_cursor: page.next.map(Cursor::encode) })
    }

    #[tool(
        title = "Read a note",
        description = "Read the whole text of one note, given its id. search_notes and list_notes give ids.",
        input_schema = schema::of_input::<arguments::Read>(),
        output_schema = schema_for_output::<Note>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn read_note(&self, given: JsonObject) -> Result<CallToolResult> {
        let read: arguments::Read = arguments::parse(given)?;
        answer(self.store.get(read.id).await?)
    }

    #[tool(
        title = "Update a note",
        description = "Replace the title, text or tags of an existing note. \
            Parts that are left out stay as they are. add_note saves a new note.",
        input_schema = schema::of_input::<arguments::Update>(),
        output_schema = schema_for_output::<Updated>(),
        annotations(read_only_hint = false, destructive_hint = true, idempotent_hint = true, open_world_hint = false)
    )]
    async fn update_note(&self, given: JsonObject) -> Result<CallToolResult> {
        let update: arguments::Update = arguments::parse(given)?;
        if update.title.is_none() && update.text.is_none() && update.tags.is_none() {
            return Err(Error::InvalidArgument(
                "There is nothing to change. Give title, text or tags.".into(),
            ));
        }
        let changes = Changes {
            title: update.title.as_deref().map(Title::new).transpose()?,
            text: update.text.map(Text::new).transpose()?,
            tags: update.tags.as_deref().map(Tags::new).transpose()?,
        };
        let Saved { note, changed } = self.store.update(update.id, changes, update.if_revision).await?;
        answer(Updated { note, changed })
    }

    #[tool(
        title = "Delete a note",
        description = "Delete one note for good, given its id and confirm set to true. \
            update_note corrects a note and keeps it.",
        input_schema = schema::of_input::<arguments::Delete>(),
        output_schema = schema_for_output::<Deleted>(),
        annotations(read_only_hint = false, destructive_hint = true, idempotent_hint = true, open_world_hint = false)
    )]
    async fn delete_note(&self, given: JsonObject) -> Result<CallToolResult> {
        let delete: arguments::Delete = arguments::parse(given)?;
        // A final action is never the default. (`confirm-destructive`)
        if !delete.confirm {
            return Err(Error::Unconfirmed);
        }
        answer(Deleted { deleted: self.store.delete(delete.id).await? })
    }
}
