use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "versioned-text",
    level: Practice,
    sources: &[Source::Def],
    title: "Definitions do not change while the version stays.",
    why: "Users approve a server by its version. A description is a prompt, and changing it changes \
          what agents do.",
    fix: "Raise the version in `serverInfo` with every change of a name, description or schema, and \
          keep a snapshot in CI.",
    page: "server/tools#tool",
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    // A legacy server may describe its tools to fit the client, and the second connection declared nothing.
    let second = audit.second_lists.iter().find(|list| list.kind == lists::TOOLS && audit.is_modern());
    for tool in second.into_iter().flat_map(|list| &list.items) {
        if let Some(own) = audit
            .offer
            .tool(text(&tool["name"]))
            .filter(|own| own.description() != text(&tool["description"]).trim())
        {
            found.breaks(
                Practice,
                own,
                "Its description differs between two connections to the same version.",
            );
        }
    }
    let (Some(before), Some(now)) = (&audit.job.baseline, &audit.snapshot) else {
        return found.unseen(
            About::Server,
            "There is nothing to compare with yet: --save-snapshot FILE now, and --baseline FILE later.",
        );
    };
    let [old, new] = [before, now].map(|snapshot| snapshot.version.as_deref().unwrap_or("unknown"));
    match (audit.changes.len(), old == new) {
        (0, _) => {
            found.holds(About::Server, format!("The definitions are those of the baseline, version {old}."))
        }
        (count, false) => {
            found.holds(About::Server, format!("With {count} changes, the version went from {old} to {new}."))
        }
        (_, true) => {
            for change in &audit.changes {
                found.breaks(
                    Practice,
                    change.subject.as_str(),
                    format!("{} The version is still {old}.", change.message),
                );
            }
        }
    }
}
