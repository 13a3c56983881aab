//! The servers' questions that wait for the user.

use std::collections::HashMap;

use mcpdeck_api::{ApiError, ErrorCode};
use mcpdeck_protocol::{Body, Json, RpcError};
use parking_lot::Mutex;
use tokio::sync::oneshot;

/// What the specification suggests for sampling that the user turns down.
const USER_REJECTED: i64 = -1;

pub(super) type Reply = Result<Body, RpcError>;

#[derive(Default)]
pub struct Questions(Mutex<HashMap<String, oneshot::Sender<Reply>>>);

/// Dropping it withdraws the question.
pub(super) struct OpenQuestion<'a> {
    questions: &'a Questions,
    pub id: String,
    reply: oneshot::Receiver<Reply>,
}

impl Questions {
    /// With no `result`, the question is refused.
    pub fn reply(&self, id: &str, result: Option<String>) -> Result<(), ApiError> {
        let result = result.map(|text| super::conversation::object_in(text, "the reply")).transpose()?;
        let waiting = self.0.lock().remove(id).ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, "the server no longer waits for this answer")
        })?;
        let _ = waiting.send(result.map(Json::into).ok_or_else(rejected));
        Ok(())
    }

    pub(super) fn open(&self) -> OpenQuestion<'_> {
        let (id, (sender, reply)) = (crate::random_token(), oneshot::channel());
        self.0.lock().insert(id.clone(), sender);
        OpenQuestion { questions: self, id, reply }
    }
}

impl OpenQuestion<'_> {
    pub async fn reply(&mut self) -> Reply {
        (&mut self.reply).await.unwrap_or_else(|_| Err(rejected()))
    }
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        self.questions.0.lock().remove(&self.id);
    }
}

fn rejected() -> RpcError {
    RpcError::new(USER_REJECTED, "The user rejected the request")
}
