use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use mcpdeck_protocol::Notification;
use mcpdeck_upstream::InputRequest;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::launch::HostContext;

/// A host's connection, as far as a server needs to know it.
pub(crate) struct Seat {
    pub id: u64,
    /// None for an HTTP session, which has no directory or environment of its own.
    pub context: Option<HostContext>,
    /// Cancelled when the host has left. Its own instances end with it.
    pub left: CancellationToken,
    /// Unknown until the host's first request.
    pub name: Mutex<Option<String>>,
    pub host: Weak<dyn Host>,
}

/// Takes what the host's own instance says outside of any call.
pub(crate) trait Host: Send + Sync {
    fn notification(&self, notification: Notification);
    /// Gives the request back if the host can only be asked within a call.
    fn input(self: Arc<Self>, input: InputRequest) -> Option<InputRequest>;
}

impl Seat {
    pub fn new(context: Option<HostContext>, host: Weak<dyn Host>) -> Arc<Self> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        Arc::new(Self { id, context, left: CancellationToken::new(), name: Mutex::default(), host })
    }
}
