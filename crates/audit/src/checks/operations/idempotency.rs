use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "idempotency",
    level: Practice,
    sources: &[Source::Def, Source::Call],
    title: "Each tool that writes is idempotent or takes an idempotency key, and a repeat says so.",
    why: "A stream that breaks is not resumed, so the host sends the call again without knowing \
          whether the first one ran.",
    fix: "Make the tool idempotent and set `idempotentHint`, or take an `idempotency_key` and answer \
          a repeat with the first result.",
    page: "server/tools#tool",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

const SAYS_SO: [&str; 6] = ["already", "repeat", "replay", "duplicate", "earlier", "same"];

fn judge(audit: &Audit, found: &mut Findings) {
    let writing: Vec<&Tool> = audit.offer.tools.iter().filter(|tool| tool.writes()).collect();
    for tool in writing
        .iter()
        .filter(|tool| tool.hint("idempotentHint") != Some(true) && tool.key_parameter().is_none())
    {
        let sign =
            if tool.hint("readOnlyHint").is_some() { "It is not read-only" } else { "By its name it writes" };
        found.breaks(
            Practice,
            *tool,
            format!("{sign}, and it has neither `idempotentHint: true` nor an idempotency key."),
        );
    }
    for (first, repeat) in
        audit.trials.iter().filter_map(|trial| Some((trial.last(), trial.repeat.as_ref()?)))
    {
        // A field such as `repeated` is in both answers, so the two must differ as well.
        let said = |exchange: &Exchange| {
            exchange
                .result()
                .map(|result| format!("{} {}", result["content"], result["structuredContent"]).to_lowercase())
        };
        let says_so = said(repeat) != said(first)
            && said(repeat).is_some_and(|said| SAYS_SO.iter().any(|word| said.contains(word)));
        found.expects(
            Practice,
            repeat,
            says_so,
            "the same call with the same key",
            "it should say that this is a repeat",
        );
    }
    if !writing.is_empty() {
        found.else_holds(format!("All {} tools that write are idempotent or take a key.", writing.len()));
    } else if audit.offer.tools.iter().all(Tool::is_read_only) {
        found.not_applicable("Every tool is read-only.");
    } else {
        found.unseen(
            About::Server,
            "Without `readOnlyHint` on each tool, it is not known which of them write.",
        );
    }
}
