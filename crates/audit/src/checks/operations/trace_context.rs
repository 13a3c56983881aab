use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "trace-context",
    level: Practice,
    sources: &[Source::Probe, Source::Ask],
    title: "`traceparent`, `tracestate` and `baggage` are accepted and passed on.",
    why: "They join the host's trace, the server's and those of the services behind it.",
    fix: "Read the three keys from `_meta`, and hand them to your tracer and your downstream calls.",
    page: "basic/index#meta",
    question: Weight::Completes
        .asking(Practice, "Is the trace context logged, and passed on to downstream calls?"),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

async fn probe(audit: &Audit, found: &mut Findings) {
    let parent = format!("00-{}-{}-00", crate::random_word(), &crate::random_word()[..16]);
    let ask = audit
        .plain_ask()
        .meta("traceparent", parent)
        .meta("tracestate", "mcpdeck=audit")
        .meta("baggage", "audit=1");
    let probe = audit.ask(ask).await;
    found.expects(
        Practice,
        &probe,
        probe.result().is_some(),
        "a trace context",
        "it should answer as without one",
    );
}
