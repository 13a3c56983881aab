//! A report, or the checklist itself, as text.

mod manual;
mod markdown;
mod sarif;
mod terminal;

pub use manual::{explain, manual};
pub use markdown::markdown;
use mcpdeck_api::{AuditReport, CheckResult, CheckStatus, Evidence};
pub use sarif::sarif;
pub use terminal::terminal;

const STATUSES: [CheckStatus; 6] = [
    CheckStatus::Fail,
    CheckStatus::Warn,
    CheckStatus::Pass,
    CheckStatus::Manual,
    CheckStatus::NotObserved,
    CheckStatus::NotApplicable,
];

fn with_status(report: &AuditReport, status: CheckStatus) -> impl Iterator<Item = &CheckResult> {
    report.checks.iter().filter(move |check| check.status == status)
}

/// Those that failed, then those that warn.
fn faulty(report: &AuditReport) -> impl Iterator<Item = &CheckResult> {
    with_status(report, CheckStatus::Fail).chain(with_status(report, CheckStatus::Warn))
}

/// What was audited, and how.
fn setting(report: &AuditReport) -> String {
    let era =
        report.era.zip(report.revision.as_ref()).map(|(era, revision)| format!("{era} era ({revision})"));
    let cost = report
        .tokens
        .as_ref()
        .map(|cost| format!("{} tools, {} tokens ({})", cost.tools.len(), cost.total, cost.tokenizer));
    let calls = if report.calls_allowed { "with --call" } else { "no tool was run" };
    let time = format!("{:.1} s", report.duration_ms as f64 / 1000.0);
    [era, Some(report.transport.to_string()), cost, Some(calls.to_owned()), Some(time)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

fn counts(report: &AuditReport) -> String {
    let mut counts =
        STATUSES.map(|status| format!("{} {status}", with_status(report, status).count())).join(", ");
    if let waived @ 1.. = report.checks.iter().filter(|check| check.waiver.is_some()).count() {
        counts += &format!(" ({waived} waived)");
    }
    counts
}

fn sentence(evidence: &Evidence) -> String {
    evidence
        .subject
        .as_ref()
        .map_or_else(|| evidence.message.clone(), |subject| format!("`{subject}`: {}", evidence.message))
}
