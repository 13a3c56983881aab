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

const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

fn judge(audit: &Audit, found: &mut Findings) {
    let (hinted, bare): (Vec<&Tool>, Vec<&Tool>) =
        audit.offer.tools.iter().partition(|tool| HINTS.iter().any(|hint| tool.hint(hint).is_some()));
    if !bare.is_empty() {
        let names = quoted(bare.into_iter().map(Tool::name));
        found.breaks(Practice, About::Server, format!("There are no hints on {names}."));
    }
    for tool in hinted {
        if let Some(misfit) = misfit_of(tool) {
            found.breaks(Practice, tool, misfit);
        }
    }
    found.else_holds(format!("All {} tools have hints that fit their names.", audit.offer.tools.len()));
}

fn misfit_of(tool: &Tool) -> Option<String> {
    let says_it_erases =
        ["Delete", "Deletes", "Remove", "Removes"].contains(&tool.description().split(' ').next()?);
    Some(match (tool.verb(), tool.is_read_only(), tool.hint("destructiveHint")) {
        (Some((verb, deed)), true, _) if deed != Deed::Read && !tool.says_it_reads() => {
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
