use std::sync::LazyLock;

use regex::Regex;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "token-cost",
    level: Practice,
    sources: &[Source::Def],
    title: "The tokens of `tools/list` are within budget, for each tool and in all. There are about 5 \
            to 15 tools, and no description has a timestamp or build number.",
    why: "The list is paid for on every turn, a model picks worse among many tools, and text that \
          changes misses the prompt cache.",
    fix: "Merge or drop tools, move examples to a resource or a skill, and keep changing text out of \
          descriptions. `[budget]` in the audit file sets the limits.",
    page: "server/tools#capabilities",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

/// "About 15". A small server is no fault.
const MANY_TOOLS: usize = 20;

/// A date alone is mostly an example of a format, unless it is today's.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(
        r"(?i)\bbuild[ #:-]+[0-9a-f]*[0-9][0-9a-f]{2,}\b|\b(?:as of|built|generated|updated|today is|current (?:date|time)(?: is)?)(?: on| at)?:? +\d{4}-\d\d-\d\d",
    )
});

fn judge(audit: &Audit, found: &mut Findings) {
    let (cost, budget) = (audit.tokens(), audit.job.plan.budget);
    let summary = format!(
        "{} and the instructions cost {} tokens ({})",
        counted(cost.tools.len(), "tool"),
        cost.total,
        cost.tokenizer
    );
    if cost.total > budget.total {
        found.breaks(Practice, About::Server, format!("{summary}; the budget is {}.", budget.total));
    }
    if cost.tools.len() > MANY_TOOLS {
        found.breaks(
            Practice,
            About::Server,
            format!("It has {} tools; a model picks best among about 5 to 15.", cost.tools.len()),
        );
    }
    for tool in cost.tools.iter().filter(|tool| tool.tokens > budget.tool) {
        found.breaks(
            Practice,
            tool.name.as_str(),
            format!("It costs {} tokens; the budget is {}.", tool.tokens, budget.tool),
        );
    }
    let now = humantime::format_rfc3339(std::time::SystemTime::now()).to_string();
    let today = &now[.."2026-07-28".len()];
    for tool in &audit.offer.tools {
        let stamp = STAMP
            .find(tool.description())
            .map(|stamp| stamp.as_str())
            .or(tool.description().contains(today).then_some(today));
        if let Some(stamp) = stamp {
            found.breaks(Practice, tool, format!("Its description has \"{stamp}\", which changes."));
        }
    }
    found.holds(About::Server, format!("{summary}."));
}
