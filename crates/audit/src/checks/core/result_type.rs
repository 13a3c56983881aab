use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "result-type",
    level: Must,
    sources: &[Source::Probe, Source::Seen],
    title: "Each result has `resultType`.",
    why: "It tells a final result from a request for input and from a task.",
    fix: "Add `\"resultType\": \"complete\"` to every final result, empty ones too.",
    page: "basic/index#resulttype",
    needs: &[Need::Modern],
    migration: Some(migration),
    alarm: Some((Must, "A result lacks `resultType`.")),
    watch: Some(watch),
    ..Check::BLANK
};

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some(result) = exchange.result().filter(|_| exchange.is_modern()) else { return };
    let method = exchange.method();
    match result["resultType"].as_str() {
        Some(kind @ ("complete" | "input_required" | "task")) => {
            found.holds(exchange, format!("The result of `{method}` is of type `{kind}`."));
        }
        // An extension that we do not know may define it.
        Some(kind) => found.breaks(
            Should,
            exchange,
            format!("The result of `{method}` is of type `{kind}`, which hosts do not know."),
        ),
        None => found.breaks(Must, exchange, format!("The result of `{method}` has no `resultType`.")),
    }
}

fn migration(_: &Audit) -> Option<String> {
    let step = "Add `resultType` to every result.";
    Some(step.to_owned())
}
