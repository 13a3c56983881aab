//! JSON Schema, with no reference ever fetched and no wait without an end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ReferencingError, ValidationError, Validator};
use serde_json::Value;

/// Nested `anyOf` and `$ref` can take a validator longer than anyone will wait.
pub(crate) const DEADLINE: Duration = Duration::from_secs(5);
const STACK_BYTES: usize = 256 * 1024 * 1024;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Defect {
    Invalid(String),
    /// It may be valid, but a host cannot be expected to use it.
    Unusable(String),
}

pub(crate) fn defect_of(schema: &Value) -> Option<Defect> {
    let schema = schema.clone();
    in_time(move || compile(&schema).map(drop)).err()
}

/// Whether a schema that names no dialect is one of draft 4 or draft 7.
pub(crate) fn is_valid_as_old_draft(schema: &Value) -> bool {
    schema.get("$schema").is_none()
        && (jsonschema::draft4::meta::is_valid(schema) || jsonschema::draft7::meta::is_valid(schema))
}

/// Where and how a value breaks a schema. The text holds nothing of the value but its keys.
pub(crate) fn violation(schema: &Value, value: &Value) -> Result<Option<String>, Defect> {
    let (schema, value) = (schema.clone(), value.clone());
    in_time(move || {
        Ok(compile(&schema)?
            .validate(&value)
            .err()
            .map(|error| format!("{}{}", error.masked(), place_of(&error))))
    })
}

fn compile(schema: &Value) -> Result<Validator, Defect> {
    jsonschema::options().offline().should_validate_formats(false).build(schema).map_err(|error| {
        let message = format!("{error}{}", place_of(&error));
        match error.kind() {
            ValidationErrorKind::Referencing(ReferencingError::Unretrievable { uri, .. }) => {
                Defect::Unusable(format!("it refers to {uri}, which hosts must not fetch"))
            }
            // Dialects of regular expressions differ, and so do the dialects of schemas that hosts know.
            ValidationErrorKind::Referencing(ReferencingError::UnknownSpecification { .. })
            | ValidationErrorKind::Format { .. } => Defect::Unusable(message),
            _ => Defect::Invalid(message),
        }
    })
}

fn place_of(error: &ValidationError<'_>) -> String {
    match error.instance_path().to_string() {
        path if path.is_empty() => path,
        path => format!(" (at `{path}`)"),
    }
}

/// A thread that overruns cannot be stopped, so none is started after it. It ends with the process.
fn in_time<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Defect> + Send + 'static,
) -> Result<T, Defect> {
    static HAS_OVERRUN: AtomicBool = AtomicBool::new(false);
    if HAS_OVERRUN.load(Ordering::Relaxed) {
        return Err(Defect::Unusable(
            "it was not checked, because an earlier schema took too long".to_owned(),
        ));
    }
    let (done, outcome) = mpsc::channel();
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(done.send(work())));
    outcome.recv_timeout(DEADLINE).unwrap_or_else(|_| {
        HAS_OVERRUN.store(true, Ordering::Relaxed);
        Err(Defect::Unusable(format!("checking it took more than {} s", DEADLINE.as_secs())))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_real_generators_write_is_valid() {
        let schemas = [
            json!({ "$schema": "http://json-schema.org/draft-07/schema#", "items": [{ "type": "string" }] }),
            json!({ "type": "integer", "format": "uint32", "nullable": true, "x-mcp-header": "N" }),
            json!({ "type": "string", "pattern": "^(?!\\.)(?!.*\\.\\.)[\\w.]+$" }),
            json!({ "properties": { "next": { "$ref": "#" } } }),
        ];
        for schema in schemas {
            assert_eq!(defect_of(&schema), None, "{schema}");
        }
    }

    #[test]
    fn only_a_certain_defect_is_invalid() {
        for schema in
            [json!({ "type": "text" }), json!({ "required": true }), json!({ "$ref": "#/$defs/gone" })]
        {
            assert!(matches!(defect_of(&schema), Some(Defect::Invalid(_))), "{schema}");
        }
        let unusable = [
            json!({ "$ref": "http://127.0.0.1:9/a.json" }),
            json!({ "$schema": "https://dialect.invalid/1" }),
        ];
        for schema in unusable {
            assert!(matches!(defect_of(&schema), Some(Defect::Unusable(_))), "{schema}");
        }
    }

    #[test]
    fn a_violation_names_the_place_and_not_the_value() {
        let schema = json!({ "properties": { "n": { "type": "integer" } } });
        let message = violation(&schema, &json!({ "n": "private" })).unwrap().unwrap();
        assert!(message.contains("/n") && !message.contains("private"), "{message}");
    }
}
