//! Log messages. A legacy host sets a level for its connection, a modern one for each request.

use parking_lot::Mutex;
use rmcp::model::{LoggingLevel, LoggingMessageNotificationParam};

use crate::era::Era;
use crate::request::{Request, Stop};

#[derive(Default)]
pub struct Logging(Mutex<Option<LoggingLevel>>);

impl Logging {
    pub fn set_level(&self, level: LoggingLevel) {
        *self.0.lock() = Some(level);
    }
}

impl Request {
    pub async fn log_info(&self, message: &str) -> Result<(), Stop> {
        let threshold = match self.era {
            // A legacy server may log unasked, so mcpdeck has to hold that back from a modern host.
            Era::Legacy => self.state.logging.0.lock().or(Some(LoggingLevel::Debug)),
            Era::Modern => self.context.meta.log_level(),
        };
        if matches!(threshold, Some(LoggingLevel::Debug | LoggingLevel::Info)) {
            let entry = LoggingMessageNotificationParam::new(LoggingLevel::Info, message.into());
            self.context.peer.notify_logging_message(entry).await?;
        }
        Ok(())
    }
}
