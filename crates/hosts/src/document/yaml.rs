use serde_json::{Map, Value};
use yaml_edit::{YamlFile, YamlNode};

use super::{Edit, Fault, Step};

pub(super) fn parse(text: &str) -> Result<Value, Fault> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let cause = match error.without_snippet() {
            serde_saphyr::Error::DuplicateMappingKey { key, .. } => {
                format!(
                    "duplicate key {:?}; rename or remove one of the two",
                    key.as_deref().unwrap_or_default()
                )
            }
            other => {
                // What follows a quote may be a value from the file.
                let message = other.to_string();
                let start = message.split(['`', '"', '\n']).next().unwrap_or_default();
                format!(
                    "this is not YAML: {}",
                    start.split(" at line ").next().unwrap_or_default().trim_end()
                )
            }
        };
        Fault { line: error.location().map(|location| location.line() as usize), cause }
    })
}

pub(super) fn apply(text: &str, edits: &[Edit<'_>]) -> Option<String> {
    // The library is young, so each edit starts from a fresh parse.
    edits.iter().try_fold(text.to_owned(), |text, edit| apply_one(&text, edit))
}

fn apply_one(text: &str, Edit { parent, step, value }: &Edit<'_>) -> Option<String> {
    let file: YamlFile = text.parse().ok()?;
    let Some(root) = file.document().and_then(|document| document.as_mapping()) else {
        let (Step::Key(key), Some(value)) = (step, value) else { return None };
        return Some(format!("{text}{}", block(&Map::from_iter([(key.clone(), (*value).clone())]).into())));
    };
    let parent = parent.iter().try_fold(YamlNode::Mapping(root), |node, step| match step {
        Step::Key(key) => node.get(key.as_str()),
        Step::Index(index) => node.get_item(*index),
    })?;
    let is_flow = match &parent {
        YamlNode::Mapping(mapping) => mapping.is_flow_style(),
        other => other.as_sequence()?.is_flow_style(),
    };
    let node = match value {
        Some(value) => Some(node_of(value, is_flow)?),
        None => None,
    };
    match (step, node) {
        (Step::Key(key), Some(node)) => parent.as_mapping()?.set(key.as_str(), node),
        (Step::Key(key), None) => drop(parent.as_mapping()?.remove(key.as_str())?),
        (Step::Index(_), Some(node)) => parent.as_sequence()?.push(node),
        (Step::Index(index), None) => drop(parent.as_sequence()?.remove(*index)?),
    }
    Some(file.to_string())
}

fn node_of(value: &Value, is_flow: bool) -> Option<YamlNode> {
    let text = if is_flow || !is_block(value) { format!("{}\n", flow(value)) } else { block(value) };
    let document = text.parse::<YamlFile>().ok()?.document()?;
    (document.as_mapping().map(YamlNode::Mapping))
        .or_else(|| document.as_sequence().map(YamlNode::Sequence))
        .or_else(|| document.as_scalar().map(YamlNode::Scalar))
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Object(map) => !map.is_empty(),
        Value::Array(items) => items.iter().any(is_block),
        _ => false,
    }
}

fn block(value: &Value) -> String {
    let indented = |value| block(value).lines().map(|line| format!("  {line}\n")).collect::<String>();
    match value {
        Value::Object(map) if is_block(value) => (map.iter())
            .map(|(key, value)| match is_block(value) {
                true => format!("{}:\n{}", scalar(key), indented(value)),
                false => format!("{}: {}\n", scalar(key), flow(value)),
            })
            .collect(),
        Value::Array(items) if is_block(value) => {
            items.iter().map(|item| format!("-{}", &indented(item)[1..])).collect()
        }
        _ => format!("{}\n", flow(value)),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let pairs: Vec<_> =
                map.iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value))).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        other => other.to_string(),
    }
}

/// In quotes, unless every version of YAML reads it as text without them.
fn scalar(text: &str) -> String {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "_-/.".contains(character))
        && !WORDS.contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { Value::from(text).to_string() }
}
