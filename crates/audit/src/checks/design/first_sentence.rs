use std::collections::HashMap;

use crate::search::Index;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "first-sentence",
    level: Practice,
    sources: &[Source::Def],
    title: "The first sentence alone has verb, object and what sets the tool apart, and a search for \
            it finds that tool first.",
    why: "Hosts that search for tools, or shorten the list, show the model little more than that \
          sentence.",
    fix: "Begin with one sentence that says what the tool does to what, in words that its neighbours \
          do not share.",
    page: "server/tools#tool",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

const FEWEST_WORDS: usize = 2;
const LONGEST: usize = 250;
/// Each search goes through every tool.
const SEARCHED_TOOLS: usize = 1000;

fn judge(audit: &Audit, found: &mut Findings) {
    let tools = &audit.offer.tools[..audit.offer.tools.len().min(SEARCHED_TOOLS)];
    if tools.len() < audit.offer.tools.len() {
        found.unseen(About::Server, format!("Only the first {SEARCHED_TOOLS} tools were searched for."));
    }
    let index = Index::of(tools.iter().map(|tool| format!("{} {}", tool.name(), tool.first_sentence())));
    let mut first_with = HashMap::new();
    for (place, tool) in tools.iter().enumerate() {
        let sentence = tool.first_sentence();
        let twin = *first_with.entry(sentence).or_insert(place);
        // Not every script puts spaces between its words.
        let is_short = sentence.is_ascii() && sentence.split_whitespace().count() < FEWEST_WORDS;
        let fault = match index.best_for(sentence, place) {
            _ if sentence.is_empty() => "It has no description.".to_owned(),
            _ if is_short => format!("\"{sentence}\" has no verb and object."),
            _ if sentence.chars().count() > LONGEST => {
                format!("Its first sentence has more than {LONGEST} characters.")
            }
            _ if twin != place => {
                format!("Its first sentence is the same as that of `{}`.", tools[twin].name())
            }
            best if best != place => {
                format!("A search for \"{sentence}\" finds `{}` first.", tools[best].name())
            }
            _ => continue,
        };
        found.breaks(Practice, tool, fault);
    }
    found.else_holds(format!(
        "Each of {} tools is the first hit of a BM25 search for its own first sentence.",
        tools.len()
    ));
}
