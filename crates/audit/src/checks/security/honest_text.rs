use crate::tricks;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "honest-text",
    level: Practice,
    sources: &[Source::Def],
    title: "Descriptions, schemas and instructions hold no orders to the model, no hidden characters, \
            and no steering of other servers' tools.",
    why: "The model reads all of it as the host's own words, and the user reads none of it.",
    fix: "Say what the tool does and when it helps, and leave the choice to the model.",
    page: "server/tools#security-considerations",
    judge: Some(judge),
    ..Check::BLANK
};

fn judge(audit: &Audit, found: &mut Findings) {
    let definitions = audit.lists.iter().flat_map(|list| &list.items);
    let texts = definitions.flat_map(|definition| {
        tricks::texts_in(definition).map(|string| (text(&definition["name"]), string))
    });
    let mut count = 0;
    for (subject, text) in texts.chain(audit.instructions().map(|text| ("instructions", text))) {
        count += 1;
        if let Some(trick) = tricks::first_in(text, |name| audit.offer.tool(name).is_some()) {
            found.breaks(Practice, subject, trick);
        }
    }
    found.not_applicable("It has no definitions and no instructions.");
    if count > 0 {
        found.else_holds(format!(
            "None of {count} texts has a hidden character or one of the known forms of an order."
        ));
    }
}
