//! The tools that find and give notes.

use mcpdeck_serve::tools::{answer, in_range, input_schema, parse};
use rmcp::handler::server::tool::schema_for_output;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::{tool, tool_router};

use super::answers::{Found, Listed, Shown};
use super::arguments::{self, MAX_LIMIT};
use crate::app;
use crate::error::{Error, Result};
use crate::handles::Purpose;
use crate::note::{Note, Tag};
use crate::server::NotesServer;
use crate::store::{Match, Query};

const SHOWN_AT_ONCE: u32 = 12;

#[tool_router(router = reading_tools, vis = "pub(super)")]
impl NotesServer {
    #[tool(
        title = "Search notes",
        description = "Search notes for words in their title, text or tags, best match first. \
            Gives ids and excerpts. list_notes browses without a query, and read_note gives a whole text.",
        input_schema = input_schema::<arguments::Search>(),
        output_schema = schema_for_output::<Found>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn search_notes(&self, given: JsonObject) -> Result<CallToolResult> {
        let search: arguments::Search = parse(given)?;
        let tag = search.tag.as_deref().map(Tag::new).transpose()?;
        let limit = in_range("limit", search.limit, 1, MAX_LIMIT)?;
        let mut notes = self.notebook.search(Query::new(&search.query)?, tag, limit + 1).await?;
        let has_more = notes.len() > limit as usize;
        notes.truncate(limit as usize);
        Ok(answer(Found { notes, has_more }))
    }

    #[tool(
        title = "List notes",
        description = "List the titles of all notes, or of those with one tag, newest first and a page at a time. \
            search_notes finds notes by their words, show_notes displays them to the user, and read_note \
            gives a text.",
        input_schema = input_schema::<arguments::List>(),
        output_schema = schema_for_output::<Listed>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn list_notes(&self, given: JsonObject) -> Result<CallToolResult> {
        let list: arguments::List = parse(given)?;
        let limit = in_range("limit", list.limit, 1, MAX_LIMIT)?;
        Ok(answer(self.page(list.tag, list.cursor, limit).await?))
    }

    #[tool(
        title = "Show notes",
        description = "Show the user a board of recent notes with previews, as cards that they can open. \
            list_notes gives titles only, search_notes finds by words, and read_note gives one whole text.",
        input_schema = input_schema::<arguments::Show>(),
        output_schema = schema_for_output::<Shown>(),
        annotations(read_only_hint = true, open_world_hint = false),
        meta = app::tool_meta()
    )]
    async fn show_notes(&self, given: JsonObject) -> Result<CallToolResult> {
        let show: arguments::Show = parse(given)?;
        let page = self.page(show.tag, show.cursor, SHOWN_AT_ONCE).await?;
        let mut notes = Vec::new();
        for listed in page.notes {
            match self.notebook.get(listed.id).await {
                Ok(note) => notes.push(Match::new(note.summary, &note.text)),
                // Deleted since the page was read.
                Err(Error::NoSuchNote) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(answer(Shown { notes, next_cursor: page.next_cursor }))
    }

    #[tool(
        title = "Read a note",
        description = "Read the whole text of one note, given its id. \
            search_notes, list_notes and show_notes give ids.",
        input_schema = input_schema::<arguments::Read>(),
        output_schema = schema_for_output::<Note>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn read_note(&self, given: JsonObject) -> Result<CallToolResult> {
        let read: arguments::Read = parse(given)?;
        Ok(answer(self.notebook.get(read.id).await?))
    }

    async fn page(&self, tag: Option<String>, cursor: Option<String>, limit: u32) -> Result<Listed> {
        let tag = tag.as_deref().map(Tag::new).transpose()?;
        let purpose = Purpose::Page { tag: tag.as_ref().map(Tag::as_str) };
        let before = self.handles.open_cursor(purpose, cursor.as_deref())?;
        let page = self.notebook.list(tag.clone(), before, limit).await?;
        Ok(Listed { notes: page.notes, next_cursor: page.next.map(|end| self.handles.seal(purpose, end)) })
    }
}
