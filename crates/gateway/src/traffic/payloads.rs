//! The captures of the latest calls, bounded in age and in sum.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use mcpdeck_config::Limits;
use mcpdeck_telemetry::now_ms;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::capture::Capture;

/// Captures expire together, so that a busy hour is not followed by a wake-up for each of its calls.
const SHORTEST_SWEEP_PAUSE: Duration = Duration::from_secs(1);

pub struct Payloads {
    kept: Mutex<Kept>,
    /// Told when the time of the next expiry may have come nearer.
    rescheduled: Notify,
}

struct Kept {
    /// By rising id, each with its weight.
    captures: VecDeque<(Arc<Capture>, usize)>,
    bytes: usize,
    limits: Limits,
}

impl Payloads {
    pub(crate) fn new(limits: Limits) -> Arc<Self> {
        let kept = Mutex::new(Kept { captures: VecDeque::new(), bytes: 0, limits });
        let payloads = Arc::new(Self { kept, rescheduled: Notify::new() });
        tokio::spawn(Arc::clone(&payloads).sweep());
        payloads
    }

    /// Gives the number of calls whose payloads went.
    pub fn clear(&self, server: Option<&str>) -> usize {
        let mut kept = self.kept.lock();
        let before = kept.captures.len();
        kept.captures.retain(|(capture, _)| server.is_some_and(|server| capture.server != server));
        kept.bytes = kept.captures.iter().map(|(_, weight)| weight).sum();
        before - kept.captures.len()
    }

    pub fn limits(&self) -> Limits {
        self.kept.lock().limits
    }

    pub(crate) fn set_limits(&self, limits: Limits) {
        self.kept.lock().limits = limits;
        self.rescheduled.notify_one();
    }

    pub(crate) fn keep(&self, capture: Capture) {
        let (weight, now) = (capture.weight(), capture.ended_at);
        let mut kept = self.kept.lock();
        if kept.captures.is_empty() {
            self.rescheduled.notify_one();
        }
        kept.bytes += weight;
        kept.captures.push_back((Arc::new(capture), weight));
        kept.trim(now);
    }

    pub(super) fn get(&self, id: i64) -> Option<Arc<Capture>> {
        let mut kept = self.kept.lock();
        kept.trim(now_ms());
        let index = kept.captures.binary_search_by_key(&id, |(capture, _)| capture.id).ok()?;
        Some(Arc::clone(&kept.captures[index].0))
    }

    pub(super) fn between(&self, after: Option<i64>, before: Option<i64>) -> Vec<Arc<Capture>> {
        let mut kept = self.kept.lock();
        kept.trim(now_ms());
        let fits = |id| after.is_none_or(|after| id > after) && before.is_none_or(|before| id < before);
        kept.captures.iter().map(|(capture, _)| capture).filter(|capture| fits(capture.id)).cloned().collect()
    }

    pub(super) fn describe_limits(&self) -> String {
        let Limits { max_payload_age: age, max_payloads: size, .. } = self.limits();
        age.0.map_or_else(|| format!("up to {size} in all"), |_| format!("for {age} and up to {size} in all"))
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            let next_expiry = self.kept.lock().trim(now_ms());
            let rescheduled = self.rescheduled.notified();
            match next_expiry {
                Some(pause) => drop(tokio::time::timeout(pause.max(SHORTEST_SWEEP_PAUSE), rescheduled).await),
                None => rescheduled.await,
            }
        }
    }
}

impl Kept {
    /// Drops what is too old or too much, and gives the time that the oldest of the rest has left.
    fn trim(&mut self, now: i64) -> Option<Duration> {
        loop {
            let (oldest, weight) = self.captures.front()?;
            // By the wall clock, which goes on while the machine sleeps.
            let age = Duration::from_millis(now.abs_diff(oldest.ended_at));
            let left = self.limits.max_payload_age.0.map(|limit| limit.saturating_sub(age));
            if left != Some(Duration::ZERO) && self.bytes as u64 <= self.limits.max_payloads.as_u64() {
                return left;
            }
            self.bytes -= weight;
            self.captures.pop_front();
        }
    }
}
