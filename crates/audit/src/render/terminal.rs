//! The report for a terminal. The caller makes its control characters harmless.

use std::fmt::Write;

use mcpdeck_api::{AuditReport, CheckResult, CheckStatus};

use super::{counts, faulty, sentence, setting, with_status};

const SHOWN_FINDINGS: usize = 4;
const SHOWN_QUOTE: usize = 160;

/// With `all`, every check is shown with all its evidence. The most important comes last, where the eye is.
pub fn terminal(report: &AuditReport, all: bool) -> String {
    let mut text = format!("Audit of {}\n{}\n", one_line(&report.server), setting(report));
    for status in
        [CheckStatus::Pass, CheckStatus::NotApplicable, CheckStatus::NotObserved, CheckStatus::Manual]
    {
        let ids: Vec<&str> = with_status(report, status).map(|check| check.id.as_str()).collect();
        if all {
            with_status(report, status).for_each(|check| describe(&mut text, check, all));
        } else if !ids.is_empty() && status != CheckStatus::Manual {
            let _ = write!(text, "\n{status}: {}\n", ids.join(", "));
        }
    }
    let questions = with_status(report, CheckStatus::Manual)
        .filter_map(|check| Some(format!("{}: {}", check.id, check.question.as_ref()?)));
    section(&mut text, "manual, for the author to answer in the audit file", questions.filter(|_| !all));
    let steps = report.migration.iter().map(|step| format!("{}: {}", step.check, step.step));
    section(&mut text, "Migration to 2026-07-28", steps);
    let changes = report
        .changes
        .iter()
        .map(|change| format!("{}{}", if change.breaking { "breaking: " } else { "" }, change.message));
    section(&mut text, "Changes since the baseline", changes);
    let mut faults: Vec<&CheckResult> = faulty(report).collect();
    faults.sort_by_key(|check| check.status == CheckStatus::Fail);
    faults.into_iter().for_each(|check| describe(&mut text, check, all));
    section(&mut text, "Problems", report.problems.iter().cloned());
    let _ = write!(text, "\n{}\n", counts(report));
    if !all {
        text += "--all shows all evidence, and what would let a check be observed; --explain ID says why it matters.\n";
    }
    text
}

fn describe(text: &mut String, check: &CheckResult, all: bool) {
    let was = check
        .previous
        .filter(|previous| *previous != check.status)
        .map(|previous| format!(", was {previous}"));
    let _ = write!(
        text,
        "\n{} {} ({}{})\n",
        check.status.to_string().to_uppercase(),
        check.id,
        check.area,
        was.unwrap_or_default()
    );
    let shown = if all { check.evidence.len() } else { SHOWN_FINDINGS };
    for (place, evidence) in check.evidence.iter().take(shown).enumerate() {
        let level = evidence.broken.map(|level| format!("[{level}] ")).unwrap_or_default();
        let _ = writeln!(text, "  {level}{}", one_line(&sentence(evidence)));
        for (arrow, quote) in
            [(">", &evidence.request), ("<", &evidence.answer)].into_iter().filter(|_| all || place == 0)
        {
            let Some(quote) = quote else { continue };
            let end = if all { quote.len() } else { quote.floor_char_boundary(SHOWN_QUOTE) };
            let _ = writeln!(
                text,
                "      {arrow} {}{}",
                one_line(&quote[..end]),
                if end < quote.len() { "…" } else { "" }
            );
        }
    }
    if check.evidence.len() > shown {
        let _ = writeln!(text, "  and {} more", check.evidence.len() - shown);
    }
    for (label, line) in [("fix", &check.fix), ("waived", &check.waiver), ("question", &check.question)] {
        if let Some(line) = line {
            let _ = writeln!(text, "  {label}: {}", one_line(line));
        }
    }
}

fn section(text: &mut String, title: &str, lines: impl Iterator<Item = String>) {
    let lines: String = lines.map(|line| format!("  - {}\n", one_line(&line))).collect();
    if !lines.is_empty() {
        let _ = write!(text, "\n{title}:\n{lines}");
    }
}

/// So that a server's text cannot pass for a line of the report.
fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}
