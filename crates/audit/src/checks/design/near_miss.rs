use std::collections::HashSet;

use crate::search::terms;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "near-miss",
    level: Practice,
    sources: &[Source::Def],
    title: "Tools that sound alike name each other, and have evaluation pairs that were run on a \
            small model too.",
    why: "A model picks between two such tools by their descriptions alone, and a wrong pick is no \
          error that anyone sees.",
    fix: "In each description, say when the other tool is the right one.",
    page: "server/tools#tool",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

/// The share of their words that two first sentences, or two names, must have in common.
const ALIKE: f64 = 0.6;
/// Each tool is compared with each other one.
const COMPARED_TOOLS: usize = 500;

fn judge(audit: &Audit, found: &mut Findings) {
    let tools = &audit.offer.tools[..audit.offer.tools.len().min(COMPARED_TOOLS)];
    let terms: Vec<_> = tools
        .iter()
        .map(|tool| [tool.name(), tool.first_sentence()].map(|text| terms(text).collect::<HashSet<_>>()))
        .collect();
    let overlap = |one: &HashSet<String>, other: &HashSet<String>| {
        one.intersection(other).count() as f64 / one.union(other).count().max(1) as f64
    };
    let names = |tool: &Tool, other: &Tool| {
        audit.offer.named_in(tool.description()).any(|named| named.name() == other.name())
    };
    let own_words = |one: usize, other: usize| -> Vec<&String> {
        let verb = tools[one].verb().map(|(verb, _)| verb);
        terms[one][0].difference(&terms[other][0]).filter(|term| Some(term.as_str()) != verb).collect()
    };
    // `list_tables` and `list_columns` each have a word of their own, and the first says nothing of columns.
    let is_apart = |one: usize, other: usize| {
        !own_words(other, one).is_empty()
            && own_words(one, other).into_iter().any(|word| !terms[other][1].contains(word))
    };
    let deeds: Vec<_> = tools.iter().map(Tool::deed).collect();
    // A tool on its way out points to its successor, which need not point back.
    let is_current: Vec<_> =
        tools.iter().map(|tool| !tool.description().to_lowercase().contains("deprecated")).collect();
    let mut pairs = 0;
    for (one, other) in (0..tools.len()).flat_map(|one| (one + 1..tools.len()).map(move |other| (one, other)))
    {
        // Nobody takes `create_page` for `delete_page`.
        if deeds[one] != deeds[other]
            || !is_current[one]
            || !is_current[other]
            || tools[one].name() == tools[other].name()
        {
            continue;
        }
        let [by_name, by_sentence] = [0, 1].map(|part| overlap(&terms[one][part], &terms[other][part]));
        let is_alike = by_sentence >= ALIKE || (by_name >= ALIKE && by_sentence >= ALIKE / 3.0);
        if !is_alike || is_apart(one, other) || is_apart(other, one) {
            continue;
        }
        pairs += 1;
        let (one, other) = (&tools[one], &tools[other]);
        if let Some((silent, unnamed)) =
            [(one, other), (other, one)].into_iter().find(|(tool, other)| !names(tool, other))
        {
            found.breaks(
                Practice,
                silent,
                format!("It sounds like `{}`, and does not say when to use that one.", unnamed.name()),
            );
        }
        if found.more_faults > 0 {
            break;
        }
    }
    match pairs {
        0 if tools.len() < audit.offer.tools.len() => found.unseen(About::Server, format!("Only the first {COMPARED_TOOLS} tools were compared.")),
        0 => found.holds(About::Server, format!("No two of its {} tools sound alike.", tools.len())),
        _ => found.unseen(About::Server, format!("{pairs} pairs sound alike and name each other. Whether a model tells them apart takes an evaluation.")),
    }
}
