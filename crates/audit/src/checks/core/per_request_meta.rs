use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "per-request-meta",
    level: Must,
    sources: &[Source::Probe],
    title: "The version and the client's capabilities come from each request's `_meta`; none is \
            remembered from an earlier one.",
    why: "A host may send the requests of unrelated conversations down one connection, and a load \
          balancer may send each to another process.",
    fix: "Read both from every request, and refuse one that lacks either with -32602 (on HTTP with \
          status 400).",
    page: "basic/index#statelessness",
    needs: &[Need::Modern],
    migration: Some(migration),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

async fn probe(audit: &Audit, found: &mut Findings) {
    let without = |key| audit.plain_ask().meta(key, Value::Null).provoking();
    let probe = audit.ask(without(meta::CLIENT_CAPABILITIES)).await;
    let sent = "a request with no client capabilities, after a complete one";
    found.expects(
        Must,
        &probe,
        probe.is_bad_request(code::INVALID_PARAMS),
        sent,
        &audit.bad_request(code::INVALID_PARAMS),
    );

    let version = Revision::MODERN.to_string();
    let probe =
        audit.ask(without(meta::PROTOCOL_VERSION).header(headers::PROTOCOL_VERSION, Some(&version))).await;
    // A server of both eras may take it for a legacy request, and on HTTP the header no longer matches.
    let is_refused = probe.error().is_some() || probe.status() == Some(400);
    let is_taken_as_legacy =
        audit.serves_legacy() && probe.result().is_some_and(|result| result.get("resultType").is_none());
    found.expects(
        Must,
        &probe,
        is_refused || is_taken_as_legacy,
        "a request with no protocol version",
        "it must refuse it",
    );
}

fn migration(_: &Audit) -> Option<String> {
    let step = "Read the protocol version and the client's capabilities from each request's `_meta`. \
                Whatever is kept for a session must become an explicit handle that the client passes.";
    Some(step.to_owned())
}
