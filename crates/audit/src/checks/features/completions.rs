use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "completions",
    level: Practice,
    sources: &[Source::Probe],
    title: "Prompt and template arguments with listable values complete.",
    why: "A user who picks a prompt in a host has no other way to learn the values.",
    fix: "Declare `completions`, and answer `completion/complete` with up to 100 values.",
    page: "server/utilities/completion",
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const TRIED_ARGUMENTS: usize = 20;
const MAX_VALUES: usize = 100;

async fn probe(audit: &Audit, found: &mut Findings) {
    let of_prompts = audit.items(lists::PROMPTS).iter().flat_map(|prompt| {
        let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
        items(&prompt["arguments"]).iter().map(move |argument| (reference.clone(), text(&argument["name"])))
    });
    let of_templates = audit.items(lists::TEMPLATES).iter().flat_map(|template| {
        let reference = json!({ "type": "ref/resource", "uri": template["uriTemplate"] });
        let variables = text(&template["uriTemplate"])
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split(['}', ',']).next());
        variables.map(move |variable| {
            (reference.clone(), variable.trim_matches(['+', '#', '.', '/', ';', '?', '&', '*']))
        })
    });
    let arguments: Vec<_> = of_prompts.chain(of_templates).take(TRIED_ARGUMENTS).collect();
    if arguments.is_empty() {
        return found.not_applicable("No prompt or template has an argument.");
    }
    // The capability came with 2025-03-26; the method is older.
    if audit.capabilities().get("completions").is_none() && !audit.is_before("2025-03-26") {
        return match listable(audit) {
            Some(name) => found.breaks(
                Practice,
                name,
                "Its values can be listed, but the server does not declare `completions`.",
            ),
            None => found.unseen(
                About::Server,
                "It does not declare `completions`, which is right if every argument is free text.",
            ),
        };
    }
    let mut has_values = false;
    for (reference, name) in &arguments {
        let probe = audit
            .ask(Ask::new(
                "completion/complete",
                json!({ "ref": reference, "argument": { "name": name, "value": "" } }),
            ))
            .await;
        match probe.result().map(|result| items(&result["completion"]["values"]).len()) {
            Some(count @ 1..=MAX_VALUES) => {
                has_values = true;
                found.holds(&probe, format!("`{name}` completes to {}.", counted(count, "value")));
            }
            Some(0) => {}
            Some(count) => found.breaks(
                Practice,
                &probe,
                format!("`{name}` completes to {count} values; the most is {MAX_VALUES}."),
            ),
            None if probe.error_code() == Some(code::INVALID_PARAMS) => {}
            None => {
                return found.expects(
                    Practice,
                    &probe,
                    false,
                    "`completion/complete`",
                    "it should give values, or none",
                );
            }
        }
    }
    if !has_values {
        found.unseen(About::Server, "No argument completed to any value; audit the server when it has data.");
    }
}

/// A template whose resources are listed, or a prompt that describes the choices of an argument.
fn listable(audit: &Audit) -> Option<&str> {
    let has_resources = |template: &&str| {
        template.split_once('{').is_some_and(|(start, _)| {
            // A scheme alone is shared by resources of any kind.
            !start.ends_with("://")
                && audit
                    .items(lists::RESOURCES)
                    .iter()
                    .any(|resource| text(&resource["uri"]).starts_with(start))
        })
    };
    let has_choices = |prompt: &&Value| {
        let descriptions = items(&prompt["arguments"]).iter().map(|argument| text(&argument["description"]));
        descriptions.map(str::to_lowercase).any(|description| description.contains("one of"))
    };
    let templates = audit.items(lists::TEMPLATES).iter().map(|template| text(&template["uriTemplate"]));
    let prompt = || Some(text(&audit.items(lists::PROMPTS).iter().find(has_choices)?["name"]));
    templates.take(TRIED_ARGUMENTS).find(has_resources).or_else(prompt)
}
