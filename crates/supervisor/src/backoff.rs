use std::time::Duration;

/// Waits that double with each failure, up to a cap.
#[derive(Debug, Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    /// Jitter takes off up to half, so that servers that failed together do not come back together.
    pub fn after(&self, failures: u32) -> Duration {
        self.with_jitter(failures, fastrand::f64())
    }

    fn with_jitter(&self, failures: u32, jitter: f64) -> Duration {
        let doubled = self.first.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)));
        doubled.min(self.longest).mul_f64(1.0 - jitter / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BACKOFF: Backoff = Backoff { first: Duration::from_secs(2), longest: Duration::from_secs(30) };

    #[test]
    fn doubles_up_to_the_cap() {
        let waits = [1, 2, 3, 4, 5, u32::MAX].map(|failures| BACKOFF.with_jitter(failures, 0.0).as_secs());
        assert_eq!(waits, [2, 4, 8, 16, 30, 30]);
    }

    #[test]
    fn jitter_spreads_waits_over_the_upper_half() {
        fastrand::seed(1);
        let waits: Vec<f64> = (0..200).map(|_| BACKOFF.after(3).as_secs_f64()).collect();
        assert!(waits.iter().all(|wait| (4.0..=8.0).contains(wait)));
        assert!(waits.iter().any(|wait| *wait < 4.5) && waits.iter().any(|wait| *wait > 7.5));
    }
}
