use crate::wire::Dialer;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "http-sse",
    level: Practice,
    sources: &[Source::Probe],
    title: "It is not only on the HTTP+SSE transport.",
    why: "That transport may be removed before any other deprecated feature, and some hosts have \
          dropped it already.",
    fix: "Serve Streamable HTTP: one endpoint that takes POST.",
    page: "basic/transports/streamable-http#backward-compatibility",
    needs: &[Need::Http],
    migration: Some(migration),
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    match is_on_sse(audit) {
        true => found.breaks(
            Practice,
            About::Server,
            "At this address it refuses a POST, and answers GET with an `endpoint` event.",
        ),
        false => found.holds(&audit.session.hello, "It answers a POST to its endpoint."),
    }
}

fn is_on_sse(audit: &Audit) -> bool {
    matches!(audit.session.dialer, Dialer::HttpSse(_))
}

fn migration(audit: &Audit) -> Option<String> {
    let step = "Serve Streamable HTTP; 2026-07-28 has no HTTP+SSE.";
    (is_on_sse(audit)).then(|| step.to_owned())
}
