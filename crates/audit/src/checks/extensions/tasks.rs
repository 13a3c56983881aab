use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::trial::{follow, is_final};
use crate::wire::Consent;

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "tasks",
    level: Must,
    sources: &[Source::Call, Source::Seen],
    title: "A task is stored before it is acknowledged, `failed` is for JSON-RPC errors only, final \
            states stay, input keys are unique, and `Mcp-Name` is its id. It has an honest poll \
            interval, a readable status and real cancellation (good practice).",
    why: "The id is the host's only way back to the work, possibly from another process and hours \
          later.",
    fix: "Commit the task before you answer, report a tool's `isError` as `completed`, and never \
          change a final task.",
    page: "https://modelcontextprotocol.io/extensions/tasks/overview",
    needs: &[Need::Modern],
    migration: Some(migration),
    alarm: Some((Must, "A task does not follow the Tasks extension.")),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    watch: Some(watch),
    ..Check::BLANK
};

const CANCEL_PATIENCE: Duration = Duration::from_secs(2);
/// In milliseconds.
const SANE_POLLING: RangeInclusive<u64> = 50..=60_000;

async fn probe(audit: &Audit, found: &mut Findings) {
    let trials: Vec<&Trial> = audit.trials.iter().filter(|trial| !trial.polls.is_empty()).collect();
    if !audit.declares(extension::TASKS) && trials.is_empty() {
        return found.not_applicable("It does not declare the Tasks extension.");
    }
    let probe = audit.ask(Ask::task(method::GET_TASK, &crate::random_word().into()).provoking()).await;
    if probe.error_code() != Some(code::INVALID_PARAMS) {
        found.expects(Must, &probe, false, "an id that names no task", "it must answer -32602");
    }
    for trial in &trials {
        judge_life(audit, trial, found).await;
    }
    let Some(trial) = trials.iter().find(|trial| trial.first().new_task().is_some()) else { return };
    let again = audit.call(trial.ask.clone()).await;
    let Some(task) = again.new_task().filter(|task| !is_final(task)) else { return };
    audit.ask(Ask::task(method::CANCEL_TASK, &task["taskId"])).await;
    let polls = follow(&audit.session, task, &Consent::Decline, CANCEL_PATIENCE).await;
    if let Some(last) = polls.last().filter(|last| last.result().is_some_and(|task| !is_final(task))) {
        found.breaks(
            Practice,
            last,
            format!("A task was still at work {} s after `tasks/cancel`.", CANCEL_PATIENCE.as_secs()),
        );
    }
}

async fn judge_life(audit: &Audit, trial: &Trial, found: &mut Findings) {
    let Some(id) = trial.last().new_task().map(|task| &task["taskId"]) else { return };
    let (first, get) = (&trial.polls[0], || Ask::task(method::GET_TASK, id));
    found.expects(
        Must,
        first,
        first.result().is_some(),
        "`tasks/get` right after the acknowledgement",
        "it must know the task by then",
    );
    let states: Vec<&Value> = trial.polls.iter().filter_map(Exchange::result).collect();
    let mut questions = HashMap::new();
    for (key, request) in states.iter().filter_map(|state| state["inputRequests"].as_object()).flatten() {
        if questions.insert(key, request).is_some_and(|earlier| earlier != request) {
            found.breaks(Must, &trial.tool, format!("The input key `{key}` was used for two requests."));
        }
    }
    let Some(last) = states.last().filter(|state| is_final(state)) else { return };
    if states.iter().all(|state| text(&state["statusMessage"]).is_empty()) {
        found.breaks(Practice, first, "The task never had a `statusMessage`.");
    }
    audit.ask(Ask::task(method::CANCEL_TASK, id).provoking()).await;
    let later = audit.ask(get()).await;
    let stays = later.result().is_some_and(|later| later["status"] == last["status"]);
    // Once it is final, a server may forget a task.
    found.expects(
        if later.result().is_some() { Must } else { Practice },
        &later,
        stays,
        "`tasks/cancel` and `tasks/get` for a final task",
        "its state is to stay",
    );
    if audit.is_http() {
        let probe = audit.ask(get().header(headers::NAME, Some("other")).provoking()).await;
        let is_right = probe.is_bad_request(code::HEADER_MISMATCH);
        found.expects(
            Must,
            &probe,
            is_right,
            "an `Mcp-Name` that is not the task's id",
            &audit.bad_request(code::HEADER_MISMATCH),
        );
    } else if let Some(second) = audit.second_connection() {
        let probe = audit.session.ask_on(second, get()).await;
        found.expects(
            Practice,
            &probe,
            probe.result().is_some(),
            "the task's id to a second process",
            "a stored task would be found",
        );
    }
}

fn watch(exchange: &Exchange, _: &Offer, found: &mut Findings) {
    let Some(task) = exchange.result().filter(|_| exchange.is_modern()) else { return };
    if exchange.new_task().is_some() {
        let has_fields =
            ["taskId", "status", "createdAt", "lastUpdatedAt"].iter().all(|key| task[key].is_string());
        if !has_fields || task.get("ttlMs").is_none() {
            found.breaks(
                Must,
                exchange,
                "A new task lacks one of `taskId`, `status`, `createdAt`, `lastUpdatedAt` and `ttlMs`.",
            );
        } else if !task["pollIntervalMs"].as_u64().is_some_and(|interval| SANE_POLLING.contains(&interval)) {
            found.breaks(
                Practice,
                exchange,
                "A new task has no `pollIntervalMs` between 50 ms and a minute.",
            );
        }
    } else if exchange.method() == method::GET_TASK {
        match text(&task["status"]) {
            "failed" if !task["error"]["code"].is_number() => {
                found.breaks(
                    Must,
                    exchange,
                    "A task is `failed` with no JSON-RPC `error`; a result with `isError` is `completed`.",
                );
            }
            "completed" if !task["result"].is_object() => {
                found.breaks(Must, exchange, "A task is `completed` with no `result`.")
            }
            "completed" | "failed" => found.holds(exchange, "A final task carries its outcome."),
            _ => {}
        }
    }
}

fn migration(audit: &Audit) -> Option<String> {
    let step = "The tasks of 2025-11-25 became an extension with other messages: the server alone \
                decides on a task, `tasks/get` carries the result, and `tasks/result` and \
                `tasks/list` are gone.";
    (audit.capabilities().get("tasks").is_some()).then(|| step.to_owned())
}
