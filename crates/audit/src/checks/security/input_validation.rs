use std::collections::HashSet;

use crate::sample;
use crate::wire::Consent;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "input-validation",
    level: Must,
    sources: &[Source::Call, Source::Ask],
    title: "Arguments that break the schema are refused.",
    why: "The schema is only advice to the model. Whatever it sends, or was talked into sending, \
          reaches your code.",
    fix: "Validate each call against its `inputSchema` before the tool runs, and answer a mismatch \
          with `isError`.",
    page: "server/tools#security-considerations",
    question: Weight::Adds
        .asking(Must, "Does the server control access, limit the rate of calls, and clean its output?"),
    needs: &[Need::Tools],
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const TRIED_TOOLS: usize = 20;

async fn probe(audit: &Audit, found: &mut Findings) {
    let mut tried = HashSet::new();
    // A refusal tells something only where sound arguments work.
    let sound = audit
        .trials
        .iter()
        .filter(|trial| trial.succeeded() || trial.asked())
        .filter(|trial| tried.insert(trial.tool.name()));
    let (sound, spared): (Vec<_>, Vec<_>) = sound.partition(|trial| trial.tool.is_harmless_to_vary());
    if !spared.is_empty() {
        let names = quoted(spared.iter().map(|trial| trial.tool.name()));
        found.remark(About::Server, format!("Wrong arguments go only to tools that are marked read-only or not destructive, so not to {names}."));
    }
    for trial in sound.into_iter().take(TRIED_TOOLS) {
        for (level, arguments, sent) in wrong_arguments(trial) {
            if matches!(schema::violation(trial.tool.input_schema(), &arguments), Ok(Some(_))) {
                let probe = audit.ask(Ask::call(&trial.tool, arguments, Consent::Decline)).await;
                let is_refused = probe.error().is_some()
                    || probe
                        .complete()
                        .is_some_and(|_| !probe.succeeded() || is_worded_as_error(&probe.text()));
                found.expects(level, &probe, is_refused, &sent, "it is to refuse that");
            }
        }
    }
    if audit.offer.tools.iter().all(|tool| tool.parameters().next().is_none()) {
        found.not_applicable("No tool has a parameter.");
    }
}

/// A server may ignore an optional parameter, or have a default for one that its schema requires. Those are a SHOULD.
fn wrong_arguments(trial: &Trial) -> Vec<(Level, Value, String)> {
    let required = items(&trial.tool.input_schema()["required"]);
    let is_required = |name: &str| required.iter().any(|own| own == name);
    let typed = trial.tool.parameters().filter_map(|(name, schema)| Some((name, sample::type_of(schema)?)));
    let mut wrong = Vec::new();
    if let Some((name, kind)) = typed.min_by_key(|(name, _)| !is_required(name)) {
        // No lenient parser turns these into the right type.
        let (value, sent) =
            if kind == "object" { (json!(7), "a number") } else { (json!({ "audit": [] }), "an object") };
        let mut arguments = trial.arguments.clone();
        arguments[name] = value;
        wrong.push((
            if is_required(name) { Must } else { Should },
            arguments,
            format!("{sent} for the {kind} `{name}`"),
        ));
    }
    // Leaving out an argument could widen what a tool that writes acts on.
    if let Some(name) = required.first().map(text).filter(|_| trial.tool.is_safe_to_run()) {
        let others = trial.arguments.as_object().into_iter().flatten().filter(|(key, _)| *key != name);
        wrong.push((
            Should,
            others.map(|(key, value)| (key, value.clone())).collect(),
            format!("no `{name}`, which is required"),
        ));
    }
    wrong
}
