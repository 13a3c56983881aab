//! Runs the tools that the user allowed, each to its end.
//!
//! A variation that only makes sense before a call has had its effect is made here, and judged by its check.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use mcpdeck_protocol::input::{RESPONSES, STATE};
use mcpdeck_protocol::names::method;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::exchange::Exchange;
use crate::offer::{Offer, Tool};
use crate::plan::{Case, Plan};
use crate::session::Session;
use crate::wire::{Ask, Connection, Consent};
use crate::{sample, substitute, tamper};

const MAX_ROUNDS: usize = 8;
/// A tool with made-up arguments is cancelled once it is known to be slow.
const SAMPLE_PATIENCE: Duration = crate::checks::SLOW.saturating_add(Duration::from_secs(1));
/// For all such tools together.
const SAMPLE_TIME: Duration = Duration::from_secs(30);
const POLL_RANGE: (u64, u64) = (20, 1000);

pub(crate) struct Trial {
    pub tool: Tool,
    pub ask: Ask,
    pub arguments: Value,
    /// The request, and each retry with input.
    pub rounds: Vec<Exchange>,
    /// Each `tasks/get`, if the call became a task.
    pub polls: Vec<Exchange>,
    /// The same call with no capability declared, if it asked for input or became a task.
    pub bare: Option<Exchange>,
    pub forgeries: Vec<(Forgery, Exchange)>,
    /// The same call with the same idempotency key.
    pub repeat: Option<Exchange>,
}

/// A retry whose `requestState` should be refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Forgery {
    Altered { holds_data: bool },
    OfOtherRequest,
    OfOtherUser,
}

pub(crate) struct Trials<'a> {
    pub session: &'a Session,
    pub plan: &'a Plan,
    pub permitted: Option<&'a BTreeSet<String>>,
    /// A legacy connection that declared nothing.
    pub bare_connection: Option<&'a Connection>,
    pub done: Vec<Trial>,
}

impl Trial {
    pub fn first(&self) -> &Exchange {
        &self.rounds[0]
    }

    pub fn last(&self) -> &Exchange {
        &self.rounds[self.rounds.len() - 1]
    }

    pub fn asked(&self) -> bool {
        self.rounds.iter().chain(&self.polls).any(|exchange| exchange.questions().next().is_some())
    }

    /// The tool's result, which for a task is in its last state.
    pub fn result(&self) -> Option<&Value> {
        self.polls.last().map_or_else(|| self.last().complete(), |poll| poll.result()?.get("result"))
    }

    pub fn succeeded(&self) -> bool {
        self.result().is_some_and(|result| result["isError"] != true)
    }
}

