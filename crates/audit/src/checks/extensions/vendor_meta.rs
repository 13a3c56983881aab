use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "vendor-meta",
    level: Practice,
    sources: &[Source::Probe],
    title: "The server works without vendor `_meta` keys.",
    why: "Only one host sends them.",
    fix: "Treat every vendor key as optional, ignore unknown ones, and give each vendor's tool key \
          its standard twin.",
    page: "basic/index#meta",
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

async fn probe(audit: &Audit, found: &mut Findings) {
    let probe = audit.ask(audit.plain_ask().meta("com.example/audit", true)).await;
    found.expects(
        Practice,
        &probe,
        probe.result().is_some(),
        "an unknown vendor key and none of its own",
        "it should answer as usual",
    );
    for tool in audit
        .offer
        .tools
        .iter()
        .filter(|tool| tool.0["_meta"].get("openai/outputTemplate").is_some() && tool.app().is_none())
    {
        found.breaks(
            Practice,
            tool,
            "Its view is named only by `openai/outputTemplate`, not by `ui.resourceUri`.",
        );
    }
    for call in audit.trials.iter().map(Trial::last).filter(|call| call.answer.is_some() && !call.succeeded())
    {
        let said = call.error().map_or_else(|| call.text(), |error| text(&error["message"]).to_owned());
        if said.contains("_meta") && !said.contains("io.modelcontextprotocol/") {
            found.breaks(Practice, call, "The call failed for want of something in `_meta`.");
        }
    }
}
