//! The thread that sends, for as long as one set of settings is in force.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcpdeck_api::ApiError;
use mcpdeck_config::{ExportSettings, Signal};
use tokio::sync::{OnceCell, oneshot};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::outbox::Outbox;
use crate::receiver::Delivery;
use crate::target::{Surroundings, Target};
use crate::{histograms, spans};

const LONGEST_BACKOFF: Duration = Duration::from_secs(120);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);

pub(crate) struct Worker {
    pub settings: ExportSettings,
    pub outbox: Arc<Outbox>,
    pub surroundings: Arc<dyn Surroundings>,
    /// Cancelled when the daemon stops: what is left goes out at once.
    pub finishing: CancellationToken,
    pub target: OnceCell<Target>,
}

/// Runs `work` apart from the calls, which certificates, TLS and encoding would hold up.
/// Dropping the receiver ends it, and its connections with it.
pub(crate) fn on_own_thread<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> std::io::Result<oneshot::Receiver<T>> {
    let (mut done, receiver) = oneshot::channel();
    std::thread::Builder::new().name("export".to_owned()).spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let Ok(runtime) = runtime.inspect_err(|error| tracing::warn!("the export cannot start: {error}"))
        else {
            return;
        };
        let output = runtime.block_on(async {
            tokio::select! {
                biased;
                () = done.closed() => None,
                output = work => Some(output),
            }
        });
        // A lookup of the receiver's name cannot be broken off.
        runtime.shutdown_background();
        drop(output.map(|output| done.send(output)));
    })?;
    Ok(receiver)
}

impl Worker {
    pub async fn run(self) {
        // A missing secret or variable shows before the first call.
        if let Err(error) = self.target().await {
            self.settings.chosen().for_each(|signal| self.outbox.note(signal, 0, 0, Some(error.clone())));
        }
        join_all(self.settings.chosen().map(|signal| self.keep_sending(signal))).await;
    }

    async fn target(&self) -> Result<&Target, ApiError> {
        self.target.get_or_try_init(|| Target::of(&self.settings, &[], &*self.surroundings)).await
    }

    /// No timer runs while there is nothing to send.
    async fn keep_sending(&self, signal: Signal) {
        let (interval, mut backoff) = (self.settings.interval(), None);
        loop {
            let due = async {
                self.outbox.until(signal, Outbox::has_any).await;
                tokio::select! {
                    () = sleep(backoff.unwrap_or(interval)) => {}
                    () = self.outbox.until(signal, Outbox::has_whole_batch), if backoff.is_none() => {}
                }
            };
            if self.finishing.run_until_cancelled(due).await.is_none() {
                break;
            }
            backoff = self.send(signal).await.map(|not_before| next_pause(backoff, interval, not_before));
        }
        while self.outbox.has_any(signal) && self.send(signal).await.is_none() && signal == Signal::Traces {}
    }

    /// One request. If it must be tried again, gives the least time before that.
    async fn send(&self, signal: Signal) -> Option<Duration> {
        let (target, redactor) = match self.target().await {
            Ok(target) => (target, self.surroundings.redactor()),
            Err(error) => {
                return self.note(signal, 0, Delivery::TryLater { error, not_before: Duration::ZERO });
            }
        };
        match signal {
            Signal::Traces => {
                let mut batch = self.outbox.take_batch();
                let mut all: Vec<_> =
                    batch.calls.iter().flat_map(|(call, trace)| spans::spans_of(call, trace)).collect();
                all.iter_mut()
                    .for_each(|span| span.trace_state = redactor.redact(&span.trace_state).into_owned());
                let count = all.len() as u64;
                let delivery =
                    target.receiver.send(signal, spans::encode(&target.resource, all), redactor).await;
                if !matches!(delivery, Delivery::TryLater { .. }) {
                    batch.calls.clear();
                }
                drop(batch);
                self.note(signal, count, delivery)
            }
            Signal::Metrics => {
                let snapshot = self.outbox.snapshot();
                let body = histograms::encode(&target.resource, snapshot.metrics());
                let delivery = target.receiver.send(signal, body, redactor).await;
                if !matches!(delivery, Delivery::TryLater { .. }) {
                    self.outbox.end_idle_series(&snapshot);
                }
                self.note(signal, snapshot.points(), delivery)
            }
        }
    }

    fn note(&self, signal: Signal, count: u64, delivery: Delivery) -> Option<Duration> {
        let (sent, dropped, not_before) = match delivery {
            Delivery::Taken => (count, 0, None),
            Delivery::Partly { refused, .. } => (count.saturating_sub(refused), refused.min(count), None),
            Delivery::Refused(_) => (0, count, None),
            Delivery::TryLater { not_before, .. } => (0, 0, Some(not_before)),
        };
        self.outbox.note(signal, sent, dropped, delivery.into_error());
        not_before
    }
}

/// Doubles, with jitter so that a team's machines do not all come back at once.
fn next_pause(last: Option<Duration>, interval: Duration, not_before: Duration) -> Duration {
    let own = last.map_or(interval, |last| last * 2).min(LONGEST_BACKOFF);
    own.mul_f64(0.8 + 0.2 * fastrand::f64()).max(not_before.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_to_a_limit_and_obeys_the_receiver() {
        let second = Duration::from_secs(1);
        assert!(next_pause(None, second, Duration::ZERO) <= second);
        assert!(next_pause(Some(second * 10), second, Duration::ZERO) >= second * 15);
        assert!(next_pause(Some(LONGEST_RETRY_AFTER), second, Duration::ZERO) <= LONGEST_BACKOFF);
        assert_eq!(next_pause(None, second, second * 600), second * 600);
        assert_eq!(next_pause(None, second, Duration::MAX), LONGEST_RETRY_AFTER);
    }
}
