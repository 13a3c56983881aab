//! `docs/checks.md` and `--explain`, from the checks themselves.

use std::fmt::Write;

use crate::{Check, checks};

const INTRODUCTION: &str = "\
<!-- Generated from crates/audit/src/checks. To refresh: UPDATE_GENERATED=1 cargo test -p mcpdeck-audit -->

# Checks

What [`mcpdeck audit`](audit.md) judges. A check's level is that of its strongest clause; a weaker clause is marked.
[Statuses](audit.md#statuses) explains the kinds of evidence.
";

pub fn manual() -> String {
    let (mut page, mut last_area) = (INTRODUCTION.to_owned(), "");
    for (area, check) in checks::all() {
        if std::mem::replace(&mut last_area, area) != area {
            let _ = write!(page, "\n## {area}\n");
        }
        let _ = write!(page, "\n### {}\n\n{}\n\n", check.id, check.title);
        page.extend(facts(check).into_iter().map(|(label, fact)| format!("- **{label}:** {fact}\n")));
    }
    page
}

pub fn explain(check: &Check) -> String {
    let facts: String = facts(check).into_iter().map(|(label, fact)| format!("{label}: {fact}\n")).collect();
    format!("{}\n{}\n\n{facts}", check.id, check.title)
}

fn facts(check: &Check) -> Vec<(&'static str, String)> {
    let sources: Vec<&str> = check.sources.iter().map(|source| source.name()).collect();
    let mut facts = vec![
        ("Level", format!("{}; evidence: {}", check.level, sources.join(", "))),
        ("Why", check.why.to_owned()),
        ("Fix", check.fix.to_owned()),
    ];
    facts.extend(check.question.map(|question| ("Question", question.text.to_owned())));
    facts.push(("Specification", check.link()));
    facts
}
