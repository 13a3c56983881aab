use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a model is given of a server on every turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TokenCost {
    /// Other models' tokenizers give other counts.
    pub tokenizer: String,
    /// The tools and the instructions together.
    pub total: usize,
    pub instructions: usize,
    /// In the server's order.
    pub tools: Vec<ToolTokens>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ToolTokens {
    pub name: String,
    pub tokens: usize,
}
