//! What follows a failure.

use std::time::Duration;

use mcpdeck_supervisor::Backoff;

use super::failure::Kind;

/// Failures in a row that make a crash loop.
const MAX_FAILURES: u32 = 5;
/// An instance that lived this long, or answered a call, starts the count afresh.
pub(super) const STABLE_AFTER: Duration = Duration::from_secs(30);
/// A call to a server in a crash loop tries it again, but no more often than this.
const CRASH_LOOP_REST: Duration = Duration::from_secs(60);

const AFTER_CRASH: Backoff = Backoff { first: Duration::from_millis(500), longest: Duration::from_secs(30) };
const DURING_OUTAGE: Backoff = Backoff { first: Duration::from_secs(1), longest: Duration::from_secs(300) };

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Next {
    /// `backoff`: start again after this long, or as soon as a call comes.
    Retry(Duration),
    /// `failed`: start again only for a call, and not within this time.
    GiveUp { rest: Duration },
}

/// `is_wanted` says that the server is kept up, or has a subscriber.
pub(super) fn after(kind: Kind, failures: u32, is_wanted: bool) -> Next {
    match kind {
        Kind::Crash if failures < MAX_FAILURES => Next::Retry(AFTER_CRASH.after(failures)),
        Kind::Crash => Next::GiveUp { rest: CRASH_LOOP_REST },
        Kind::Outage if is_wanted => Next::Retry(DURING_OUTAGE.after(failures)),
        Kind::Outage | Kind::Setup => Next::GiveUp { rest: Duration::ZERO },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_loop_ends_even_for_a_server_that_is_kept_up() {
        assert!(matches!(after(Kind::Crash, 4, true), Next::Retry(_)));
        assert_eq!(after(Kind::Crash, 5, true), Next::GiveUp { rest: CRASH_LOOP_REST });
    }

    #[test]
    fn an_outage_never_stops_a_server_for_good() {
        assert!(
            matches!(after(Kind::Outage, 1000, true), Next::Retry(wait) if wait <= DURING_OUTAGE.longest)
        );
        assert_eq!(after(Kind::Outage, 1, false), Next::GiveUp { rest: Duration::ZERO });
    }

    #[test]
    fn what_the_user_must_mend_is_not_tried_in_a_loop() {
        assert_eq!(after(Kind::Setup, 1, true), Next::GiveUp { rest: Duration::ZERO });
    }
}
