//! Status and warnings.

use std::sync::Arc;

use mcpdeck_api::*;
use mcpdeck_gateway::Server;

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
