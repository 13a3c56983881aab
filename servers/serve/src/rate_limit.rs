//! A token bucket, kept as the time at which it is full again.

use std::time::{Duration, Instant};

pub(crate) struct RateLimit {
    interval: Duration,
    burst: u32,
    full_at: Instant,
}

impl RateLimit {
    /// One turn for each `interval`, of which `burst` can be saved up.
    pub fn new(interval: Duration, burst: u32, now: Instant) -> Self {
        Self { interval, burst, full_at: now }
    }

    /// Takes a turn, or says how long it is until the next.
    pub fn take(&mut self, now: Instant) -> Result<(), Duration> {
        let full_at = self.full_at.max(now) + self.interval;
        let wait = (full_at - now).saturating_sub(self.interval * self.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        self.full_at = full_at;
        Ok(())
    }

    pub fn is_full(&self, now: Instant) -> bool {
        self.full_at <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_pause_saves_up_no_more_than_the_burst() {
        let (second, start) = (Duration::from_secs(1), Instant::now());
        let mut limit = RateLimit::new(second, 2, start);
        for now in [start, start + 100 * second] {
            assert_eq!([(); 3].map(|()| limit.take(now)), [Ok(()), Ok(()), Err(second)]);
            assert_eq!([(); 2].map(|()| limit.take(now + second)), [Ok(()), Err(second)]);
        }
    }
}
