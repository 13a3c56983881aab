//! The measures of tool calls.

use mcpdeck_api::*;
use mcpdeck_telemetry::{CallFilter, now_ms};

use super::Answer;
use crate::daemon::Daemon;

impl Answer for GetMetrics {
    async fn answer(self, daemon: &Daemon) -> Result<Metrics, ApiError> {
        let Self { server, window_ms, host, by_host } = self;
        let by_host = by_host.unwrap_or_default();
        let filter =
            CallFilter { server: server.clone(), tool: None, host, by_host, window_ms, now: now_ms() };
        let metrics = daemon.services().store.metrics(filter).await.map_err(ApiError::failed)?;
        // The records of a removed server can still be read, but a mistyped name is an error.
        if let Some(name) = server.filter(|_| metrics.hosts.is_empty()) {
            daemon.server(&name)?;
        }
        Ok(metrics)
    }
}

impl Answer for GetSeries {
    async fn answer(self, daemon: &Daemon) -> Result<Series, ApiError> {
        let Self { server, tool, window_ms, points, host, by_host } = self;
        let by_host = by_host.unwrap_or_default();
        let filter = CallFilter { server, tool, host, by_host, window_ms, now: now_ms() };
        daemon.services().store.series(filter, points).await.map_err(ApiError::failed)
    }
}
