use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One version of one host, as one server met it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct HostSeen {
    pub server: String,
    /// From its `clientInfo`.
    pub name: String,
    pub version: Option<String>,
    pub revision: String,
    /// Such as `roots`, `sampling` and `elicitation`.
    pub capabilities: Vec<String>,
    /// Such as `io.modelcontextprotocol/ui`.
    pub extensions: Vec<String>,
    pub first_seen: i64,
    pub last_seen: i64,
}
