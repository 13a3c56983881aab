//! Asking the host, in the way of each era. A tool just awaits its answers.

use std::sync::Arc;

use futures_util::future::try_join_all;
use rmcp::ErrorData;
use rmcp::model::{InputRequests, InputRequiredResult, InputResponses, RequestStateCodec, SealOptions};
use rmcp::task_manager::TaskContext;
use serde_json::{Value, json};

use crate::question::{Question, literal};
use crate::request::{Request, Stop};

pub enum Channel {
    /// Legacy: requests to the host, while the call stays open.
    Requests,
    /// Modern: the call ends with `input_required`, and the retry runs the tool again from its start.
    Rounds(Rounds),
    /// Modern, in a task: `tasks/get` shows the questions and `tasks/update` brings the answers.
    Task(TaskContext),
}

impl Request {
    pub async fn ask(&self, question: Question) -> Result<Value, Stop> {
        Ok(self.ask_all(&[question]).await?.remove(0))
    }

    /// Asks all at once. The answers are in the order of the questions.
    pub async fn ask_all(&self, questions: &[Question]) -> Result<Vec<Value>, Stop> {
        let answers = match &self.channel {
            // Capabilities go unchecked, as in many legacy servers: refusing is then mcpdeck's job.
            Channel::Requests => {
                let sent =
                    questions.iter().map(|question| self.context.peer.send_request(question.as_request()));
                try_join_all(sent).await?.iter().map(|answer| json!(answer)).collect()
            }
            Channel::Rounds(rounds) => {
                self.require_capabilities(questions)?;
                rounds.answers_to(questions)?
            }
            Channel::Task(task) => {
                self.require_capabilities(questions)?;
                let posted =
                    questions.iter().map(|question| task.request_input(question.key, question.as_input()));
                try_join_all(posted)
                    .await
                    .map_err(|_| Stop::Failed("the task ended with no answer".into()))?
            }
        };
        for (question, answer) in questions.iter().zip(&answers) {
            question.check(answer).map_err(|error| {
                ErrorData::invalid_params(
                    format!("the answer to {} is malformed: {error}", question.key),
                    None,
                )
            })?;
        }
        Ok(answers)
    }

    fn require_capabilities(&self, questions: &[Question]) -> Result<(), ErrorData> {
        let declared = self.capabilities();
        let undeclared: Vec<_> =
            questions.iter().filter(|question| !question.is_declared(&declared)).collect();
        if undeclared.is_empty() {
            return Ok(());
        }
        let required = undeclared.iter().map(|question| (question.capability(), json!({}))).collect();
        Err(ErrorData::missing_required_client_capability(literal(required)))
    }
}

/// The answers so far. Those of earlier rounds travel in the sealed `requestState`.
pub struct Rounds {
    seal: Arc<RequestStateCodec>,
    /// Of the tool or prompt. A state opens for no other.
    name: String,
    answers: InputResponses,
}

impl Rounds {
    pub fn resume(
        seal: Arc<RequestStateCodec>,
        name: &str,
        responses: Option<InputResponses>,
        request_state: Option<String>,
    ) -> Result<Self, ErrorData> {
        let mut answers = responses.unwrap_or_default();
        if let Some(sealed) = request_state {
            let earlier: InputResponses = seal.open_json_with(&sealed, name.as_bytes()).map_err(|error| {
                ErrorData::invalid_params(format!("requestState is refused: {error}"), None)
            })?;
            answers.extend(earlier);
        }
        Ok(Self { seal, name: name.to_owned(), answers })
    }

    fn answers_to(&self, questions: &[Question]) -> Result<Vec<Value>, Stop> {
        let open: InputRequests = questions
            .iter()
            .filter(|question| !self.answers.contains_key(question.key))
            .map(|question| (question.key.to_owned(), question.as_input()))
            .collect();
        if open.is_empty() {
            return Ok(questions.iter().map(|question| self.answers[question.key].clone()).collect());
        }
        let state = self
            .seal
            .seal_json_with(&self.answers, &SealOptions::new().associated_data(self.name.as_bytes()))
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Err(Stop::InputRequired(Box::new(InputRequiredResult::new(Some(open), Some(state)))))
    }
}
