//! Status, metrics and warnings.

use std::sync::Arc;

use mcpdeck_api::*;
use mcpdeck_gateway::Server;
use mcpdeck_telemetry::CallFilter;

use super::Answer;
use crate::daemon::Daemon;

impl Daemon {
    pub(super) fn one_or_all(&self, name: Option<&str>) -> Result<Vec<Arc<Server>>, ApiError> {
        name.map_or_else(|| Ok(self.gateway.servers()), |name| Ok(vec![self.server(name)?]))
    }
}

impl Answer for GetDaemon {
    async fn answer(self, daemon: &Daemon) -> Result<DaemonInfo, ApiError> {
        let paths = &daemon.services().paths;
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Ok(DaemonInfo {
            pid: std::process::id(),
            version,
            config_file: paths.config_file(),
            logs_dir: paths.logs_dir(),
        })
    }
}

impl Answer for GetStatus {
    async fn answer(self, daemon: &Daemon) -> Result<Status, ApiError> {
        Ok(daemon.status())
    }
}

impl Answer for GetMetrics {
    async fn answer(self, daemon: &Daemon) -> Result<Metrics, ApiError> {
        let filter = CallFilter {
            server: self.server.clone(),
            tool: None,
            window_ms: self.window_ms,
            now: mcpdeck_telemetry::now_ms(),
        };
        let tools = daemon.services().store.metrics(filter).await.map_err(ApiError::failed)?;
        // The records of a removed server can still be read, but a mistyped name is an error.
        if let Some(name) = self.server.filter(|_| tools.is_empty()) {
            daemon.server(&name)?;
        }
        Ok(Metrics { tools })
    }
}

impl Answer for GetSeries {
    async fn answer(self, daemon: &Daemon) -> Result<Series, ApiError> {
        let filter = CallFilter {
            server: self.server,
            tool: self.tool,
            window_ms: self.window_ms,
            now: mcpdeck_telemetry::now_ms(),
        };
        daemon.services().store.series(filter, self.points).await.map_err(ApiError::failed)
    }
}

impl Answer for GetWarnings {
    async fn answer(self, daemon: &Daemon) -> Result<Warnings, ApiError> {
        let servers = daemon.one_or_all(self.server.as_deref())?;
        Ok(Warnings {
            warnings: servers
                .iter()
                .flat_map(|server| daemon.services().warnings.of(server.name()))
                .collect(),
        })
    }
}
