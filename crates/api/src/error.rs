use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What failed, on what, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub code: ErrorCode,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    /// The request or the config file is wrong.
    Invalid,
    NotFound,
    /// The daemon is not running, or the connection to it broke.
    Unreachable,
    #[serde(other)]
    Failed,
}

impl ApiError {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), hint: None }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::new(ErrorCode::Failed, message)
    }

    pub fn unknown_server(name: &str) -> Self {
        Self::new(ErrorCode::NotFound, format!("there is no server named {name:?}"))
            .with_hint("`mcpdeck status` lists the servers; `mcpdeck add` adds one")
    }

    pub fn unknown_profile(name: &str) -> Self {
        Self::new(ErrorCode::NotFound, format!("there is no profile named {name:?}"))
            .with_hint("`mcpdeck profile list` lists the profiles")
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}
