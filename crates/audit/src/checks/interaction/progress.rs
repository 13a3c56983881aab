use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "progress",
    level: Must,
    sources: &[Source::Call, Source::Seen],
    title: "Progress values rise and stop at completion. They come at a sane rate (SHOULD).",
    why: "Hosts draw them, and reset their timeouts by them.",
    fix: "Send a higher `progress` each time, a few times a second at most, and none after the \
          result.",
    page: "basic/patterns/progress",
    needs: &[Need::Tools],
    alarm: Some((Should, "A call's progress does not rise, or floods the host.")),
    watch: Some(watch),
    ..Check::BLANK
};

const FLOOD_COUNT: usize = 50;
const FLOOD_TIME: Duration = Duration::from_secs(1);

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let reports: Vec<_> = exchange.heard_of(notification::PROGRESS).collect();
    let Some(first) = reports.first() else { return };
    let value = |report: &Heard| report.params()["progress"].as_f64();
    if first.params().get(meta::PROGRESS_TOKEN).is_none()
        || exchange.params()["_meta"].get(meta::PROGRESS_TOKEN).is_none()
    {
        found.breaks(Must, exchange, "It sent progress for a token that no request gave.");
    } else if reports.iter().any(|report| value(report).is_none()) {
        found.breaks(Must, exchange, "A `progress` value is no number.");
    } else if let Some(pair) = reports.windows(2).find(|pair| value(pair[1]) <= value(pair[0])) {
        let [before, after] = [pair[0], pair[1]].map(|report| &report.params()["progress"]);
        found.breaks(Must, exchange, format!("Progress went from {before} to {after}."));
    // A legacy task goes on reporting under the token of the call that made it.
    } else if reports.iter().any(|report| report.is_late)
        && exchange.result().is_none_or(|result| result.get("task").is_none())
    {
        found.breaks(Must, exchange, "Progress came after the answer.");
    } else if reports.windows(FLOOD_COUNT + 1).any(|run| run[FLOOD_COUNT].at - run[0].at < FLOOD_TIME) {
        found.breaks(
            Should,
            exchange,
            format!("It sent more than {FLOOD_COUNT} progress notifications in a second."),
        );
    } else {
        found.holds(exchange, "Its progress rose, and ended before the answer.");
    }
}
