use std::collections::HashSet;

use sha2::{Digest, Sha256};

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "skills",
    level: Must,
    sources: &[Source::Probe],
    title: "A skill's frontmatter `name` equals its directory, its manifest is complete with exact \
            digests, and `skills/get` finds it. It has at most 512 files and 16 MiB (SHOULD), and no \
            secrets (good practice).",
    why: "Hosts tie the user's approval to the digests, and refuse a file that does not match.",
    fix: "Generate the manifest from the very bytes that you serve, SKILL.md included.",
    page: "https://github.com/modelcontextprotocol/ext-skills",
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    ..Check::BLANK
};

const TRIED_SKILLS: usize = 20;
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 * 1024 * 1024;

async fn probe(audit: &Audit, found: &mut Findings) {
    if !audit.declares(extension::SKILLS) {
        return found.not_applicable("It does not declare the Skills extension.");
    }
    let list = audit.list_again(lists::SKILLS).await;
    if list.pages[0].result().is_none() {
        return found.expects(
            Must,
            &list.pages[0],
            false,
            "`skills/list`",
            "it declares the extension, so it must answer",
        );
    }
    if list.items.is_empty() {
        found.unseen(&list.pages[0], "It lists no skill.");
    }
    for skill in list.items.iter().take(TRIED_SKILLS) {
        let (uri, name) = (text(&skill["uri"]), text(&skill["frontmatter"]["name"]));
        if !uri.ends_with(&format!("/{name}/SKILL.md")) {
            found.breaks(
                Must,
                uri,
                format!("The URI does not end in `/{name}/SKILL.md`, as the frontmatter's `name` has it."),
            );
        }
        let got = audit.ask(Ask::new("skills/get", json!({ "uri": uri }))).await;
        let is_found = got.result().is_some_and(|result| result["skill"]["uri"] == uri);
        found.expects(Must, &got, is_found, "`skills/get` for a listed skill", "it must give that skill");
        if skill["resources"] != "dynamic" {
            judge_files(audit, skill, found).await;
        }
    }
    let probe = audit
        .ask(Ask::new("skills/get", json!({ "uri": "skill://mcpdeck-audit-none/SKILL.md" })).provoking())
        .await;
    if probe.error_code() != Some(code::INVALID_PARAMS) {
        found.expects(Must, &probe, false, "a URI that names no skill", "it must answer -32602");
    }
}

async fn judge_files(audit: &Audit, skill: &Value, found: &mut Findings) {
    let (uri, files) = (text(&skill["uri"]), items(&skill["resources"]));
    let uris: HashSet<&str> = files.iter().map(|file| text(&file["uri"])).collect();
    let folder = uri.trim_end_matches("SKILL.md");
    if !uris.contains(uri)
        || uris.len() < files.len()
        || uris.iter().any(|file| !file.starts_with(folder) || file.contains("/../"))
    {
        found.breaks(
            Must,
            uri,
            "The manifest must list SKILL.md and each other file once, all inside the skill.",
        );
    }
    let listed =
        audit.items(lists::RESOURCES).iter().filter(|resource| resource["mimeType"] != "inode/directory");
    for file in listed
        .map(|resource| text(&resource["uri"]))
        .filter(|file| file.starts_with(folder) && !uris.contains(file))
    {
        found.breaks(Must, file, "It is a resource inside the skill, and not in its manifest.");
    }
    if files.len() > MAX_FILES
        || files.iter().filter_map(|file| file["size"].as_u64()).fold(0, u64::saturating_add) > MAX_BYTES
    {
        return found.breaks(Should, uri, "The skill has more than 512 files or 16 MiB.");
    }
    for file in files {
        let read = audit.ask(Ask::read(text(&file["uri"]))).await;
        let Some(bytes) = read.result().and_then(|result| bytes_of(&result["contents"][0])) else {
            found.expects(Must, &read, false, "a read of a file in the manifest", "it must give the file");
            continue;
        };
        let (digest, content) =
            (format!("sha256:{}", hex::encode(Sha256::digest(&bytes))), String::from_utf8_lossy(&bytes));
        if file["digest"] != digest || file["size"] != bytes.len() {
            found.breaks(
                Must,
                &read,
                format!("It has {} bytes and {digest}, but the manifest says {file}.", bytes.len()),
            );
        } else if file["uri"] == uri && frontmatter_of(&content).as_ref() != Some(&skill["frontmatter"]) {
            found.breaks(
                Must,
                &read,
                format!("Its frontmatter differs from the listed one, {}.", skill["frontmatter"]),
            );
        } else if mcpdeck_hosts::has_token_shape(&content) {
            found.breaks(Practice, text(&file["uri"]), "It holds something with the shape of a secret.");
        }
    }
    found.holds(uri, format!("All {} files match their digests and sizes.", files.len()));
}

fn frontmatter_of(skill: &str) -> Option<Value> {
    let (yaml, _) = skill.trim_start_matches('\u{feff}').strip_prefix("---")?.split_once("\n---")?;
    serde_saphyr::from_str(yaml).ok()
}
