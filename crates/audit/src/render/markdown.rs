//! The report as Markdown, for a pull request or a CI summary.

use std::fmt::Write;

use mcpdeck_api::AuditReport;

use super::{counts, faulty, sentence, setting};

pub fn markdown(report: &AuditReport) -> String {
    let mut page = format!(
        "# Audit of {}\n\n{}.\n\n**{}**\n",
        code(&report.server),
        prose(&setting(report)),
        counts(report)
    );
    section(&mut page, "Problems", report.problems.iter().map(|problem| prose(problem)));
    if faulty(report).next().is_some() {
        page += "\n## Findings\n";
    }
    for check in faulty(report) {
        let _ = write!(page, "\n### {}: [{}]({})\n\n{}\n\n", check.status, check.id, check.spec, check.title);
        for evidence in &check.evidence {
            let level = evidence.broken.map(|level| format!("**{level}** ")).unwrap_or_default();
            let _ = writeln!(page, "- {level}{}", prose(&sentence(evidence)));
            for (label, quote) in [("Request", &evidence.request), ("Answer", &evidence.answer)] {
                page.extend(quote.iter().map(|quote| format!("  - {label}: {}\n", code(quote))));
            }
        }
        page.extend(check.fix.iter().map(|fix| format!("\n**Fix.** {fix}\n")));
        page.extend(check.waiver.iter().map(|reason| format!("\n**Waived.** {}\n", prose(reason))));
    }
    section(
        &mut page,
        "Migration to 2026-07-28",
        report.migration.iter().map(|step| format!("`{}`: {}", step.check, prose(&step.step))),
    );
    let changes = report.changes.iter().map(|change| {
        format!("{}{}", if change.breaking { "**Breaking.** " } else { "" }, prose(&change.message))
    });
    section(&mut page, "Changes since the baseline", changes);
    let questions = report
        .checks
        .iter()
        .filter_map(|check| Some(format!("`{}`: {}", check.id, check.question.as_ref()?)));
    section(&mut page, "Questions for the author", questions);
    page += "\n## All checks\n\n| Area | Check | Level | Status | Evidence |\n|---|---|---|---|---|\n";
    for check in &report.checks {
        // A table is cut into cells before its code spans are read, so a cell has no span with a bar or a backslash.
        let evidence = check.evidence.first().map(sentence).unwrap_or_default();
        let evidence =
            prose(&if evidence.contains(['|', '\\']) { evidence.replace('`', "") } else { evidence });
        let _ = writeln!(
            page,
            "| {} | `{}` | {} | {} | {evidence} |",
            check.area, check.id, check.level, check.status
        );
    }
    page
}

fn section(page: &mut String, title: &str, lines: impl Iterator<Item = String>) {
    let lines: String = lines.map(|line| format!("- {line}\n")).collect();
    if !lines.is_empty() {
        let _ = write!(page, "\n## {title}\n\n{lines}");
    }
}

/// A sentence that may hold a server's text. Pairs of backticks stay code, and nothing else is markup.
fn prose(text: &str) -> String {
    let mut prose = String::new();
    for (place, part) in text.split('`').enumerate().filter(|(_, part)| !part.is_empty()) {
        if place % 2 == 1 {
            // Two spans that touch would read as one longer fence.
            prose += if prose.ends_with('`') { " " } else { "" };
            prose += &code(part);
            continue;
        }
        for character in part.chars() {
            match character {
                '\n' | '\r' => prose.push(' '),
                '<' | '>' | '&' | '[' | ']' | '*' | '_' | '~' | '\\' | '#' | '$' | '|' => {
                    prose.extend(['\\', character])
                }
                other => prose.push(other),
            }
        }
    }
    prose
}

/// A code span whose fence is longer than any run of backticks inside it.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", text.replace(['\n', '\r'], " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_text_stays_text() {
        assert_eq!(prose("`a_b`: <img> ![x](y)\n# z"), r"`a_b`: \<img\> !\[x\](y) \# z");
        assert_eq!(prose("`a``<b>`c"), "`a` `<b>`c");
        assert_eq!(code("a``b\n"), "``` a``b  ```");
    }
}
