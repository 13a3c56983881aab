use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "annotations",
    level: Practice,
    sources: &[Source::Def],
    title: "Each tool has annotations, and they fit its name and text.",
    why: "Hosts decide by them what runs without asking. A tool with none counts as destructive.",
    fix: "Set `readOnlyHint` on every tool, and `destructiveHint` and `idempotentHint` on those that \
          write.",
    page: "server/tools#tool",
    needs: &[Need::Tools],
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    for tool in &audit.offer.tools {
        if let Some(misfit) = misfit_of(tool) {
            found.breaks(Practice, tool, misfit);
        }
    }
    found.else_holds(format!("All {} tools have hints that fit their names.", audit.offer.tools.len()));
}

fn misfit_of(tool: &Tool) -> Option<String> {
    let hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
    let says_it_erases =
        ["Delete", "Deletes", "Remove", "Removes"].contains(&tool.description().split(' ').next()?);
    Some(match (tool.verb(), tool.is_read_only(), tool.hint("destructiveHint")) {
        _ if hints.iter().all(|hint| tool.hint(hint).is_none()) => "It has no hints.".to_owned(),
        (Some((verb, deed)), true, _) if deed != Deed::Read => {
            format!("It is marked read-only, but its name says `{verb}`.")
        }
        (_, true, _) if says_it_erases => {
            "It is marked read-only, but its description says that it deletes.".to_owned()
        }
        (_, true, Some(true)) => "It is marked both read-only and destructive.".to_owned(),
        (Some((verb, Deed::Erase)), false, Some(false)) => {
            format!("It is marked not destructive, but its name says `{verb}`.")
        }
        (Some((verb, Deed::Read)), false, _) if tool.hint("readOnlyHint").is_none() => {
            format!("Its name says `{verb}`, but with no `readOnlyHint` it counts as writing.")
        }
        _ => return None,
    })
}
