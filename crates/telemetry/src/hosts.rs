//! The hosts that each server has met. A request touches only memory; the database follows a moment later.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use mcpdeck_api::HostSeen;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::memory::Shelf;
use crate::store::Store;

const MAX_HOSTS_PER_SERVER: usize = 64;
/// So that a host with a new version at each start does not push out the others.
const MAX_ENTRIES_PER_NAME: usize = 12;
const MAX_DECLARED: usize = 32;
const MAX_FINGERPRINTS: usize = 8;
/// A later time alone is stored no more often than this.
const REFRESH_MS: i64 = 60_000;
const GATHERING: Duration = Duration::from_millis(500);

/// What happened between a host and a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contact {
    Request,
    ToolCall,
    /// The server asked the host for this capability.
    Asked(&'static str),
}

pub struct HostBook {
    store: Arc<Store>,
    by_server: Mutex<HashMap<String, Page>>,
    due: Notify,
}

#[derive(Default)]
struct Page {
    entries: Vec<Entry>,
    stored_at: i64,
    is_unstored: bool,
}

struct Entry {
    host: HostSeen,
    /// Of the self-descriptions that it came with, so that a known one is not read again.
    fingerprints: Vec<u64>,
}

impl HostBook {
    pub async fn load(store: Arc<Store>) -> Arc<Self> {
        let mut by_server = HashMap::new();
        for stored in store.recall(Shelf::Hosts, None, None).await {
            let hosts: Vec<HostSeen> = serde_json::from_str(&stored.value).unwrap_or_default();
            let entries = hosts.into_iter().map(|host| Entry { host, fingerprints: Vec::new() }).collect();
            by_server.insert(stored.owner, Page { entries, ..Page::default() });
        }
        let book = Arc::new(Self { store, by_server: Mutex::new(by_server), due: Notify::new() });
        let writing = Arc::clone(&book);
        tokio::spawn(async move {
            loop {
                writing.due.notified().await;
                tokio::time::sleep(GATHERING).await;
                writing.save();
            }
        });
        book
    }

    /// `describe` runs only for a new `fingerprint`. What it gives must be redacted and cut short already.
    pub fn note(
        &self,
        server: &str,
        fingerprint: u64,
        contact: Contact,
        describe: impl FnOnce() -> HostSeen,
    ) {
        let mut by_server = self.by_server.lock();
        let page = match by_server.get_mut(server) {
            Some(page) => page,
            None => by_server.entry(server.to_owned()).or_default(),
        };
        if page.note(fingerprint, contact, crate::now_ms(), describe) {
            self.due.notify_one();
        }
    }

    /// In the order of their first use.
    pub fn of(&self, server: &str) -> Vec<HostSeen> {
        self.by_server.lock().get(server).map(Page::hosts).unwrap_or_default()
    }

    pub fn forget(&self, server: &str) {
        self.by_server.lock().remove(server);
        self.store.forget(Shelf::Hosts, server, None);
    }

    /// Gives the store all that it does not have yet.
    pub fn save(&self) {
        for (server, page) in self.by_server.lock().iter_mut().filter(|(_, page)| page.is_unstored) {
            (page.is_unstored, page.stored_at) = (false, crate::now_ms());
            self.store.remember(Shelf::Hosts, server, "", serde_json::json!(page.hosts()).to_string());
        }
    }
}

impl Page {
    fn hosts(&self) -> Vec<HostSeen> {
        self.entries.iter().map(|entry| entry.host.clone()).collect()
    }

    /// Whether the page should be stored soon.
    fn note(
        &mut self,
        fingerprint: u64,
        contact: Contact,
        now: i64,
        describe: impl FnOnce() -> HostSeen,
    ) -> bool {
        let known = self.entries.iter().position(|entry| entry.fingerprints.contains(&fingerprint));
        let index =
            known.unwrap_or_else(|| self.admit(fingerprint, HostSeen { first_seen: now, ..describe() }));
        let host = &mut self.entries[index].host;
        host.last_seen = now;
        let is_first_of_its_kind = match contact {
            Contact::Request => false,
            Contact::ToolCall => !std::mem::replace(&mut host.has_called, true),
            Contact::Asked(capability) => host.asked.insert(capability.to_owned(), now).is_none(),
        };
        self.is_unstored = true;
        known.is_none() || is_first_of_its_kind || (now - self.stored_at).abs() > REFRESH_MS
    }

