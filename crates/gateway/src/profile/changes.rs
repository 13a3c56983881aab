//! When a profile's lists are no longer what its host was given.

use std::future::pending;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::select_all;
use mcpdeck_api::State;
use mcpdeck_protocol::names::ListKind;
use tokio::sync::watch;

use super::{Lineup, Visit};
use crate::server::ListChanges;

pub(super) struct Changes {
    visit: Arc<Visit>,
    lineup: watch::Receiver<Lineup>,
    news: watch::Receiver<u64>,
    status: watch::Receiver<()>,
    of_members: Vec<ListChanges>,
    due: Vec<ListKind>,
}

impl Changes {
    pub fn of(visit: &Arc<Visit>) -> Self {
        Self {
            lineup: visit.profile.lineup.subscribe(),
            news: visit.news.subscribe(),
            status: visit.profile.services.status_changes(),
            of_members: of_members(visit),
            due: Vec::new(),
            visit: Arc::clone(visit),
        }
    }

    /// Cancel safe.
    pub async fn next(&mut self) -> ListKind {
        loop {
            if let Some(kind) = self.due.pop() {
                return kind;
            }
            let of_a_member = async {
                if self.of_members.is_empty() {
                    return pending().await;
                }
                select_all(self.of_members.iter_mut().map(|changes| changes.next().boxed())).await.0.0
            };
            tokio::select! {
                kind = of_a_member => return kind,
                _ = self.lineup.changed() => self.of_members = of_members(&self.visit),
                _ = self.news.changed() => {}
                _ = self.status.changed() => {
                    self.notice_recoveries();
                    continue;
                }
            }
            self.due = ListKind::ALL.to_vec();
        }
    }

    fn notice_recoveries(&self) {
        for member in self.visit.members() {
            if member.known.lock().is_missing && member.route.server.status().state == State::Running {
                member.known.lock().is_missing = false;
                self.visit.news.send_modify(|count| *count += 1);
            }
        }
    }
}

fn of_members(visit: &Visit) -> Vec<ListChanges> {
    visit.members().iter().map(|member| member.route.list_changes()).collect()
}
