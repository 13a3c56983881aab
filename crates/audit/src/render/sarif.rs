//! The report as SARIF 2.1.0, for code scanning.

use mcpdeck_api::{AuditReport, CheckResult, Evidence, Level};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{faulty, sentence};
use crate::{Check, checks};

/// A running server has no lines of source. `anchor` is a file to show the findings at, as a relative URI.
pub fn sarif(report: &AuditReport, anchor: Option<&str>) -> Value {
    let rules: Vec<Value> = checks::all().map(|(area, check)| rule(area, check)).collect();
    let faults = faulty(report).flat_map(|check| {
        check
            .evidence
            .iter()
            .filter(|evidence| evidence.broken.is_some())
            .map(move |evidence| (check, evidence))
    });
    let results: Vec<Value> =
        faults.map(|(check, evidence)| result(report, check, evidence, anchor)).collect();
    let problems: Vec<Value> = report
        .problems
        .iter()
        .map(|problem| json!({ "level": "error", "message": message(problem) }))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "mcpdeck", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": problems.is_empty(), "toolExecutionNotifications": problems }],
            "results": results,
        }],
    })
}

fn rule(area: &str, check: &Check) -> Value {
    json!({
        "id": check.id,
        "shortDescription": { "text": check.title },
        "fullDescription": { "text": check.why },
        "help": { "text": check.fix },
        "helpUri": check.link(),
        "defaultConfiguration": { "level": level(Some(check.level)) },
        "properties": { "tags": [area] },
    })
}

fn result(report: &AuditReport, check: &CheckResult, evidence: &Evidence, anchor: Option<&str>) -> Value {
    let name = evidence.subject.as_ref().unwrap_or(&report.server);
    let mut location = json!({ "logicalLocations": [{ "name": name }] });
    if let Some(anchor) = anchor {
        location["physicalLocation"] =
            json!({ "artifactLocation": { "uri": anchor }, "region": { "startLine": 1 } });
    }
    // Figures change from run to run, and the finding stays the same.
    let lasting = sentence(evidence).replace(|character: char| character.is_ascii_digit(), "");
    json!({
        "ruleId": check.id,
        "level": level(evidence.broken),
        "message": message(&sentence(evidence)),
        "locations": [location],
        "partialFingerprints": { "finding/v1": hex::encode(Sha256::digest(lasting)) },
        "suppressions": check.waiver.iter().map(|reason| json!({ "kind": "external", "justification": reason })).collect::<Vec<_>>(),
        "properties": { "request": evidence.request, "answer": evidence.answer },
    })
}

/// In a SARIF message, brackets make a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") })
}

fn level(level: Option<Level>) -> &'static str {
    match level {
        Some(Level::Must) => "error",
        Some(Level::Should) => "warning",
        Some(Level::Practice) | None => "note",
    }
}
