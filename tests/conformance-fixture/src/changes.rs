//! What can change while the fixture runs, and how each era hears of it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::{ResourceUpdatedNotification, ResourceUpdatedNotificationParam, ServerNotification};
use rmcp::service::{SubscriptionContext, SubscriptionSendError};
use tokio::sync::mpsc;

use crate::era::Era;
use crate::request::{Request, Stop};
use crate::resources::WATCHED;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum List {
    Tools,
    Prompts,
    Resources,
}

#[derive(Default)]
pub struct Changes {
    /// The lists that have their extra entry just now.
    extended: Mutex<HashSet<List>>,
    watched_updates: AtomicU32,
    /// Legacy: the URIs of `resources/subscribe`.
    subscribed: Mutex<HashSet<String>>,
    /// Modern: one for each `subscriptions/listen`.
    listeners: Mutex<Vec<mpsc::UnboundedSender<ServerNotification>>>,
}

/// The changes since a `subscriptions/listen` arrived. Shared, because a request's extensions are `Clone`.
#[derive(Clone)]
pub struct Feed(Arc<tokio::sync::Mutex<mpsc::UnboundedReceiver<ServerNotification>>>);

impl Changes {
    pub fn has_extra(&self, list: List) -> bool {
        self.extended.lock().contains(&list)
    }

    pub fn watched_updates(&self) -> u32 {
        self.watched_updates.load(Ordering::Relaxed)
    }

    pub fn subscribe(&self, uri: String) {
        self.subscribed.lock().insert(uri);
    }

    pub fn unsubscribe(&self, uri: &str) {
        self.subscribed.lock().remove(uri);
    }

    pub fn feed(&self) -> Feed {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.listeners.lock().push(sender);
        Feed(Arc::new(receiver.into()))
    }

    fn toggle_extra(&self, list: List) {
        let mut extended = self.extended.lock();
        if !extended.remove(&list) {
            extended.insert(list);
        }
    }
}

impl Request {
    /// Adds the list's extra entry, or takes it away again.
    pub async fn change_list(&self, list: List) -> Result<(), Stop> {
        self.state.changes.toggle_extra(list);
        self.announce(match list {
            List::Tools => ServerNotification::ToolListChangedNotification(Default::default()),
            List::Prompts => ServerNotification::PromptListChangedNotification(Default::default()),
            List::Resources => ServerNotification::ResourceListChangedNotification(Default::default()),
        })
        .await
    }

    pub async fn update_watched_resource(&self) -> Result<(), Stop> {
        let changes = &self.state.changes;
        changes.watched_updates.fetch_add(1, Ordering::Relaxed);
        if self.era == Era::Legacy && !changes.subscribed.lock().contains(WATCHED) {
            return Ok(());
        }
        let update = ResourceUpdatedNotification::new(ResourceUpdatedNotificationParam::new(WATCHED));
        self.announce(ServerNotification::ResourceUpdatedNotification(update)).await
    }

    async fn announce(&self, change: ServerNotification) -> Result<(), Stop> {
        match self.era {
            Era::Legacy => self.context.peer.send_notification(change).await?,
            Era::Modern => {
                self.state.changes.listeners.lock().retain(|open| open.send(change.clone()).is_ok())
            }
        }
        Ok(())
    }
}

pub async fn listen(subscription: SubscriptionContext) -> Result<(), ErrorData> {
    let feed = subscription.request_context().extensions.get::<Feed>();
    let mut feed = feed.expect("each listen request is given a feed").0.lock().await;
    loop {
        let change = tokio::select! {
            () = subscription.cancelled() => return Ok(()),
            Some(change) = feed.recv() => change,
        };
        match subscription.sink().send(change).await {
            // The sink applies the host's filter.
            Ok(()) | Err(SubscriptionSendError::NotificationNotAccepted(_)) => {}
            Err(error) => return Err(ErrorData::internal_error(error.to_string(), None)),
        }
    }
}
