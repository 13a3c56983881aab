use std::process::ExitCode;

use mcpdeck_api::*;
use mcpdeck_protocol::{Json, Object};

use super::Context;
use crate::output::table;
use crate::prompt;

pub fn list(context: &Context, name: String) -> Result<(), ApiError> {
    context.output.report(&context.client.call(&ListTools { name })?, |RawResult(result)| {
        let tools = objects(result.at(&["tools"]));
        if tools.is_empty() {
            "This server has no tools.".to_owned()
        } else {
            table(["TOOL", "ARGUMENTS", "DESCRIPTION"], tools.iter().map(row))
        }
    });
    Ok(())
}

pub fn call(context: &Context, name: String, tool: String, arguments: String) -> Result<ExitCode, ApiError> {
    let text = if arguments == "-" { prompt::read_stdin()? } else { arguments };
    let invalid = |cause: String| {
        ApiError::invalid(format!("the arguments are not a JSON object: {cause}"))
            .with_hint("write them like '{\"text\": \"hello\"}'")
    };
    let arguments = Json::parse(text).map_err(|error| invalid(error.to_string()))?;
    if !arguments.is_object() {
        return Err(invalid("they do not start with `{`".to_owned()));
    }
    let result = context.client.call(&CallTool { name, tool, arguments })?;
    context.output.report(&result, |RawResult(result)| match objects(result.at(&["content"])).as_slice() {
        [] => result.at(&["structuredContent"]).as_ref().unwrap_or(result).to_string(),
        blocks => blocks.iter().map(describe).collect::<Vec<_>>().join("\n"),
    });
    let has_failed = result.0.at(&["isError"]) == Some(Json::TRUE)
        || result.0.at(&["resultType"]) == Some("input_required".into());
    Ok(ExitCode::from(u8::from(has_failed)))
}

fn objects(array: Option<Json>) -> Vec<Object> {
    array.and_then(|array| array.items()).unwrap_or_default().iter().filter_map(Json::object).collect()
}

fn row(tool: &Object) -> [String; 3] {
    let schema = |key| tool.get("inputSchema")?.at(&[key]);
    let required: Vec<String> = schema("required").and_then(|names| names.to()).unwrap_or_default();
    let properties = schema("properties").and_then(|properties| properties.object()).unwrap_or_default();
    let arguments: Vec<String> = properties
        .iter()
        .map(|(name, _)| if required.contains(&name) { name } else { format!("[{name}]") })
        .collect();
    let description = tool.string("description").unwrap_or_default();
    let first_sentence = description
        .trim()
        .lines()
        .next()
        .unwrap_or_default()
        .split_inclusive(". ")
        .next()
        .unwrap_or_default();
    [tool.string("name").unwrap_or_default(), arguments.join(" "), first_sentence.trim().to_owned()]
}

fn describe(block: &Object) -> String {
    let inner = block.get("resource").and_then(Json::object);
    let field = |key| block.string(key).or_else(|| inner.as_ref()?.string(key));
    field("text").unwrap_or_else(|| {
        let details: Vec<String> = ["type", "mimeType", "uri"].into_iter().filter_map(field).collect();
        format!("[{}; --json shows it]", details.join(" "))
    })
}
