use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "negotiation-errors",
    level: Must,
    sources: &[Source::Probe, Source::Call],
    title: "An unserved version gets -32022, and a needed but undeclared capability gets -32021, on \
            HTTP with status 400.",
    why: "These two errors tell a host how to try again. Any other makes it give up, or fall back to \
          the legacy era.",
    fix: "Answer -32022 with `data.supported`, on any request and not only the first, and -32021 \
          with `data.requiredCapabilities`. If your SDK is at fault, waive this until it is mended.",
    page: "basic/versioning#protocol-version-negotiation",
    needs: &[Need::Modern],
    migration: Some(migration),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    watch: Some(watch),
    judge: Some(judge),
    ..Check::BLANK
};

const UNSERVED: &str = "2099-01-01";

async fn probe(audit: &Audit, found: &mut Findings) {
    let probe = audit.ask(audit.plain_ask().meta(meta::PROTOCOL_VERSION, UNSERVED).provoking()).await;
    let is_right = probe.is_bad_request(code::UNSUPPORTED_VERSION);
    found.expects(
        Must,
        &probe,
        is_right,
        &format!("version {UNSERVED} after requests of a served version"),
        &audit.bad_request(code::UNSUPPORTED_VERSION),
    );
    if probe.error().is_some_and(|error| is_right && items(&error["data"]["supported"]).is_empty()) {
        found.breaks(Must, &probe, "The error does not list the served versions in `data.supported`.");
    }
}

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some(error) = exchange.error().filter(|error| error["code"] == code::MISSING_CAPABILITY) else {
        return;
    };
    if !error["data"]["requiredCapabilities"].is_object() {
        found.breaks(
            Must,
            exchange,
            "Error -32021 does not say what is missing in `data.requiredCapabilities`.",
        );
    } else if let Some(status) = exchange.status().filter(|status| *status != 400) {
        found.breaks(Must, exchange, format!("Error -32021 came with HTTP {status}, not 400."));
    } else {
        found.holds(exchange, "Error -32021 names the missing capability.");
    }
}

fn judge(audit: &Audit, found: &mut Findings) {
    let bare_calls = audit.trials.iter().filter_map(|trial| trial.bare.as_ref());
    for bare in
        bare_calls.filter(|bare| bare.error_code().is_some_and(|code| code != code::MISSING_CAPABILITY))
    {
        found.expects(
            Must,
            bare,
            false,
            "the same call with no capability declared",
            &audit.bad_request(code::MISSING_CAPABILITY),
        );
    }
}

fn migration(_: &Audit) -> Option<String> {
    let step = "Answer an unserved version with -32022, and a request that lacks a capability you \
                need with -32021.";
    Some(step.to_owned())
}
