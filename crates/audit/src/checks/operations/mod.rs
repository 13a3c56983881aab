mod baggage;
mod idempotency;
mod idle_timeouts;
mod metrics;
mod stderr_logging;
mod trace_context;

pub(super) const AREA: super::Area = super::Area {
    title: "Operations",
    checks: &[
        trace_context::CHECK,
        baggage::CHECK,
        metrics::CHECK,
        stderr_logging::CHECK,
        idle_timeouts::CHECK,
        idempotency::CHECK,
    ],
};
