use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "handles",
    level: Practice,
    sources: &[Source::Seen, Source::Ask],
    title: "Handles and task ids are unguessable, signed or stored, tied to the user, expiring, and \
            checked on each call.",
    why: "With no session, whoever knows or guesses a handle has what it stands for.",
    fix: "Make handles from 128 random bits or sign them, bind them to the principal, and give them a \
          lifetime.",
    page: "server/tools#stateful-tools",
    question: Weight::Decides.asking(
        Practice,
        "Is every handle tied to its user, expiring, and checked on each call, or are there none?",
    ),
    needs: &[Need::Tools],
    alarm: Some((Practice, "A handle or task id can be guessed.")),
    watch: Some(watch),
    ..Check::BLANK
};

/// In characters; 16 of base64 are 96 bits.
const SHORTEST: usize = 16;

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some(result) = exchange.result().filter(|_| exchange.is_call()) else { return };
    let is_handle = |(key, _): &(&str, &Value)| {
        let words = words(key);
        // A bare `handle` may be a user's name.
        (words.len() > 1 && words.ends_with(&["handle".to_owned()])) || words == ["session", "id"]
    };
    let task = exchange.new_task().map(|task| ("taskId", &task["taskId"]));
    for (key, handle) in members(&result["structuredContent"]).into_iter().filter(is_handle).chain(task) {
        let is_guessable = handle
            .as_str()
            .map(|handle| handle.len() < SHORTEST || handle.bytes().all(|byte| byte.is_ascii_digit()));
        match is_guessable.or(handle.is_number().then_some(true)) {
            Some(true) => found.breaks(
                Practice,
                exchange,
                format!(
                    "Its `{key}` is a number or shorter than {SHORTEST} characters, so it can be guessed."
                ),
            ),
            Some(false) => found.holds(exchange, format!("Its `{key}` is too long to guess.")),
            None => {}
        }
    }
}
