//! The tool with which one agent waits for another. (`progress`, `cancellation`)

use std::time::Duration;

use mcpdeck_serve::tools::{Progress, answer, in_range, input_schema, parse};
use rmcp::handler::server::tool::schema_for_output;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::{tool, tool_router};
use tokio::time::{Instant, sleep_until};

use super::answers::Awaited;
use super::arguments::{self, MAX_LIMIT, MAX_WAIT_SECONDS};
use crate::error::Result;
use crate::handles::Purpose;
use crate::note::Tag;
use crate::server::{Context, NotesServer};

const REPORT_INTERVAL: Duration = Duration::from_millis(500);

#[tool_router(router = waiting_tools, vis = "pub(super)")]
impl NotesServer {
    #[tool(
        title = "Wait for notes",
        description = "Wait some seconds until another agent writes or changes a note, and give it at once. \
            list_notes gives the notes that exist already.",
        input_schema = input_schema::<arguments::Wait>(),
        output_schema = schema_for_output::<Awaited>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn wait_for_notes(&self, given: JsonObject, call: Context) -> Result<CallToolResult> {
        let wait: arguments::Wait = parse(given)?;
        let seconds = in_range("seconds", wait.seconds, 1, MAX_WAIT_SECONDS)?;
        let tag = wait.tag.as_deref().map(Tag::new).transpose()?;
        let purpose = Purpose::Wait { tag: tag.as_ref().map(Tag::as_str) };
        let mut feed = self.notebook.feed()?;
        feed.position = self.handles.open_cursor(purpose, wait.cursor.as_deref())?.unwrap_or(feed.position);

        let (start, mut progress) = (Instant::now(), Progress::of(&call));
        let deadline = start + Duration::from_secs(seconds.into());
        let mut notes = feed.written_notes(tag.clone(), MAX_LIMIT).await?;
        while notes.is_empty() && Instant::now() < deadline {
            let waited = (start.elapsed().as_millis() as f64 / 1000.0).min(seconds.into());
            progress.report(waited, seconds.into(), "Waiting for a note.").await;
            tokio::select! {
                () = feed.stirred() => notes = feed.written_notes(tag.clone(), MAX_LIMIT).await?,
                () = sleep_until(deadline.min(Instant::now() + REPORT_INTERVAL)) => {}
                () = self.connection.closing.cancelled() => break,
            }
        }
        Ok(answer(Awaited { notes, cursor: self.handles.seal(purpose, feed.position) }))
    }
}
