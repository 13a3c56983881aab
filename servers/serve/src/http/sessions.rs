//! Legacy sessions. Each principal has a set of their own, so another's session id opens nothing.
//! (`handles`)

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;

use crate::Principal;

const MAX_SESSIONS_EACH: usize = 256;

/// A set is kept alive by its open sessions, which rmcp ends after five idle minutes.
#[derive(Default)]
pub(super) struct Sessions(Mutex<HashMap<Principal, Weak<LocalSessionManager>>>);

impl Sessions {
    pub fn of(&self, principal: &Principal) -> Arc<LocalSessionManager> {
        let mut all = self.0.lock();
        all.get(principal).and_then(Weak::upgrade).unwrap_or_else(|| {
            let new = Arc::default();
            all.retain(|_, sessions| sessions.strong_count() > 0);
            all.insert(principal.clone(), Arc::downgrade(&new));
            new
        })
    }
}

pub(super) async fn is_full(set: &LocalSessionManager) -> bool {
    set.sessions.read().await.len() >= MAX_SESSIONS_EACH
}