impl Trials<'_> {
    /// The cases in their order, then each read-only tool that has none. Gives the number of tools left out.
    pub async fn run_all(&mut self, offer: &Offer) -> usize {
        let mut saved = BTreeMap::from([("dir".to_owned(), json!(self.plan.dir))]);
        for (number, case) in (1..).zip(&self.plan.cases) {
            saved.insert("unique".to_owned(), crate::random_word().into());
            if let Err(trouble) = self.run_case(case, offer, &mut saved).await {
                self.session.note_problem(format!("Case {number} (`{}`) {trouble}.", case.tool));
            }
        }
        let has_case = |tool: &Tool| self.plan.cases.iter().any(|case| case.tool == tool.name());
        let sampled: Vec<&Tool> =
            offer.safe_tools().into_iter().filter(|tool| !has_case(tool) && self.may_run(tool)).collect();
        let began = Instant::now();
        for (place, tool) in sampled.iter().enumerate() {
            if began.elapsed() > SAMPLE_TIME || self.session.has_given_up() {
                return sampled.len() - place;
            }
            let arguments =
                Some(sample::value_for(tool.input_schema())).filter(Value::is_object).unwrap_or(json!({}));
            self.run(tool, arguments, Consent::Sample, SAMPLE_PATIENCE.min(self.session.timeout)).await;
        }
        0
    }

    fn may_run(&self, tool: &Tool) -> bool {
        self.permitted.is_none_or(|permitted| permitted.contains(tool.name()))
    }

    async fn run_case(
        &mut self,
        case: &Case,
        offer: &Offer,
        saved: &mut BTreeMap<String, Value>,
    ) -> Result<(), String> {
        let tool = offer.tool(&case.tool).ok_or("names a tool that the server does not list")?;
        if !self.may_run(tool) {
            return Err(
                "was not run: the tool is hidden or held, or the policy does not simply allow it".to_owned()
            );
        }
        let arguments = substitute::fill(case.arguments.clone().into(), saved)?;
        let consent = match &case.answer {
            Some(answer) => Consent::Given(substitute::fill(answer.clone(), saved)?),
            None if tool.is_safe_to_run() => Consent::Sample,
            None => Consent::Decline,
        };
        let trial = self.run(tool, arguments, consent, self.session.timeout).await;
        match (trial.succeeded(), case.fails) {
            (true, true) => return Err("was meant to fail, and succeeded".to_owned()),
            (false, false) => {
                let last = trial.polls.last().unwrap_or(trial.last());
                let said = last.error().or(last.result()).map(|said| format!(": {said}")).unwrap_or_default();
                return Err(format!("did not succeed: the server {}{said}", last.outcome()));
            }
            _ => {}
        }
        for (name, pointer) in &case.save {
            let value = trial.result().and_then(|result| result.pointer(pointer));
            saved.insert(
                name.clone(),
                value.ok_or_else(|| format!("has nothing at `{pointer}` in its result"))?.clone(),
            );
        }
        Ok(())
    }

    async fn run(&mut self, tool: &Tool, arguments: Value, consent: Consent, patience: Duration) -> &Trial {
        let ask = Ask::call(tool, arguments.clone(), consent);
        let rounds = vec![self.session.ask_within(patience, ask.clone()).await];
        let mut trial = Trial {
            tool: tool.clone(),
            ask,
            arguments,
            rounds,
            polls: Vec::new(),
            bare: None,
            forgeries: Vec::new(),
            repeat: None,
        };
        let is_special = trial.asked() || trial.first().new_task().is_some();
        if is_special && trial.first().is_modern() {
            trial.bare = Some(self.session.ask_within(patience, trial.ask.clone().bare()).await);
        } else if let Some(connection) = self.bare_connection.filter(|_| is_special) {
            trial.bare = Some(self.session.ask_on(connection, trial.ask.clone()).await);
        }
        trial.forgeries = self.forge(&trial, patience).await;
        while let Some(asking) = trial.last().input_required().filter(|_| trial.rounds.len() < MAX_ROUNDS) {
            let retry = retry_of(&trial.ask, asking, asking.get(STATE));
            trial.rounds.push(self.session.ask_within(patience, retry).await);
        }
        if let Some(task) = trial.last().new_task() {
            trial.polls = follow(self.session, task, trial.ask.consent(), patience).await;
        }
        let has_key = tool.key_parameter().is_some_and(|key| trial.arguments.get(key).is_some());
        if has_key && trial.last().succeeded() && !trial.asked() {
            trial.repeat = Some(self.session.ask_within(patience, trial.ask.clone()).await);
        }
        self.done.push(trial);
        &self.done[self.done.len() - 1]
    }

    /// A declined form ends a call before its state matters, so only an accepted one is forged.
    async fn forge(&self, trial: &Trial, patience: Duration) -> Vec<(Forgery, Exchange)> {
        let asking =
            trial.first().input_required().filter(|_| !matches!(trial.ask.consent(), Consent::Decline));
        let Some((asking, state)) = asking.and_then(|asking| Some((asking, asking[STATE].as_str()?))) else {
            return Vec::new();
        };
        let with_state = |state: &str| retry_of(&trial.ask, asking, Some(&state.into()));
        let (altered, holds_data) = tamper::alter(state);
        let others = self
            .done
            .iter()
            .filter(|other| (other.tool.name(), &other.arguments) != (trial.tool.name(), &trial.arguments));
        let of_other = others.rev().find_map(|other| other.first().input_required()?[STATE].as_str());
        let attempts = [
            Some((Forgery::Altered { holds_data }, with_state(&altered))),
            of_other.map(|other| (Forgery::OfOtherRequest, with_state(other))),
            self.plan
                .tokens
                .other_user
                .as_ref()
                .map(|token| (Forgery::OfOtherUser, with_state(state).token(token))),
        ];
        let mut forgeries = Vec::new();
        for (forgery, ask) in attempts.into_iter().flatten() {
            forgeries.push((forgery, self.session.ask_within(patience, ask.provoking()).await));
        }
        forgeries
    }
}

fn retry_of(ask: &Ask, asking: &Value, state: Option<&Value>) -> Ask {
    let retry = ask.clone().param(RESPONSES, ask.consent().responses_to(asking));
    state.into_iter().fold(retry, |retry, state| retry.param(STATE, state.clone()))
}

pub(crate) fn is_final(task: &Value) -> bool {
    matches!(task["status"].as_str(), Some("completed" | "failed" | "cancelled"))
}

/// Polls a task until it is final. One that takes too long is cancelled.
pub(crate) async fn follow(
    session: &Session,
    task: &Value,
    consent: &Consent,
    patience: Duration,
) -> Vec<Exchange> {
    let (id, began, mut polls) = (&task["taskId"], Instant::now(), Vec::new());
    let pause =
        Duration::from_millis(task["pollIntervalMs"].as_u64().unwrap_or(0).clamp(POLL_RANGE.0, POLL_RANGE.1));
    loop {
        let poll = session.ask(Ask::task(method::GET_TASK, id)).await;
        let state = poll.result().filter(|state| !is_final(state)).cloned();
        polls.push(poll);
        let Some(state) = state else { return polls };
        if began.elapsed() > patience {
            session.ask(Ask::task(method::CANCEL_TASK, id)).await;
            return polls;
        }
        if state["status"] == "input_required" {
            session
                .ask(Ask::task(method::UPDATE_TASK, id).param(RESPONSES, consent.responses_to(&state)))
                .await;
        }
        sleep(pause).await;
    }
}
