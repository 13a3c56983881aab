use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "local-origin",
    level: Must,
    sources: &[Source::Probe],
    title: "A local HTTP server refuses a foreign `Origin` with 403, and listens on loopback only \
            (SHOULD).",
    why: "Through DNS rebinding, any web page that the user opens can call a local server that does \
          not check. Any machine on the network can call one that listens everywhere.",
    fix: "Answer 403 to an `Origin` that is not your own, and bind to 127.0.0.1.",
    page: "basic/transports/streamable-http#security-&-endpoint",
    needs: &[Need::Http],
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const FOREIGN: &str = "https://foreign.invalid";

async fn probe(audit: &Audit, found: &mut Findings) {
    let Some(url) = audit.session.dialer.url().filter(|url| mcpdeck_upstream::is_loopback(url)) else {
        return found.not_applicable("It is not on this machine's loopback.");
    };
    let probe = audit.ask(audit.plain_ask().header("origin", Some(FOREIGN)).provoking()).await;
    // Refusing is what protects the user; the exact status came with 2025-11-25.
    let level = if probe.result().is_some() { Must } else { Should };
    found.expects(
        level,
        &probe,
        probe.status() == Some(403),
        &format!("`Origin: {FOREIGN}`"),
        "it must answer 403",
    );

    let port = url.port_or_known_default().unwrap_or_default();
    match mcpdeck_supervisor::network::exposed_address(port) {
        Some(address) => {
            found.breaks(Should, About::Server, format!("It listens on {address}, beyond loopback."))
        }
        None => found.holds(
            About::Server,
            format!("The system's socket table has port {port} on no address beyond loopback."),
        ),
    }
}
