//! Reports that rise, at a sane rate, and only to a host that asked for them. (`progress`)

use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const LEAST_PAUSE: Duration = Duration::from_millis(200);

pub struct Progress<'call> {
    call: &'call RequestContext<RoleServer>,
    last: Option<(Instant, f64)>,
}

impl<'call> Progress<'call> {
    pub fn of(call: &'call RequestContext<RoleServer>) -> Self {
        Self { call, last: None }
    }

    /// Returns once the report is written, so none can follow the call's result.
    pub async fn report(&mut self, done: f64, total: f64, message: &str) {
        let Some(token) = self.call.meta.get_progress_token() else { return };
        if self.last.is_some_and(|(at, before)| at.elapsed() < LEAST_PAUSE || done <= before) {
            return;
        }
        self.last = Some((Instant::now(), done));
        let report = ProgressNotificationParam::new(token, done).with_total(total).with_message(message);
        // A host that has left cancels the call, which is where the work stops.
        let _ = self.call.peer.notify_progress(report).await;
    }
}
