use std::collections::BTreeMap;

use mcpdeck_api::ChangeKind;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "name-pattern",
    level: Practice,
    sources: &[Source::Def],
    title: "Names follow one pattern, reads and writes have different verbs, and no tool was renamed \
            since the last snapshot.",
    why: "Models guess names by pattern, and users' rules allow `get_*` and deny `delete_*`. A rename \
          slips past those rules.",
    fix: "Use one style, such as `verb_object`, keep reading verbs for tools that only read, and keep \
          an old name for a version.",
    page: "server/tools#tool-names",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let tools = &audit.offer.tools;
    let mut styles = BTreeMap::new();
    for tool in tools {
        styles.extend(style_of(tool.name()).map(|style| (style, tool.name())));
    }
    if styles.len() > 1 {
        let examples: Vec<String> =
            styles.iter().map(|(style, name)| format!("{style} (`{name}`)")).collect();
        found.breaks(Practice, About::Server, format!("The names mix {}.", examples.join(" and ")));
    }
    for tool in tools.iter().filter(|tool| tool.hint("readOnlyHint") == Some(false)) {
        if let Some((verb, Deed::Read)) = tool.verb().filter(|(verb, _)| tool.words()[0] == *verb) {
            found.breaks(
                Practice,
                tool,
                format!("It has the reading verb `{verb}`, but is marked as not read-only."),
            );
        }
    }
    for change in audit.changes.iter().filter(|change| change.kind == ChangeKind::Renamed) {
        found.breaks(Practice, change.subject.as_str(), &change.message);
    }
    found.else_holds(format!(
        "The {} names have one style, and no tool that writes has a reading verb.",
        tools.len()
    ));
    if audit.job.baseline.is_none() {
        found.remark(About::Server, "With no baseline, renames were not looked for.");
    }
}

/// A single word in lower case fits any style.
fn style_of(name: &str) -> Option<&'static str> {
    let last = name.rsplit('.').next()?;
    let has_hump =
        last.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    [(last.contains('_'), "snake_case"), (last.contains('-'), "kebab-case"), (has_hump, "camelCase")]
        .into_iter()
        .find_map(|(is, style)| is.then_some(style))
}
