//! JSON travels as text here, because a page would round large numbers and reorder keys.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::ApiError;

/// What a server says of itself.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Offer {
    pub revision: String,
    pub instructions: Option<String>,
    /// The lists that it declares.
    pub kinds: Vec<EntryKind>,
    pub completes: bool,
    pub logs: bool,
    pub has_subscriptions: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Tool,
    Resource,
    Template,
    Prompt,
    Skill,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Listing {
    /// The JSON of each, from all pages.
    pub entries: Vec<String>,
    /// Why the list stops here.
    pub error: Option<ApiError>,
}

/// What happens to a request. `answered` or `failed` comes last.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Happening {
    Notification {
        method: String,
        params: String,
    },
    /// It waits for `playground.reply`.
    Question {
        id: String,
        method: String,
        params: String,
    },
    /// The question was answered, or the server no longer wants the answer.
    Settled {
        id: String,
    },
    /// The call became a task, or the task changed.
    Task {
        id: String,
        status: String,
        message: Option<String>,
    },
    /// `json` is the `result`, or with `is_error` the `error`.
    Answered {
        json: String,
        is_error: bool,
        is_redacted: bool,
    },
    /// There is no answer of the server.
    Failed {
        error: ApiError,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SavedRequest {
    pub name: String,
    /// Absent: `target` is a method, and `arguments` are its `params`.
    pub kind: Option<EntryKind>,
    /// The entry's name, URI or URI template.
    pub target: String,
    /// A JSON object, with `[redacted]` in place of each secret.
    pub arguments: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SavedRequests {
    /// By name.
    pub requests: Vec<SavedRequest>,
}
