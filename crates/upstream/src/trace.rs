//! What passed between us and the server for one call of a host, before any translation.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcpdeck_protocol::{Caller, Json, Message, Request};

const MAX_HEARD: usize = 128;
const MAX_HEARD_BYTES: usize = 8 * 1024;
const MAX_ABANDONED: usize = 32;
/// An answer that comes sooner after a cancel may have crossed it.
const CANCEL_GRACE: Duration = Duration::from_secs(1);

pub struct Trace {
    pub request: Request,
    pub caller: Arc<Caller>,
    pub began: Instant,
    /// The server's progress and requests, each with the time since the call began.
    pub heard: Vec<(Duration, Json)>,
    pub cancelled_at: Option<Instant>,
}

/// The last calls that their hosts cancelled, by our id.
#[derive(Default)]
pub(crate) struct Abandoned(VecDeque<(u64, Box<Trace>)>);

impl Trace {
    pub(crate) fn begin(request: &Request, caller: &Arc<Caller>) -> Box<Self> {
        let (request, caller) = (request.clone(), Arc::clone(caller));
        Box::new(Self { request, caller, began: Instant::now(), heard: Vec::new(), cancelled_at: None })
    }

    pub(crate) fn hear(&mut self, bytes: usize, message: impl FnOnce() -> Message) {
        if self.heard.len() < MAX_HEARD && bytes <= MAX_HEARD_BYTES {
            self.heard.extend(Json::parse(message().encode()).ok().map(|text| (self.began.elapsed(), text)));
        }
    }
}

impl Abandoned {
    pub fn add(&mut self, id: u64, mut trace: Box<Trace>) {
        if trace.request.params.size() <= MAX_HEARD_BYTES {
            (trace.cancelled_at, trace.heard) = (Some(Instant::now()), Vec::new());
            self.0.truncate(MAX_ABANDONED - 1);
            self.0.push_front((id, trace));
        }
    }

    /// The call, if its answer comes too late to have crossed the cancel.
    pub fn take_overdue(&mut self, id: u64) -> Option<Box<Trace>> {
        let (_, trace) = self.0.remove(self.0.iter().position(|(own, _)| *own == id)?)?;
        (trace.cancelled_at?.elapsed() > CANCEL_GRACE).then_some(trace)
    }
}
