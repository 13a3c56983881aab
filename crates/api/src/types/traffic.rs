use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A call matches if it fits all that is given.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct TrafficFilter {
    pub server: Option<String>,
    /// A tool, or else a prompt or a resource.
    pub tool: Option<String>,
    pub host: Option<String>,
    pub outcome: Option<TrafficOutcome>,
    /// It ended at this time or later.
    pub since: Option<i64>,
    /// It ended before this time.
    pub until: Option<i64>,
    /// Text in a name, the trace id, or a request or an answer that is still kept.
    pub search: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum TrafficOutcome {
    Ok,
    ToolError,
    ProtocolError,
    /// The host cancelled or left.
    Disconnect,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct TrafficPage {
    /// Newest first.
    pub calls: Vec<TrafficCall>,
    /// The `before` of the next page. One request reads only so far, so even an empty page may have a next.
    pub next: Option<i64>,
    /// The `after` that gives only calls which end from now on.
    pub newest: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct TrafficCall {
    pub id: i64,
    pub ended_at: i64,
    pub server: String,
    pub method: String,
    /// The tool, prompt, resource or task.
    pub tool: Option<String>,
    pub host: String,
    /// The one that the host spoke.
    pub revision: String,
    pub outcome: TrafficOutcome,
    pub error_code: Option<i64>,
    pub input_required: bool,
    pub duration_ms: f64,
    pub input_bytes: u64,
    pub output_bytes: u64,
    pub trace_id: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CallDetail {
    pub call: TrafficCall,
    pub payloads: Option<CallPayloads>,
    /// Why there are no payloads.
    pub missing: Option<String>,
    /// The lines of the server's log from the time of the call.
    pub stderr: Vec<String>,
    /// Only a tool call of a server that still exists can be replayed.
    pub replay: Option<Replayable>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CallPayloads {
    /// The `params`, as the host sent them.
    pub request: Payload,
    /// The `result` or the `error`, as the host got it.
    pub answer: Option<Payload>,
    pub events: Vec<CallEvent>,
    pub events_left_out: usize,
    /// Absent if the call did not reach the server.
    pub server_revision: Option<String>,
    pub bridge: Vec<BridgeChange>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Payload {
    /// Valid JSON, indented by two spaces, with its numbers and its order of keys as they were.
    pub text: String,
    /// The size of the whole.
    pub bytes: usize,
    pub is_cut: bool,
    pub is_redacted: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CallEvent {
    pub after_ms: f64,
    pub kind: CallEventKind,
    pub method: String,
    pub payload: Payload,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CallEventKind {
    /// Progress or a log message.
    Notification,
    /// The server asked the host for input.
    Question,
    /// The host answered a question.
    Reply,
    /// The state of the task that the call became.
    Task,
}

/// A member that was added (no `before`), removed (no `after`) or replaced on the way.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct BridgeChange {
    /// Such as `request._meta.progressToken` or `answer.resultType`.
    pub path: String,
    pub before: Option<Payload>,
    pub after: Option<Payload>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Replayable {
    /// Where an edit starts from.
    pub arguments: String,
    /// Why it can be replayed only with new arguments.
    pub obstacle: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Replay {
    /// Nothing was sent, because the tool is not marked as read-only.
    Unconfirmed { server: String, tool: String },
    /// `id` is that of the new call, unless it goes on as a task.
    Sent { id: Option<i64>, has_failed: bool, answer: Payload },
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ClearedPayloads {
    pub cleared: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PayloadKeeping {
    /// Absent: until newer ones take their place.
    pub max_age_ms: Option<u64>,
    pub max_bytes: u64,
    /// The servers with `payloads = false`.
    pub off: Vec<String>,
}
