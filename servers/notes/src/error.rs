//! What can go wrong, and where each failure is reported. (`error-placement`)

use rmcp::ErrorData;
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message that a model will read ends with what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    InvalidArgument(String),
    #[error("No note has this id. Find the id with search_notes or list_notes.")]
    NoSuchNote,
    #[error("This cursor did not come from this server. Leave it out to start at the first page.")]
    InvalidCursor,
    #[error(
        "The note has changed and is now at revision {current}. \
         Get it with read_note, merge your change, and call update_note again."
    )]
    Outdated { current: u32 },
    #[error("Nothing was deleted, because deleting cannot be undone. Call again with confirm set to true.")]
    Unconfirmed,
    #[error("the notes database failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the server failed: {0}")]
    Internal(String),
}

impl Error {
    fn caller_can_fix(&self) -> bool {
        !matches!(self, Self::Database(_) | Self::Internal(_))
    }
}

/// Hosts show the model a result with `isError`, while many keep a JSON-RPC error from it.
impl IntoCallToolResult for Error {
    fn into_call_tool_result(self) -> Result<CallToolResponse, ErrorData> {
        if self.caller_can_fix() {
            return Ok(CallToolResult::error(vec![ContentBlock::text(self.to_string())]).into());
        }
        Err(self.into())
    }
}

/// Resources, prompts and completion have no `isError`.
impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        if error.caller_can_fix() {
            return Self::invalid_params(error.to_string(), None);
        }
        eprintln!("error: {error}");
        Self::internal_error(error.to_string(), None)
    }
}
