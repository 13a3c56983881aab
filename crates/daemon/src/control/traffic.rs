//! Recorded calls, their payloads and their replay.

use mcpdeck_api::*;

use super::Answer;
use crate::daemon::Daemon;

impl Answer for ListTraffic {
    async fn answer(self, daemon: &Daemon) -> Result<TrafficPage, ApiError> {
        daemon.gateway.list_calls(self.filter, self.before, self.after, self.limit).await
    }
}

impl Answer for GetCall {
    async fn answer(self, daemon: &Daemon) -> Result<CallDetail, ApiError> {
        daemon.gateway.call_detail(self.id).await
    }
}

impl Answer for ReplayCall {
    async fn answer(self, daemon: &Daemon) -> Result<Replay, ApiError> {
        daemon.gateway.replay(self.id, self.arguments, self.confirmed).await
    }
}

impl Answer for ClearPayloads {
    async fn answer(self, daemon: &Daemon) -> Result<ClearedPayloads, ApiError> {
        daemon.one_or_all(self.server.as_deref())?;
        Ok(ClearedPayloads { cleared: daemon.services().payloads.clear(self.server.as_deref()) })
    }
}

impl Answer for GetPayloadKeeping {
    async fn answer(self, daemon: &Daemon) -> Result<PayloadKeeping, ApiError> {
        let limits = daemon.services().payloads.limits();
        let off = daemon.gateway.servers().into_iter().filter(|server| !server.definition().keeps_payloads());
        Ok(PayloadKeeping {
            max_age_ms: limits.max_payload_age.0.map(|age| age.as_millis() as u64),
            max_bytes: limits.max_payloads.as_u64(),
            off: off.map(|server| server.name().to_owned()).collect(),
        })
    }
}
