//! Tools that matter for their input schemas.

use serde_json::json;

use super::{Outcome, Tool, text};
use crate::request::Request;

pub fn tools() -> Vec<Tool> {
    let keywords_of_2020_12 = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {
            "address": { "$anchor": "address", "type": "object", "properties": { "town": { "type": "string" } } },
        },
        "properties": {
            "deliver": { "type": "boolean" },
            "address": { "$ref": "#/$defs/address" },
            "shop": { "type": "string" },
        },
        "allOf": [{ "anyOf": [{ "required": ["address"] }, { "required": ["shop"] }] }],
        "if": { "properties": { "deliver": { "const": true } }, "required": ["deliver"] },
        "then": { "required": ["address"] },
        "else": { "required": ["shop"] },
        "additionalProperties": false,
    });
    let mirrored_in_headers = json!({
        "type": "object",
        "properties": {
            "region": { "type": "string", "x-mcp-header": "Region" },
            "priority": { "type": "integer", "x-mcp-header": "Priority" },
            "urgent": { "type": "boolean", "x-mcp-header": "Urgent" },
        },
        "required": ["region"],
    });
    vec![
        Tool::new(
            "json_schema_2020_12_tool",
            "Repeats arguments that have a 2020-12 schema.",
            repeat_arguments,
        )
        .with_schema(keywords_of_2020_12),
        Tool::new(
            "test_header_parameters",
            "Repeats arguments that HTTP carries as headers too.",
            repeat_arguments,
        )
        .with_schema(mirrored_in_headers),
    ]
}

async fn repeat_arguments(request: Request) -> Outcome {
    text(json!(request.arguments).to_string())
}