    fn admit(&mut self, fingerprint: u64, mut new: HostSeen) -> usize {
        let (capabilities, extensions) =
            (std::mem::take(&mut new.capabilities), std::mem::take(&mut new.extensions));
        let same = self.entries.iter().position(|Entry { host, .. }| {
            (&host.name, &host.version, &host.revision) == (&new.name, &new.version, &new.revision)
        });
        let index = same.unwrap_or_else(|| {
            self.make_room(MAX_ENTRIES_PER_NAME, |host| host.name == new.name);
            self.make_room(MAX_HOSTS_PER_SERVER, |_| true);
            self.entries.push(Entry { host: new, fingerprints: Vec::new() });
            self.entries.len() - 1
        });
        let Entry { host, fingerprints } = &mut self.entries[index];
        // A modern host declares anew with each request, and may leave out what that one does not need.
        add_names(&mut host.capabilities, capabilities);
        add_names(&mut host.extensions, extensions);
        fingerprints.insert(0, fingerprint);
        fingerprints.truncate(MAX_FINGERPRINTS);
        index
    }

    /// The one that was used least recently makes way.
    fn make_room(&mut self, most: usize, counts: impl Fn(&HostSeen) -> bool) {
        let counted = || self.entries.iter().enumerate().filter(|(_, entry)| counts(&entry.host));
        if counted().count() >= most
            && let Some((oldest, _)) = counted().min_by_key(|(_, entry)| entry.host.last_seen)
        {
            self.entries.remove(oldest);
        }
    }
}

fn add_names(known: &mut Vec<String>, new: Vec<String>) {
    for name in new {
        if let (Err(place), true) = (known.binary_search(&name), known.len() < MAX_DECLARED) {
            known.insert(place, name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(name: &str, version: u64) -> HostSeen {
        HostSeen { name: name.to_owned(), version: Some(version.to_string()), ..HostSeen::default() }
    }

    #[test]
    fn a_known_host_is_neither_read_nor_stored_again_within_a_minute() {
        let mut page = Page::default();
        assert!(page.note(1, Contact::ToolCall, 5, || host("a", 1)));
        assert!(!page.note(1, Contact::ToolCall, 9, || unreachable!()));
        assert!(page.note(1, Contact::Request, REFRESH_MS + 1, || unreachable!()));
        assert_eq!((page.hosts()[0].first_seen, page.hosts()[0].last_seen), (5, REFRESH_MS + 1));
    }

    #[test]
    fn a_flood_of_versions_does_not_push_out_another_host() {
        let mut page = Page::default();
        page.note(0, Contact::Request, 0, || host("steady", 1));
        for number in 1..1000 {
            page.note(number, Contact::Request, number as i64, || host("restless", number));
        }
        assert_eq!(page.entries.len(), MAX_ENTRIES_PER_NAME + 1);
        assert_eq!(page.hosts()[0].name, "steady");
    }

    #[test]
    fn names_and_declarations_are_bounded() {
        let mut page = Page::default();
        for number in 0..1000 {
            let declaring = HostSeen { extensions: vec![number.to_string()], ..host("one", 1) };
            page.note(2 * number, Contact::Request, number as i64, || declaring);
            page.note(2 * number + 1, Contact::Request, number as i64, || host(&number.to_string(), 1));
        }
        assert_eq!(page.entries.len(), MAX_HOSTS_PER_SERVER);
        assert_eq!(page.entries[0].host.extensions.len(), MAX_DECLARED);
        assert_eq!(page.entries[0].fingerprints.len(), MAX_FINGERPRINTS);
    }
}
