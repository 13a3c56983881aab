//! What a tool or prompt is given, and the ways in which it can end early.

use std::sync::Arc;

use rmcp::model::{ClientCapabilities, InputRequiredResult, JsonObject};
use rmcp::{ErrorData, ServiceError};
use serde::de::DeserializeOwned;

use crate::ask::Channel;
use crate::era::Era;
use crate::server::{Context, State};

pub struct Request {
    pub era: Era,
    pub state: Arc<State>,
    pub arguments: JsonObject,
    pub channel: Channel,
    pub context: Context,
}

pub enum Stop {
    InputRequired(Box<InputRequiredResult>),
    /// `isError`, where the method has it.
    Failed(String),
    Error(ErrorData),
}

impl Request {
    pub fn argument<T: DeserializeOwned>(&self, name: &str) -> Result<T, Stop> {
        serde_json::from_value(self.arguments.get(name).cloned().unwrap_or_default())
            .map_err(|error| Stop::Failed(format!("the argument {name} is missing or wrong: {error}")))
    }

    /// From `initialize` or from this request's `_meta`, whichever the era has.
    pub fn capabilities(&self) -> ClientCapabilities {
        self.context.client_capabilities().unwrap_or_default()
    }
}

impl From<ErrorData> for Stop {
    fn from(error: ErrorData) -> Self {
        Self::Error(error)
    }
}

/// As in published servers, the host's error becomes text. Its code does not travel back.
impl From<ServiceError> for Stop {
    fn from(error: ServiceError) -> Self {
        Self::Failed(format!("the host did not take a message: {error}"))
    }
}
