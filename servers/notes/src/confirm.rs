//! Asking the user before a note is deleted. (`confirm-destructive`)
//!
//! Nothing here writes, so a question that is never answered leaves no trace. (`no-early-effects`)

use std::time::Duration;

use rmcp::model::{
    ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputRequest, InputRequiredResult, InputResponses, ServerRequest,
};
use serde_json::json;

use crate::error::{Error, Result};
use crate::handles::{Handles, Purpose};
use crate::note::Summary;
use crate::server::{Context, is_modern};

/// How long the user has to answer.
pub const PATIENCE: Duration = Duration::from_mins(10);

const QUESTION: &str = "confirm_delete";
const FIELD: &str = "confirm";

pub enum Decision {
    Yes,
    No,
    /// The call ends with this, and the host repeats it with the user's answer.
    Pending(Box<InputRequiredResult>),
}

/// What a repeated call brings.
pub struct Reply {
    asked_at_revision: i64,
    answer: ElicitResult,
}

impl Reply {
    /// An answer counts only with the state that proves we asked this caller about this note.
    /// (`request-state`)
    pub fn open(
        handles: &Handles,
        id: &str,
        state: Option<String>,
        responses: Option<InputResponses>,
    ) -> Result<Option<Self>> {
        let Some(state) = state else { return Ok(None) };
        let asked_at_revision = handles.open(Purpose::ConfirmDelete { id }, &state).ok_or(Error::Protocol(
            "The requestState was altered, has expired or belongs to another call. Call again without it.",
        ))?;
        let Some(answer) = responses.and_then(|mut all| all.remove(QUESTION)) else { return Ok(None) };
        let answer = serde_json::from_value(answer)
            .map_err(|_| Error::Protocol("The input response is not an elicitation result."))?;
        Ok(Some(Self { asked_at_revision, answer }))
    }
}

pub async fn deletion(
    note: &Summary,
    reply: Option<Reply>,
    handles: &Handles,
    call: &Context,
) -> Result<Decision> {
    // A yes to an earlier revision is no yes to what someone has written since.
    if let Some(Reply { asked_at_revision, answer }) = reply
        && (asked_at_revision == i64::from(note.revision) || !is_yes(&answer))
    {
        return Ok(decision(&answer));
    }
    // Only what this request declared is asked for. (`declared-input`, `unattended-path`)
    let elicitation = call.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    if !elicitation.is_some_and(|elicitation| elicitation.supports_form()) {
        return Err(Error::Unconfirmed);
    }

    // A modern server sends no requests of its own. (`mrtr-only`)
    if is_modern(call) {
        let requests = [(QUESTION.to_owned(), InputRequest::Elicitation(question(note)))].into();
        let state = handles.seal(Purpose::ConfirmDelete { id: &note.id }, note.revision.into());
        return Ok(Decision::Pending(Box::new(InputRequiredResult::new(Some(requests), Some(state)))));
    }
    let asking = call.peer.send_request(ServerRequest::ElicitRequest(question(note)));
    match tokio::time::timeout(PATIENCE, asking).await {
        Ok(Ok(ClientResult::ElicitResult(answer))) => Ok(decision(&answer)),
        Ok(_) => Err(Error::Unconfirmed),
        Err(_) => Ok(Decision::No),
    }
}

fn question(note: &Summary) -> ElicitRequest {
    let form = ElicitationSchema::builder().required_bool_with(FIELD, |field| field.title("Delete the note"));
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("Delete the note {}? It can be restored for one hour only.", json!(note.title)),
        requested_schema: form.build().expect("the required field is defined"),
    })
}

fn decision(answer: &ElicitResult) -> Decision {
    if is_yes(answer) { Decision::Yes } else { Decision::No }
}

fn is_yes(answer: &ElicitResult) -> bool {
    answer.action == ElicitationAction::Accept
        && answer.content.as_ref().is_some_and(|form| form[FIELD] == true)
}
