//! The three things that a server can ask of a host.

use rmcp::model::{
    ClientCapabilities, CreateMessageResult, ElicitResult, InputRequest, ListRootsResult, ServerRequest,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub struct Question {
    /// Its name in `inputRequests`. A legacy server has no way to send it.
    pub key: &'static str,
    request: InputRequest,
}

impl Question {
    pub fn form(key: &'static str, message: &str, schema: Value) -> Self {
        let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        Self { key, request: literal(json!({ "method": "elicitation/create", "params": params })) }
    }

    /// A form with one required field of the given JSON type.
    pub fn field(key: &'static str, message: &str, name: &str, kind: &str) -> Self {
        Self::form(
            key,
            message,
            json!({ "type": "object", "properties": { name: { "type": kind } }, "required": [name] }),
        )
    }

    pub fn user_name(key: &'static str) -> Self {
        Self::field(key, "Who is calling?", "name", "string")
    }

    pub fn sample(key: &'static str, prompt: &str) -> Self {
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        let params = json!({ "messages": [message], "maxTokens": 100 });
        Self { key, request: literal(json!({ "method": "sampling/createMessage", "params": params })) }
    }

    pub fn roots(key: &'static str) -> Self {
        Self { key, request: InputRequest::ListRoots(Default::default()) }
    }

    pub fn as_input(&self) -> InputRequest {
        self.request.clone()
    }

    pub fn as_request(&self) -> ServerRequest {
        match self.as_input() {
            InputRequest::Elicitation(request) => ServerRequest::ElicitRequest(request),
            InputRequest::CreateMessage(request) => ServerRequest::CreateMessageRequest(request),
            _ => ServerRequest::ListRootsRequest(Default::default()),
        }
    }

    pub fn capability(&self) -> &'static str {
        match self.request {
            InputRequest::Elicitation(_) => "elicitation",
            InputRequest::CreateMessage(_) => "sampling",
            _ => "roots",
        }
    }

    pub fn is_declared(&self, capabilities: &ClientCapabilities) -> bool {
        json!(capabilities).get(self.capability()).is_some()
    }

    /// Fails unless `answer` is the kind of result that this question has.
    pub fn check(&self, answer: &Value) -> serde_json::Result<()> {
        match self.request {
            InputRequest::Elicitation(_) => ElicitResult::deserialize(answer).map(drop),
            InputRequest::CreateMessage(_) => CreateMessageResult::deserialize(answer).map(drop),
            _ => ListRootsResult::deserialize(answer).map(drop),
        }
    }
}

/// rmcp's type for JSON that is written out in this crate, where its builders would hide the wire form.
pub fn literal<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).expect("the fixture's own JSON fits the protocol")
}
