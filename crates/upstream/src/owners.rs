//! Which host a server's message is for, when the message does not say. Where that is unclear, it is nobody's.

use std::sync::Arc;
use std::time::Duration;

use mcpdeck_protocol::{Body, task};
use tokio::time::Instant;

use crate::exchange::{Origin, Owner};
use crate::link::{Pending, State};

/// A server may work on for a moment after a cancellation, and ask in that call's name.
const CANCELLED_GRACE: Duration = Duration::from_secs(2);
const MAX_CANCELLED: usize = 256;

pub(crate) enum Addressee {
    Host(Arc<Origin>),
    /// At most one host can be meant, but it has no call that could carry the message.
    NoCall,
    Unclear,
}

pub(crate) struct Cancelled {
    id: u64,
    origin: Arc<Origin>,
    at: Instant,
}

impl Pending {
    pub(crate) fn is_of_a_host(&self) -> bool {
        self.origin.owner != Owner::Deck && !self.is_listen
    }
}

impl State {
    pub fn note_cancelled(&mut self, id: u64, call: &Pending) {
        self.cancelled.retain(|earlier| earlier.at.elapsed() < CANCELLED_GRACE);
        if call.is_of_a_host() && !call.is_modern && self.cancelled.len() < MAX_CANCELLED {
            self.cancelled.push(Cancelled { id, origin: Arc::clone(&call.origin), at: Instant::now() });
        }
    }

    pub fn note_late_answer(&mut self, id: u64) {
        self.cancelled.retain(|call| call.id != id);
    }

    /// The oldest suitable call of the one host that can be meant. `via` is the call on whose HTTP response it came.
    pub fn addressee(
        &self,
        params: &Body,
        via: Option<u64>,
        is_suitable: impl Fn(&Pending) -> bool,
    ) -> Addressee {
        let oldest = |calls: &[&Pending]| {
            calls.iter().find(|call| is_suitable(call)).map(|call| Arc::clone(&call.origin))
        };
        let mut calls: Vec<&Pending> = self.calls.values().filter(|call| call.is_of_a_host()).collect();
        if let Some(origin) = task::named_in(params).and_then(|id| self.tasks.owner_of(&id)) {
            calls.retain(|call| call.origin.owner == origin.owner);
            return Addressee::Host(oldest(&calls).unwrap_or_else(|| Arc::clone(origin)));
        }
        if let Some(id) = via {
            let call = self.calls.get(&id).filter(|call| call.is_of_a_host());
            return oldest(call.as_slice()).map_or(Addressee::NoCall, Addressee::Host);
        }

        // A modern server may log only for a request that asks for it, so the others cannot be meant.
        calls.retain(|call| !call.is_modern || is_suitable(call));
        let Some(active) =
            calls.iter().find(|call| !call.origin.is_parked()).or(calls.first()).map(|call| &call.origin)
        else {
            return Addressee::NoCall;
        };
        // A stateless host may walk away from a parked call, or cancel one. That must not block its own next call.
        let is_left_by_same_host = |other: &Origin| {
            !active.is_parked() && other.owner == active.owner && other.caller.name == active.caller.name
        };
        let is_rival = |other: &Arc<Origin>| {
            !Arc::ptr_eq(other, active) && (other.owner != active.owner || other.owner == Owner::Stateless)
        };
        let in_flight = calls
            .iter()
            .map(|call| &call.origin)
            .filter(|other| !(other.is_parked() && is_left_by_same_host(other)));
        let just_cancelled =
            self.cancelled.iter().filter(|call| call.at.elapsed() < CANCELLED_GRACE).map(|call| &call.origin);
        if in_flight.chain(just_cancelled.filter(|other| !is_left_by_same_host(other))).any(is_rival) {
            return Addressee::Unclear;
        }
        calls.sort_by_key(|call| call.origin.is_parked());
        oldest(&calls).map_or(Addressee::NoCall, Addressee::Host)
    }
}
