use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Metrics {
    pub tools: Vec<ToolMetrics>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolMetrics {
    pub server: String,
    pub tool: String,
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

/// Columns of equal length. Entry `i` covers `step_ms` from `start + i * step_ms`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Series {
    pub start: i64,
    pub step_ms: i64,
    pub calls: Vec<u64>,
    /// Tool errors and protocol errors.
    pub errors: Vec<u64>,
    pub p50_ms: Vec<Option<f64>>,
    pub p95_ms: Vec<Option<f64>>,
}
