use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Stands for the tools or hosts that are too many to be told apart.
pub const OTHER_NAMES: &str = "(others)";

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Metrics {
    pub tools: Vec<ToolMetrics>,
    /// The calls that ended from this time on are counted. It can differ from the start that was asked for.
    #[serde(default)]
    pub since: i64,
    #[serde(default)]
    pub until: i64,
    /// All that made a call in this time, also those that the filter leaves out.
    #[serde(default)]
    pub hosts: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolMetrics {
    pub server: String,
    pub tool: String,
    /// Only when split by host.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub host: Option<String>,
    pub calls: u64,
    /// Results with `isError`.
    pub tool_errors: u64,
    /// JSON-RPC errors by code.
    #[ts(type = "Record<string, number>")]
    pub protocol_errors: BTreeMap<i64, u64>,
    /// Calls in which the server asked the host for input.
    pub input_required: u64,
    /// Calls that the host cancelled or left before their answer.
    pub disconnects: u64,
    pub p50_ms: f64,
    pub p95_ms: f64,
    pub p99_ms: f64,
    /// Of all answers together.
    pub output_bytes: u64,
    #[ts(type = "Record<string, number>")]
    pub clients: BTreeMap<String, u64>,
}

/// Entry `i` of each column covers `step_ms` from `start + i * step_ms`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Series {
    pub start: i64,
    pub step_ms: i64,
    #[serde(flatten)]
    pub points: Points,
    /// When split by host: the five busiest in the order of their names, then the rest as `(others)`.
    pub hosts: Vec<HostSeries>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct HostSeries {
    pub host: String,
    #[serde(flatten)]
    pub points: Points,
}

/// Columns of equal length.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Points {
    pub calls: Vec<u64>,
    /// Tool errors and protocol errors.
    pub errors: Vec<u64>,
    pub tool_errors: Vec<u64>,
    pub p50_ms: Vec<Option<f64>>,
    pub p95_ms: Vec<Option<f64>>,
    pub p99_ms: Vec<Option<f64>>,
}
