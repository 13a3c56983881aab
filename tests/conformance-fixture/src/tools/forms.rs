//! Elicitation forms whose schemas must reach the host whole.

use serde_json::{Value, json};

use super::input::repeat_answer;
use super::{Outcome, Tool};
use crate::question::Question;
use crate::request::Request;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("test_elicitation", "Asks for an account, with the given message.", account)
            .taking("message", "string"),
        Tool::new("test_elicitation_sep1034_defaults", "Shows a form with a default of each type.", defaults),
        Tool::new("test_elicitation_sep1330_enums", "Shows a form with each kind of choice.", choices),
    ]
}

async fn account(request: Request) -> Outcome {
    let schema = json!({
        "type": "object",
        "properties": { "username": { "type": "string" }, "email": { "type": "string" } },
        "required": ["username", "email"],
    });
    let question = Question::form("account", &request.argument::<String>("message")?, schema);
    repeat_answer(request, question).await
}

async fn defaults(request: Request) -> Outcome {
    let fields = json!({
        "name": { "type": "string", "default": "John Doe" },
        "age": { "type": "integer", "default": 30 },
        "score": { "type": "number", "default": 95.5 },
        "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
        "verified": { "type": "boolean", "default": true },
    });
    repeat_answer(request, optional_fields("defaults", "Change what is wrong.", fields)).await
}

async fn choices(request: Request) -> Outcome {
    let untitled = json!({ "type": "string", "enum": ["option1", "option2", "option3"] });
    let titled = json!([
        { "const": "value1", "title": "Red" },
        { "const": "value2", "title": "Green" },
        { "const": "value3", "title": "Blue" },
    ]);
    let fields = json!({
        "untitledSingle": untitled,
        "titledSingle": { "type": "string", "oneOf": titled },
        "legacyEnum": { "type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["Small", "Medium", "Large"] },
        "untitledMulti": { "type": "array", "items": untitled },
        "titledMulti": { "type": "array", "items": { "anyOf": titled } },
    });
    repeat_answer(request, optional_fields("choices", "Make your choices.", fields)).await
}

fn optional_fields(key: &'static str, message: &str, fields: Value) -> Question {
    Question::form(key, message, json!({ "type": "object", "properties": fields }))
}
