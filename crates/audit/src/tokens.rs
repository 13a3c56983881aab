//! What definitions cost, by a real tokenizer whose vocabulary is part of the program.

use mcpdeck_api::{TokenCost, ToolTokens};
use serde_json::{Value, json};

pub const TOKENIZER: &str = "o200k_base";

/// The vocabulary takes tens of megabytes once it is loaded, so the daemon counts in a helper process.
pub fn count(text: &str) -> usize {
    // The tokenizer's time grows faster than the length of one word, so no word is endless.
    const PIECE: usize = 16 * 1024;
    let (mut rest, mut tokens) = (text, 0);
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE));
        tokens += tiktoken_rs::o200k_base_singleton().encode_ordinary(piece).len();
        rest = after;
    }
    tokens
}

/// A tool counts as the compact JSON of what hosts give to a model: name, description and input schema.
pub fn cost(tools: &[Value], instructions: Option<&str>) -> TokenCost {
    let of_tool = |tool: &Value| {
        let offered = json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"] });
        ToolTokens {
            name: tool["name"].as_str().unwrap_or_default().to_owned(),
            tokens: count(&offered.to_string()),
        }
    };
    let tools: Vec<ToolTokens> = tools.iter().map(of_tool).collect();
    let instructions = instructions.map_or(0, count);
    TokenCost {
        tokenizer: TOKENIZER.to_owned(),
        total: instructions + tools.iter().map(|tool| tool.tokens).sum::<usize>(),
        instructions,
        tools,
    }
}
