use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use mcpdeck_config::Leniency;
use serde_json::Value;

use super::{Edit, Fault, Step};

/// JSON with comments and trailing commas, and nothing looser: no host reads more.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> Result<Value, Fault> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSONC).map_err(|error| Fault {
            line: Some(error.line_display()),
            cause: format!("this is not JSON: {}", error.kind().to_string().to_lowercase()),
        })?;
    Ok(parsed.value.map_or(Value::Null, value_of))
}

pub(super) fn needs(text: &str, leniency: Leniency) -> bool {
    let without = ParseOptions {
        allow_comments: leniency != Leniency::Comments,
        allow_trailing_commas: leniency != Leniency::TrailingCommas,
        ..JSONC
    };
    jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &without).is_err()
}

pub(super) fn apply(text: &str, edits: &[Edit<'_>]) -> Option<String> {
    let root = CstRootNode::parse(text, &JSONC).ok()?;
    for Edit { parent, step, value } in edits {
        let parent =
            parent.iter().try_fold(CstNode::from(root.object_value_or_set()), |node, step| match step {
                Step::Key(key) => named(&node.as_object()?, key).pop()?.value(),
                Step::Index(index) => node.as_array()?.elements().into_iter().nth(*index),
            })?;
        match (step, value.map(input_of)) {
            (Step::Key(key), Some(value)) => match named(&parent.as_object()?, key).pop() {
                Some(property) => property.set_value(value),
                None => drop(parent.as_object()?.append(key, value)),
            },
            (Step::Key(key), None) => {
                named(&parent.as_object()?, key).into_iter().for_each(CstObjectProp::remove)
            }
            (Step::Index(_), Some(value)) => drop(parent.as_array()?.append(value)),
            (Step::Index(index), None) => parent.as_array()?.elements().into_iter().nth(*index)?.remove(),
        }
    }
    Some(root.to_string())
}

/// Of several with one name, hosts read the last.
fn named(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .filter(|property| property.decoded_name().as_deref() == Some(key))
        .collect()
}

fn value_of(node: ast::Value<'_>) -> Value {
    match node {
        ast::Value::StringLit(text) => text.value.into(),
        ast::Value::NumberLit(number) => number.value.parse().unwrap_or_else(|_| number.value.into()),
        ast::Value::BooleanLit(flag) => flag.value.into(),
        ast::Value::Array(array) => array.elements.into_iter().map(value_of).collect(),
        ast::Value::Object(object) => object
            .properties
            .into_iter()
            .map(|property| (property.name.into_string(), value_of(property.value)))
            .collect(),
        ast::Value::NullKeyword(_) => Value::Null,
    }
}

fn input_of(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input_of).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input_of(value))).collect())
        }
    }
}
