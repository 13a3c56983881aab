use std::collections::HashSet;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "apps",
    level: Must,
    sources: &[Source::Def, Source::Probe, Source::Call],
    title: "An App is a `ui://` resource of type `text/html;profile=mcp-app`, and its tool always \
            gives meaningful text too. It has few CSP domains and an explicit `prefersBorder`, and \
            app-only tools are marked by `visibility` (good practice).",
    why: "Most hosts show only the text, and those that render the App refuse any other type.",
    fix: "Serve an HTML document under a `ui://` URI with that exact type, and return the whole \
          answer as text as well.",
    page: "https://modelcontextprotocol.io/extensions/apps/overview",
    needs: &[Need::Tools],
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const FEW_DOMAINS: usize = 5;
const TRIED_APPS: usize = 20;

async fn probe(audit: &Audit, found: &mut Findings) {
    found.not_applicable("No tool has an App.");
    let mut read = HashSet::new();
    for tool in &audit.offer.tools {
        let visibility = tool.0["_meta"]["ui"].get("visibility");
        if visibility.is_some_and(|list| {
            items(list).is_empty() || items(list).iter().any(|who| who != "model" && who != "app")
        }) {
            found.breaks(Practice, tool, "Its `visibility` is not a list of `model` and `app`.");
        } else if visibility.is_none()
            && ["app-only", "app only"].iter().any(|words| tool.description().to_lowercase().contains(words))
        {
            found.breaks(Practice, tool, "It says that it is for the App only, but has no `visibility`.");
        }
        match tool.app().map(text) {
            Some(uri) if !uri.starts_with("ui://") => {
                found.breaks(Must, tool, format!("Its `resourceUri` {uri:?} does not start with `ui://`."))
            }
            Some(uri) if read.len() < TRIED_APPS && read.insert(uri) => {
                judge_resource(audit, uri, found).await
            }
            _ => {}
        }
    }
    for call in audit
        .trials
        .iter()
        .filter(|trial| {
            trial.tool.app().is_some() && trial.tool.0["_meta"]["ui"]["visibility"] != json!(["app"])
        })
        .map(Trial::last)
        .filter(|call| call.succeeded())
    {
        match call.texts().next() {
            Some(_) => found.holds(call, "The result has text for hosts that show no App."),
            None => {
                let is_empty = call.result().is_some_and(|result| {
                    items(&result["content"]).iter().all(|block| block["type"] == "text")
                });
                // The MUST is for meaningful `content`, which an image may be.
                found.breaks(
                    if is_empty { Must } else { Should },
                    call,
                    "The result has no text for hosts that show no App.",
                );
            }
        }
    }
}

async fn judge_resource(audit: &Audit, uri: &str, found: &mut Findings) {
    let read = audit.ask(Ask::read(uri)).await;
    let Some(content) = read.result().and_then(|result| result["contents"].get(0)) else {
        return found.expects(Must, &read, false, "a read of the App", "it must give the document");
    };
    let document = String::from_utf8_lossy(&bytes_of(content).unwrap_or_default()).to_lowercase();
    if content["mimeType"] != extension::APP_TYPE {
        found.breaks(
            Must,
            &read,
            format!("Its type is {}, not `{}`.", content["mimeType"], extension::APP_TYPE),
        );
    } else if !document.contains("<html") && !document.contains("<!doctype html") {
        found.breaks(Must, &read, "It is no HTML document.");
    }
    let listed = audit.items(lists::RESOURCES).iter().find(|resource| resource["uri"] == uri);
    let settings = content["_meta"]
        .get("ui")
        .or(listed.map(|resource| &resource["_meta"]["ui"]))
        .unwrap_or(&Value::Null);
    let domains: HashSet<&str> =
        members(&settings["csp"]).into_iter().flat_map(|(_, list)| items(list)).map(text).collect();
    if domains.len() > FEW_DOMAINS || domains.iter().any(|domain| domain.ends_with('*')) {
        found.breaks(Practice, &read, format!("Its CSP opens many domains: {}", settings["csp"]));
    }
    if !settings["prefersBorder"].is_boolean() {
        found.breaks(Practice, &read, "It leaves `prefersBorder` to the host.");
    }
    found.holds(
        &read,
        format!("It is an HTML document of the right type, with {} CSP domains.", domains.len()),
    );
}
