//! What can go wrong, and where each failure is reported. (`error-placement`)

use mcpdeck_serve::log;
use mcpdeck_serve::tools::{WrongArguments, refusal};
use rmcp::ErrorData;
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::{CallToolResponse, CallToolResult};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message that a model will read ends with what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    InvalidArgument(String),
    #[error("No note has this id. Find the id with search_notes or list_notes.")]
    NoSuchNote,
    #[error("This cursor has expired, or came from another list or server. Leave it out to start afresh.")]
    InvalidCursor,
    #[error("This undo handle has expired, or is not from delete_note. add_note can write the note anew.")]
    InvalidUndo,
    #[error(
        "The note has changed and is now at revision {current}. \
         Get it with read_note, merge your change, and try again."
    )]
    Outdated { current: u32 },
    #[error("This idempotency_key was used with other arguments. Give each new write a new key.")]
    KeyReused,
    #[error(
        "Nothing was deleted: deleting needs a confirmation, and this host cannot put the question to \
         the user (it has no form elicitation). If the user wants the note gone, call delete_note again \
         with confirm set to true."
    )]
    Unconfirmed,
    #[error("There are {limit} {what} already, which is the limit. Try again when one has ended.")]
    Busy { what: &'static str, limit: usize },
    /// The host's fault, which the model cannot mend.
    #[error("{0}")]
    Protocol(&'static str),
    #[error("the notes database failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the server failed: {0}")]
    Internal(String),
}

impl Error {
    /// `isError` for what a model can fix, and a JSON-RPC error for the rest.
    pub fn into_tool_result(self) -> Result<CallToolResult, ErrorData> {
        match self {
            Self::Protocol(_) | Self::Database(_) | Self::Internal(_) => Err(self.into()),
            _ => Ok(refusal(self)),
        }
    }
}

impl IntoCallToolResult for Error {
    fn into_call_tool_result(self) -> Result<CallToolResponse, ErrorData> {
        self.into_tool_result().map(Into::into)
    }
}

/// Resources, prompts and completion have no `isError`.
impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        if !matches!(error, Error::Database(_) | Error::Internal(_)) {
            return Self::invalid_params(error.to_string(), None);
        }
        log::line(format_args!("error: {error}"));
        Self::internal_error(error.to_string(), None)
    }
}

impl From<WrongArguments> for Error {
    fn from(WrongArguments(message): WrongArguments) -> Self {
        Self::InvalidArgument(message)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(format!("a stored record is damaged: {error}"))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}
