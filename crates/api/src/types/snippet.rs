use mcpdeck_config::ServerDefinition;
use mcpdeck_protocol::Era;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Failure;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Snippet {
    /// Never empty.
    pub servers: Vec<PastedServer>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct PastedServer {
    pub name: String,
    /// Has `${secret:KEY}` in place of each credential.
    pub definition: ServerDefinition,
    /// Their keys only tell them apart; none is in the keychain.
    pub secrets: Vec<UnsavedSecret>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct UnsavedSecret {
    pub key: String,
    /// Empty where the text had only a stand-in, such as `<YOUR_TOKEN>`.
    pub value: String,
}

/// What came of starting a definition once.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum TestResult {
    Works {
        era: Era,
        tools: Vec<String>,
    },
    /// It is there, and wants the OAuth login that a saved server can have.
    NeedsLogin,
    Fails {
        failure: Failure,
    },
}
