use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AuditReport, CheckStatus};

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct AuditList {
    /// Of the servers that have been audited.
    pub audits: Vec<AuditSummary>,
}

/// A server's last audit in a few figures.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct AuditSummary {
    pub server: String,
    pub at: i64,
    pub failed: usize,
    pub warned: usize,
    pub passed: usize,
    /// The first thing that cut it short.
    pub problem: Option<String>,
}

impl From<AuditReport> for AuditSummary {
    fn from(report: AuditReport) -> Self {
        let count = |status| report.checks.iter().filter(|check| check.status == status).count();
        Self {
            failed: count(CheckStatus::Fail),
            warned: count(CheckStatus::Warn),
            passed: count(CheckStatus::Pass),
            server: report.server,
            at: report.at,
            problem: report.problems.into_iter().next(),
        }
    }
}
