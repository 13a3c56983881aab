use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::plan::read_text;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "findable",
    level: Practice,
    sources: &[Source::Def, Source::Ask],
    title: "There is a complete `server.json`, a docs page that needs no JavaScript, and a line in \
            `llms.txt`.",
    why: "Agents and registries find a server by these, and run no scripts.",
    fix: "Publish all three, and name the files under `[published]` in the audit file.",
    page: "https://modelcontextprotocol.io/registry/about",
    question: Weight::Decides.asking(
        Practice,
        "Are a `server.json`, a docs page that needs no JavaScript, and a line in `llms.txt` \
         published?",
    ),
    judge: Some(judge),
    ..Check::BLANK
};

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

static SCRIPT: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"(?is)<script\b.*?</script>"));

fn judge(audit: &Audit, found: &mut Findings) {
    let (plan, published) = (&audit.job.plan, &audit.job.plan.published);
    let mut look = |path: &Option<PathBuf>, lack_in: &dyn Fn(&str) -> Option<String>| {
        let Some(path) = path else { return };
        let name = path.display().to_string();
        match read_text(&plan.dir.join(path), MAX_FILE_BYTES).map(|text| lack_in(&text)) {
            Ok(None) => found.holds(name.as_str(), "It is complete."),
            Ok(Some(lack)) => found.breaks(Practice, name.as_str(), lack),
            Err(error) => found.breaks(Practice, name.as_str(), error.message),
        }
    };
    look(&published.server_json, &lack_in_server_json);
    look(&published.docs_page, &|page| {
        let page = SCRIPT.replace_all(page, "");
        let missing: Vec<&str> =
            audit.offer.tools.iter().map(Tool::name).filter(|name| !page.contains(name)).collect();
        (!missing.is_empty())
            .then(|| format!("Without JavaScript, the page does not name {}.", quoted(missing)))
    });
    let info = audit.session.server_info();
    look(&published.llms_txt, &|list| {
        let names = [&info["name"], &info["title"]].map(|name| text(name).to_lowercase());
        let is_named = names.iter().any(|name| !name.is_empty() && list.to_lowercase().contains(name));
        (!is_named).then(|| format!("No line names {}.", info["name"]))
    });
}

fn lack_in_server_json(text: &str) -> Option<String> {
    let entry: Value = match serde_json::from_str(text) {
        Ok(entry) => entry,
        Err(error) => return Some(format!("It is not JSON: {error}.")),
    };
    let mut missing: Vec<&str> =
        ["name", "description", "version"].into_iter().filter(|key| !entry[key].is_string()).collect();
    if items(&entry["packages"]).is_empty() && items(&entry["remotes"]).is_empty() {
        missing.push("packages");
    }
    (!missing.is_empty()).then(|| format!("It lacks {}.", quoted(missing)))
}
