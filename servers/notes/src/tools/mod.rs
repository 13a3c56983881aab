//! The tools.
//!
//! Each is named `verb_note` or `verb_notes`. (`name-pattern`) The first sentence of a description
//! stands alone, since tool search may show no more (`first-sentence`), and tools that sound alike
//! name each other. (`near-miss`) A description says what a tool does, and never what the model has to
//! do. (`honest-text`)

mod answers;
mod arguments;
mod reading;
mod waiting;
mod writing;

use rmcp::handler::server::tool::ToolRouter;

use crate::server::NotesServer;

pub fn router() -> ToolRouter<NotesServer> {
    NotesServer::reading_tools() + NotesServer::waiting_tools() + NotesServer::writing_tools()
}
