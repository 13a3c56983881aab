use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "completions",
    level: Practice,
    sources: &[Source::Probe],
    title: "Prompt and template arguments with listable values complete.",
    why: "A user who picks a prompt in a host has no other way to learn the values.",
    fix: "Declare `completions`, and answer `completion/complete` with up to 100 values. If no \
          argument has listable values, waive this.",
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
    let Some((_, first)) = arguments.first() else {
        return found.not_applicable("No prompt or template has an argument.");
    };
    // The capability came with 2025-03-26; the method is older.
    if audit.capabilities().get("completions").is_none()
        && audit.session.revision().is_some_and(|revision| revision.as_str() >= "2025")
    {
        return found.breaks(
            Practice,
            &audit.session.hello,
            format!("It has arguments, such as `{first}`, and does not declare `completions`."),
        );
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
                found.holds(&probe, format!("`{name}` completes to {count} values."));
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
