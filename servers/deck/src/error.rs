//! Every failure here is one that the model can act on or tell the user of. (`error-placement`)

use mcpdeck_api::{ApiError, ErrorCode};
use mcpdeck_serve::tools::{WrongArguments, refusal};
use rmcp::ErrorData;
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::CallToolResponse;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// It ends with what to do next.
pub struct Error(String);

impl Error {
    pub fn unknown_server() -> Self {
        Self("No server has this name. Call list_servers for the names.".into())
    }

    pub fn no_daemon(why: &str) -> Self {
        Self(format!(
            "Nothing can be read: {why}. Ask the user to run `mcpdeck daemon start` or `mcpdeck doctor`, \
             then try again."
        ))
    }
}

impl From<ApiError> for Error {
    fn from(error: ApiError) -> Self {
        match error.code {
            ErrorCode::NotFound => Self::unknown_server(),
            ErrorCode::Unreachable => Self::no_daemon(&error.message),
            ErrorCode::Invalid | ErrorCode::Failed => {
                let hint = error.hint.as_deref().unwrap_or("run `mcpdeck doctor`");
                Self(format!("mcpdeck could not answer: {}. Tell the user: {hint}.", error.message))
            }
        }
    }
}

impl From<WrongArguments> for Error {
    fn from(WrongArguments(message): WrongArguments) -> Self {
        Self(message)
    }
}

impl IntoCallToolResult for Error {
    fn into_call_tool_result(self) -> Result<CallToolResponse, ErrorData> {
        Ok(refusal(self.0).into())
    }
}
