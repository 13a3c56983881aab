use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use mcpdeck_api::{AuditReport, CheckResult, CheckStatus};
use rmcp::schemars::{self, JsonSchema};
use serde::Serialize;

use super::time;
use crate::untrusted::Untrusted;

const EVIDENCE_EACH: usize = 3;

#[derive(Serialize, JsonSchema)]
pub struct Audit {
    server: String,
    /// Absent if the server has never been audited.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Report>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Report {
    at: String,
    /// How many checks have each status.
    counts: BTreeMap<String, usize>,
    /// The ids of the checks that break a MUST.
    failed: Vec<String>,
    warned: Vec<String>,
    /// What cut the audit short, the evidence and fix of each fault, and the steps to the modern era.
    findings: Untrusted,
}

impl Audit {
    pub fn of(server: String, report: Option<AuditReport>) -> Self {
        Self { report: report.map(|report| Report::of(&server, &report)), server }
    }
}

impl Report {
    fn of(server: &str, report: &AuditReport) -> Self {
        let with = |status| report.checks.iter().filter(move |check| check.status == status);
        let ids = |status| with(status).map(|check| check.id.clone()).collect();
        let mut counts = BTreeMap::new();
        report.checks.iter().for_each(|check| *counts.entry(check.status.to_string()).or_default() += 1);

        let problems = report.problems.iter().map(|problem| format!("cut short: {problem}"));
        let faults = with(CheckStatus::Fail).chain(with(CheckStatus::Warn)).flat_map(lines);
        let migration = report.migration.iter().map(|step| format!("migration: {}", step.step));
        let source = format!("the audit of {server:?}, which may quote it");
        Self {
            at: time(report.at),
            counts,
            failed: ids(CheckStatus::Fail),
            warned: ids(CheckStatus::Warn),
            findings: Untrusted::head(source, problems.chain(faults).chain(migration)),
        }
    }
}

fn lines(check: &CheckResult) -> Vec<String> {
    let mut lines = vec![format!("{} {} ({}): {}", check.status, check.id, check.level, check.title)];
    lines.extend(check.evidence.iter().take(EVIDENCE_EACH).map(|evidence| {
        let subject = evidence.subject.as_ref().map(|subject| format!(" on {subject}")).unwrap_or_default();
        format!("  evidence{subject}: {}", evidence.message)
    }));
    lines.extend(check.fix.iter().map(|fix| format!("  fix: {fix}")));
    lines.extend(check.waiver.iter().map(|reason| format!("  waived: {reason}")));
    lines
}

impl Display for Audit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let server = &self.server;
        match &self.report {
            None => {
                writeln!(f, "{server:?} has not been audited. The user can do that with `mcpdeck audit`.")?
            }
            Some(Report { at, counts, findings, .. }) => {
                let counts: Vec<_> =
                    counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
                write!(f, "The audit of {server:?} at {at}: {}.\n{findings}", counts.join(", "))?;
            }
        }
        f.write_str("get_warnings has what live traffic showed.")
    }
}
