//! Telling hosts of changed notes: on a `subscriptions/listen` stream, or in a legacy session. (`listen`)

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use mcpdeck_serve::log;
use parking_lot::Mutex;
use rmcp::model::{ResourceUpdatedNotificationParam, SubscriptionFilter};
use rmcp::service::SubscriptionContext;
use rmcp::{Peer, RoleServer};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::error::{Error, Result};
use crate::resources::{note_id, note_uri};
use crate::store::{Change, Feed, Notebook};

const MAX_URIS: usize = 1000;

/// Those of one connection.
pub struct Subscriptions {
    notebook: Notebook,
    /// rmcp acknowledges between [`Self::accept`] and [`Self::listen`], and no change may fall in the gap.
    accepted: Mutex<VecDeque<Result<Feed>>>,
    legacy_uris: Arc<Mutex<HashSet<String>>>,
    legacy_session: Mutex<Option<DropGuard>>,
    closing: CancellationToken,
}

impl Subscriptions {
    pub fn new(notebook: Notebook, closing: CancellationToken) -> Self {
        let (accepted, legacy_uris, legacy_session) = Default::default();
        Self { notebook, accepted, legacy_uris, legacy_session, closing }
    }

    /// Only notes change, so only they are acknowledged.
    pub fn accept(&self, requested: &SubscriptionFilter) -> SubscriptionFilter {
        self.accepted.lock().push_back(self.notebook.feed());
        let mut filter = SubscriptionFilter::new();
        filter.resources_list_changed = requested.resources_list_changed;
        filter.resource_subscriptions = requested
            .resource_subscriptions
            .as_ref()
            .map(|uris| uris.iter().filter(|uri| note_id(uri).is_some()).take(MAX_URIS).cloned().collect());
        filter
    }

    /// Returning `Ok` sends the final result, by which a host tells a planned end from a broken line.
    pub async fn listen(&self, stream: SubscriptionContext) -> Result<()> {
        let mut feed = self.accepted.lock().pop_front().expect("rmcp calls `accept` first")?;
        let uris = stream.accepted().resource_subscriptions.iter().flatten().cloned().collect();
        loop {
            let changes = tokio::select! {
                changes = feed.next_changes() => changes?,
                () = stream.cancelled() => return Ok(()),
                () = self.closing.cancelled() => return Ok(()),
            };
            // The sink refuses what was not acknowledged, and a host that has left cancels the stream.
            let (list_changed, updated) = news(&changes, &uris);
            if list_changed {
                let _ = stream.sink().notify_resource_list_changed().await;
            }
            for uri in updated {
                let _ = stream.sink().notify_resource_updated(uri).await;
            }
        }
    }

    /// A legacy host hears of the list without asking, for as long as its session lasts.
    pub fn begin_legacy_session(&self, host: Peer<RoleServer>) {
        let (feed, uris, ended) =
            (self.notebook.feed(), self.legacy_uris.clone(), self.closing.child_token());
        *self.legacy_session.lock() = Some(ended.clone().drop_guard());
        tokio::spawn(async move {
            if let Some(Err(error)) = ended.run_until_cancelled(tell_legacy_host(feed, &uris, &host)).await {
                log::line(format_args!("warning: a host will hear of no more changes: {error}"));
            }
        });
    }

    pub fn subscribe(&self, uri: String) -> Result<()> {
        let mut uris = self.legacy_uris.lock();
        if uris.len() >= MAX_URIS && !uris.contains(&uri) {
            return Err(Error::Busy { what: "subscriptions", limit: MAX_URIS });
        }
        // Nothing else ever changes.
        if note_id(&uri).is_some() {
            uris.insert(uri);
        }
        Ok(())
    }

    pub fn unsubscribe(&self, uri: &str) {
        self.legacy_uris.lock().remove(uri);
    }
}

async fn tell_legacy_host(
    feed: Result<Feed>,
    uris: &Mutex<HashSet<String>>,
    host: &Peer<RoleServer>,
) -> anyhow::Result<()> {
    let mut feed = feed?;
    loop {
        let changes = feed.next_changes().await?;
        let (list_changed, updated) = news(&changes, &uris.lock());
        if list_changed {
            host.notify_resource_list_changed().await?;
        }
        for uri in updated {
            host.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await?;
        }
    }
}

/// Whether the list changed, and which of the subscribed notes did.
fn news(changes: &[Change], subscribed: &HashSet<String>) -> (bool, HashSet<String>) {
    let updated = changes.iter().map(|change| note_uri(&change.id)).filter(|uri| subscribed.contains(uri));
    (changes.iter().any(|change| change.changes_list), updated.collect())
}
