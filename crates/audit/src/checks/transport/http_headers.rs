use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "http-headers",
    level: Must,
    sources: &[Source::Probe],
    title: "`MCP-Protocol-Version`, `Mcp-Method` and `Mcp-Name` are required and compared with the \
            body.",
    why: "Gateways route and authorize by the headers. A server that acts on a body which says \
          something else can be led past them.",
    fix: "Refuse a missing or differing header with HTTP 400 and error -32020, before anything else \
          is done. If your SDK is at fault, waive this until it is mended.",
    page: "basic/transports/streamable-http#server-validation",
    needs: &[Need::Http, Need::Modern],
    migration: Some(migration),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

async fn probe(audit: &Audit, found: &mut Findings) {
    let plain = || audit.plain_ask();
    let mut probes = vec![
        (plain().header(headers::METHOD, None), "no `Mcp-Method`"),
        (plain().header(headers::METHOD, Some("audit/other")), "an `Mcp-Method` that differs from the body"),
        (
            plain().header(headers::PROTOCOL_VERSION, Some("2025-11-25")),
            "a modern body under the header `MCP-Protocol-Version: 2025-11-25`",
        ),
    ];
    // A server that also serves 2025-03-26 may take a request with no such header for one of that revision.
    if !audit.serves_legacy() {
        probes.push((plain().header(headers::PROTOCOL_VERSION, None), "no `MCP-Protocol-Version`"));
    }
    match named_ask(audit) {
        Some(ask) => {
            probes.push((ask.clone().header(headers::NAME, None), "no `Mcp-Name`"));
            probes
                .push((ask.header(headers::NAME, Some("other")), "an `Mcp-Name` that differs from the body"));
        }
        None => found
            .remark(About::Server, "`Mcp-Name` was not tried: that takes a resource, a prompt, or --call."),
    }
    for trial in audit.trials.iter().filter(|trial| trial.succeeded() && trial.tool.is_harmless_to_vary()) {
        if let Some(header) = trial.ask.mirrored_parameter(&trial.first().request) {
            probes.push((
                trial.ask.clone().header(&header, Some("0other")),
                "an `Mcp-Param` header that differs from the body",
            ));
            break;
        }
    }
    for (ask, sent) in probes {
        let probe = audit.ask(ask.provoking()).await;
        found.expects(
            Must,
            &probe,
            probe.is_bad_request(code::HEADER_MISMATCH),
            sent,
            &audit.bad_request(code::HEADER_MISMATCH),
        );
    }
}

/// A harmless request that has a name.
fn named_ask(audit: &Audit) -> Option<Ask> {
    let by_tool =
        audit.trials.iter().find(|trial| trial.tool.is_safe_to_run()).map(|trial| trial.ask.clone());
    let by_resource = || Some(Ask::read(audit.items(lists::RESOURCES).first()?["uri"].as_str()?));
    let by_prompt = || {
        Some(Ask::new(method::GET_PROMPT, json!({ "name": audit.items(lists::PROMPTS).first()?["name"] })))
    };
    let by_missing_resource = || audit.capabilities().get("resources").map(|_| Ask::read("audit://none"));
    by_tool.or_else(by_resource).or_else(by_prompt).or_else(by_missing_resource)
}

fn migration(audit: &Audit) -> Option<String> {
    let step = "Require `MCP-Protocol-Version`, `Mcp-Method` and `Mcp-Name`, and compare them with \
                the body.";
    (audit.is_http()).then(|| step.to_owned())
}
