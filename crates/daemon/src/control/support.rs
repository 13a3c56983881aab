//! The support matrix.

use mcpdeck_api::*;
use mcpdeck_telemetry::support::{drop_answers, host_versions};

use super::Answer;
use crate::daemon::Daemon;

impl Answer for GetSupport {
    async fn answer(self, daemon: &Daemon) -> Result<Support, ApiError> {
        let (mut seen, mut servers) = (Vec::new(), Vec::new());
        for server in daemon.one_or_all(self.server.as_deref())? {
            let hosts = server.hosts_seen();
            let answers = drop_answers(&hosts, server.status().era, mcpdeck_telemetry::now_ms());
            servers.push(ServerSupport { server: server.name().to_owned(), answers });
            seen.extend(hosts);
        }
        Ok(Support { hosts: host_versions(seen), servers })
    }
}
