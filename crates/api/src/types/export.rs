use mcpdeck_config::{ExportSettings, Signal};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::ApiError;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ExportStatus {
    /// With no `[export]` table, the defaults with `enabled` false. A credential that is written out is redacted.
    pub settings: ExportSettings,
    /// Empty while the export is off.
    pub signals: Vec<SignalStatus>,
}

/// Counts are of spans or of data points, since the export was turned on or the daemon started.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SignalStatus {
    pub signal: Signal,
    pub last_success: Option<i64>,
    pub last_error: Option<ExportError>,
    /// Whether the last try failed.
    pub is_failing: bool,
    pub sent: u64,
    /// Spans that are queued, or series that are kept.
    pub held: u64,
    /// Spans that found the queue full, and whatever the receiver refused for good.
    pub dropped: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ExportError {
    pub at: i64,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ExportTest {
    pub signals: Vec<SignalTest>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SignalTest {
    pub signal: Signal,
    /// None if the receiver took it.
    pub error: Option<ApiError>,
}
