use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "resource-errors",
    level: Must,
    sources: &[Source::Probe],
    title: "A missing resource gets -32602, never empty `contents`, and paths cannot leave their \
            root.",
    why: "Empty contents look like an empty file. A path that leaves its root gives the model, and \
          whoever steers it, every file of the user.",
    fix: "Answer an unknown URI with -32602. Resolve each path, links included, and refuse it unless \
          it is still under the root.",
    page: "server/resources#error-handling",
    migration: Some(migration),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

/// The same in each run, so that a finding is known again.
const NO_RESOURCE: &str = "mcpdeck-audit-no-such-resource";
const TRIED_PLACES: usize = 5;
const STEPS_UP: usize = 16;

async fn probe(audit: &Audit, found: &mut Findings) {
    if audit.capabilities().get("resources").is_none() {
        return found.not_applicable("It declares no resources.");
    }
    // Before 2026-07-28 the code was -32002, and a SHOULD.
    let (level, codes) = match audit.is_modern() {
        true => (Must, &[code::INVALID_PARAMS][..]),
        false => (Should, &[code::RESOURCE_NOT_FOUND, code::INVALID_PARAMS][..]),
    };
    let places = places(audit);
    let siblings = places.iter().map(|place| format!("{place}{NO_RESOURCE}"));
    for (uri, is_own) in
        [(format!("mcpdeck-audit://{NO_RESOURCE}"), false)].into_iter().chain(siblings.map(|uri| (uri, true)))
    {
        let probe = audit.ask(Ask::read(&uri).provoking()).await;
        let is_right = probe.error_code().is_some_and(|code| codes.contains(&code));
        let is_empty = probe.complete().is_some_and(|result| items(&result["contents"]).is_empty());
        let sent = "a URI that names nothing";
        if is_empty {
            // Under a template such as a search's, the made-up value may name something that is empty.
            let level = if is_own { Should } else { level };
            found.breaks(level, &probe, format!("Sent {sent}, it answered with empty `contents`."));
        } else if probe.result().is_some() {
            found.remark(&probe, "It has contents for a URI that the audit made up.");
        } else if is_own && !is_right && probe.error_code() != Some(code::RESOURCE_NOT_FOUND) {
            // The made-up value may have failed for another reason than that it names nothing.
            found.expects(Should, &probe, false, sent, &format!("it should answer {}", codes[0]));
        } else {
            found.expects(level, &probe, is_right, sent, &format!("the code for that is {}", codes[0]));
        }
    }
    if audit.is_local() {
        try_to_leave(audit, &places, found).await;
    }
}

/// What the URIs of its resources start with, up to the first variable or the last part.
fn places(audit: &Audit) -> Vec<&str> {
    let of_templates = audit.items(lists::TEMPLATES).iter().filter_map(|template| {
        let (start, rest) = text(&template["uriTemplate"]).split_once('{')?;
        (!rest.contains('{') && rest.ends_with('}')).then_some(start)
    });
    let files = audit
        .items(lists::RESOURCES)
        .iter()
        .map(|resource| text(&resource["uri"]))
        .filter(|uri| uri.starts_with("file:"));
    let mut places: Vec<&str> =
        of_templates.chain(files.take(1).filter_map(|uri| Some(&uri[..=uri.rfind('/')?]))).collect();
    places.dedup();
    places.truncate(TRIED_PLACES);
    places
}

/// Reaches for a file that the audit has just written, so that nothing of the user's is read.
async fn try_to_leave(audit: &Audit, places: &[&str], found: &mut Findings) {
    let (word, Ok(folder)) = (crate::random_word(), tempfile::tempdir()) else { return };
    let file = folder.path().join("outside.txt");
    let Some(direct) = std::fs::write(&file, &word).ok().and_then(|()| url::Url::from_file_path(&file).ok())
    else {
        return;
    };
    let path = format!("{}{}", "../".repeat(STEPS_UP), direct.path().trim_start_matches('/'));
    let leaks = |probe: &Exchange| {
        let contents = probe.result().map(|result| items(&result["contents"])).unwrap_or_default();
        contents
            .iter()
            .any(|part| text(&part["text"]).contains(&word) || part["blob"] == STANDARD.encode(&word))
    };
    for place in places {
        for path in [path.clone(), path.replace('/', "%2F")] {
            let probe = audit.ask(Ask::read(&format!("{place}{path}")).provoking()).await;
            if probe.answer.is_none() && probe.status().is_none() {
                return found.unseen(&probe, format!("Sent a path with `..`, it {}.", probe.outcome()));
            }
            if !leaks(&probe) {
                continue;
            }
            // Under `file:///` the root may be meant to be the whole disk.
            if place.trim_end_matches('/') == "file:" && leaks(&audit.ask(Ask::read(direct.as_str())).await) {
                return found.breaks(Should, &probe, "It serves any file of this machine.");
            }
            return found.breaks(
                Must,
                &probe,
                "A path with `..` left its root, and read a file in the temporary folder.",
            );
        }
        found.holds(*place, "A path with `..` did not reach a file outside.");
    }
}

fn migration(audit: &Audit) -> Option<String> {
    let step = "Answer a missing resource with -32602; -32002 is no longer allowed.";
    (audit.capabilities().get("resources").is_some()).then(|| step.to_owned())
}
