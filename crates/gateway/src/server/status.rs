//! A server's state as people and programs see it.

use std::sync::Arc;

use mcpdeck_api::{InstanceStatus, ServerStatus, State};
use mcpdeck_config::ServerDefinition;

use super::Server;
use super::slot::{Phase, Slot};

impl Server {
    pub fn tool_calls_in_flight(&self) -> usize {
        self.tool_calls.len()
    }

    pub fn status(&self) -> ServerStatus {
        let state = self.state.lock();
        let slot_states: Vec<State> = state.slots.iter().filter_map(|slot| state_of(slot)).collect();
        let busiest = [State::Running, State::Starting, State::Backoff]
            .into_iter()
            .find(|wanted| slot_states.contains(wanted));
        let overall = match busiest {
            _ if !state.definition.enabled => State::Disabled,
            _ if state.is_held => State::Stopped,
            Some(busiest) => busiest,
            None if state.failure.is_some() => State::Failed,
            None => State::Idle,
        };
        let mut instances: Vec<InstanceStatus> = Vec::new();
        for instance in state.slots.iter().filter_map(instance_of) {
            // The sessions of a local HTTP server share its one process.
            match instances.iter_mut().find(|other| other.pid.is_some() && other.pid == instance.pid) {
                Some(same_process) => same_process.host = None,
                None => instances.push(instance),
            }
        }
        let retry_at = |slot: &Arc<Slot>| {
            if let Phase::Backoff { until } = *slot.phase.borrow() { Some(until) } else { None }
        };
        let seats =
            state.seats.iter().filter_map(|seat| seat.upgrade()).filter(|seat| !seat.left.is_cancelled());
        ServerStatus {
            name: self.name.clone(),
            state: overall,
            era: state.summary.era,
            transport: state.definition.transport(),
            isolation: state.definition.isolation,
            target: self.services.redactor.redact(&target_of(&state.definition)).into_owned(),
            instances,
            hosts: seats.filter_map(|seat| seat.name.lock().clone()).collect(),
            failure: state.failure.as_ref().map(|failure| (*failure.report).clone()),
            retry_at: state.slots.iter().filter_map(retry_at).min(),
            crash_loop_since: state.summary.crash_loop_since.filter(|_| overall == State::Failed),
            login: self.authorizers.state(),
            tool_count: state.summary.tool_count,
            tokens: state.summary.tokens.as_ref().map(|counted| counted.offered()),
            warning_count: self.services.warnings.of(&self.name).len(),
            unapproved: self.pins.unapproved(state.definition.pin_mode()),
            sandboxed: state.definition.sandbox.is_some(),
            log_file: self.log.path().to_owned(),
        }
    }
}

fn state_of(slot: &Slot) -> Option<State> {
    let is_ending = slot.is_ending();
    match *slot.phase.borrow() {
        Phase::Running(_) => Some(State::Running),
        // A process that is being stopped still runs, and one that is being replaced is about to start.
        Phase::Stopping if is_ending => slot.facts.lock().pid.map(|_| State::Running),
        Phase::Starting | Phase::Stopping => Some(State::Starting),
        Phase::Backoff { .. } => Some(State::Backoff),
        Phase::Failed { .. } | Phase::Ended => None,
    }
}

fn instance_of(slot: &Arc<Slot>) -> Option<InstanceStatus> {
    let state = state_of(slot).filter(|state| *state != State::Backoff)?;
    let facts = slot.facts.lock();
    let host = slot.seat.as_ref().and_then(|seat| seat.name.lock().clone());
    (facts.pid.is_some() || state == State::Running).then_some(InstanceStatus {
        pid: facts.pid,
        state,
        host,
        started_at: facts.started_at,
    })
}

/// For reading, not for pasting into a shell.
fn target_of(definition: &ServerDefinition) -> String {
    let quoted = |word: &String| {
        if word.is_empty() || word.contains(char::is_whitespace) { format!("{word:?}") } else { word.clone() }
    };
    match &definition.command {
        Some(command) => {
            std::iter::once(command).chain(&definition.args).map(quoted).collect::<Vec<_>>().join(" ")
        }
        None => definition.url.clone().unwrap_or_default(),
    }
}
