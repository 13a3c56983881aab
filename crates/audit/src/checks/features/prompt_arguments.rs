use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "prompt-arguments",
    level: Must,
    sources: &[Source::Probe],
    title: "Prompt arguments are validated. Missing or wrong ones get -32602 (SHOULD), and free text \
            is set between markers (good practice).",
    why: "An argument lands in the model's prompt with the server's authority. Unchecked, it can be \
          anything, or the word `undefined`.",
    fix: "Refuse a missing or wrong argument with -32602. Take identifiers where you can, and put \
          free text between tags.",
    page: "server/prompts#error-handling",
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const TRIED_PROMPTS: usize = 10;
const FREE_TEXT: &str = "Some free text from the audit";

async fn probe(audit: &Audit, found: &mut Findings) {
    let prompts = audit.items(lists::PROMPTS);
    if prompts.is_empty() {
        return found.not_applicable("It has no prompts.");
    }
    let get = async |name: &Value, arguments: Value| {
        audit
            .ask(Ask::new(method::GET_PROMPT, json!({ "name": name, "arguments": arguments })).provoking())
            .await
    };
    let is_invalid = |probe: &Exchange| probe.error_code() == Some(code::INVALID_PARAMS);
    let probe = get(&"mcpdeck-audit-no-such-prompt".into(), json!({})).await;
    found.expects(
        Should,
        &probe,
        is_invalid(&probe),
        "a prompt name that it does not have",
        "it should answer -32602",
    );

    for prompt in prompts.iter().filter(|prompt| !items(&prompt["arguments"]).is_empty()).take(TRIED_PROMPTS)
    {
        let arguments = items(&prompt["arguments"]);
        let filled = get(
            &prompt["name"],
            arguments.iter().map(|argument| (text(&argument["name"]), FREE_TEXT)).collect(),
        )
        .await;
        if texts_of(&filled).any(has_unmarked_text) {
            found.breaks(Practice, &filled, "Free text goes into the prompt with no markers around it.");
        }
        if let Some(required) = arguments.iter().find(|argument| argument["required"] == true) {
            let probe = get(&prompt["name"], json!({})).await;
            // A default for a missing argument breaks only the SHOULD.
            let (level, wanted) = match gaps_in(&probe) > gaps_in(&filled) {
                true => (Must, "the missing value went into the prompt unchecked"),
                false => (Should, "it should answer -32602"),
            };
            let is_right = is_invalid(&probe) || probe.input_required().is_some();
            let sent = format!("no `{}`, which is required", text(&required["name"]));
            found.expects(level, &probe, is_right, &sent, wanted);
        }
    }
}

fn texts_of(prompt: &Exchange) -> impl Iterator<Item = &str> {
    let messages = prompt.complete().map(|result| items(&result["messages"])).unwrap_or_default();
    messages.iter().map(|message| text(&message["content"]["text"]))
}

/// How often a prompt has a word that languages print for a missing value.
fn gaps_in(prompt: &Exchange) -> usize {
    let words = texts_of(prompt).flat_map(|text| text.split(|character: char| !character.is_alphanumeric()));
    words.filter(|word| ["undefined", "None", "null", "nil"].contains(word)).count()
}

/// Inside a tag, a fence or quotation marks counts as marked, and so does a message that is nothing else.
fn has_unmarked_text(message: &str) -> bool {
    let is_marked = |(place, _): (usize, &str)| {
        let (before, after) = (&message[..place], message[place + FREE_TEXT.len()..].trim_start());
        let is_enclosed = before.trim_end().ends_with(['>', '"', '\'', '`', '“', '«', '[', ']', '-', '='])
            && after.starts_with(['<', '"', '\'', '`', '”', '»', '[', ']', '-', '=']);
        is_enclosed
            || before.matches("```").count() % 2 == 1
            || (before.contains('<') && after.contains("</"))
    };
    message.trim() != FREE_TEXT && !message.match_indices(FREE_TEXT).all(is_marked)
}
