//! What a server says outside of any call: to its hosts, its log and its warnings.

use std::sync::{Arc, Weak};

use mcpdeck_protocol::names::ListKind;
use mcpdeck_protocol::{Notification, Response, deprecation};
use mcpdeck_upstream::{InputRequest, Notice, Observer, Trace};

use super::Server;
use super::slot::Slot;
use crate::concerns;

pub(super) struct SlotObserver {
    server: Arc<Server>,
    slot: Weak<Slot>,
}

impl SlotObserver {
    pub fn new(server: &Arc<Server>, slot: &Arc<Slot>) -> Self {
        Self { server: Arc::clone(server), slot: Arc::downgrade(slot) }
    }
}

impl Observer for SlotObserver {
    fn notification(&self, notification: Notification) {
        let Some(slot) = self.slot.upgrade() else { return };
        match ListKind::announced_by(notification.method()) {
            Some(kind) => slot.list_changed(&self.server, kind, notification),
            None => {
                if let Some(host) = slot.host() {
                    host.notification(notification);
                }
            }
        }
    }

    fn input(&self, input: InputRequest) -> Option<InputRequest> {
        match self.slot.upgrade().and_then(|slot| slot.host()) {
            Some(host) => host.input(input),
            None => Some(input),
        }
    }

    fn answered(&self, trace: Trace, response: &Response) {
        self.server.sample(&self.slot, trace, response);
    }

    fn notice(&self, notice: Notice<'_>) {
        let server = &self.server;
        match notice {
            Notice::StrayOutput(line) => {
                server.log().remark(&format!("not JSON-RPC on stdout: {line}"));
                server.warn(concerns::STDIO_CLEAN, &format!("It wrote: {line}"));
            }
            Notice::Dropped(what) => server.log().remark(&format!("dropped {what}")),
            Notice::Used { method, include_context } => server.note_sent(method, include_context),
            Notice::UnclearOwner { method } => {
                server.warn(
                    concerns::UNCLEAR_OWNER,
                    &format!("It sent `{method}` while several callers had calls in flight."),
                );
            }
            Notice::HttpSse => {
                server.warn(
                    deprecation::HTTP_SSE.into(),
                    "It refused a POST of `initialize`, and answered GET with an `endpoint` event.",
                );
            }
        }
    }
}
