//! JSON, TOML and YAML as one kind of value, and edits that leave the rest of the text as it is.

mod json;
mod toml;
mod yaml;

use mcpdeck_config::{HostFormat, Leniency};
use serde_json::{Map, Value};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Never quotes the text, which may hold a credential.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

#[derive(Debug, Clone, PartialEq)]
enum Step {
    Key(String),
    /// One past the end appends.
    Index(usize),
}

/// Sets or removes what `step` names within `parent`, which exists.
struct Edit<'a> {
    parent: Vec<Step>,
    step: Step,
    value: Option<&'a Value>,
}

/// A text with nothing in it, or only comments, is an empty map.
pub(crate) fn parse(format: HostFormat, text: &str) -> Result<Value, Fault> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let value = match format {
        HostFormat::Json => json::parse(text),
        HostFormat::Toml => toml::parse(text),
        HostFormat::Yaml => yaml::parse(text),
    };
    match value? {
        Value::Null => Ok(Map::new().into()),
        map @ Value::Object(_) => Ok(map),
        _ => Err(Fault { line: Some(1), cause: "the file must hold a map of settings".to_owned() }),
    }
}

pub(crate) fn uses(text: &str, leniency: Leniency) -> bool {
    match leniency {
        Leniency::Bom => text.starts_with(BYTE_ORDER_MARK),
        _ => json::needs(text.trim_start_matches(BYTE_ORDER_MARK), leniency),
    }
}

/// The text that means `wanted` and differs least from `text`, which means `current`.
/// None if no edit reads back as exactly that.
pub(crate) fn edit(format: HostFormat, text: &str, current: &Value, wanted: &Value) -> Option<String> {
    let mut edits = Vec::new();
    compare(&[], current, wanted, &mut edits);
    if edits.is_empty() {
        return Some(text.to_owned());
    }
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    // The libraries get the plainest form: no mark, one kind of line end, and one at the end.
    let mut plain = body.replace("\r\n", "\n");
    if !plain.is_empty() && !plain.ends_with('\n') {
        plain.push('\n');
    }
    let apply = |edits: &[Edit<'_>]| match format {
        HostFormat::Json => json::apply(&plain, edits),
        HostFormat::Toml => toml::apply(&plain, edits),
        HostFormat::Yaml => yaml::apply(&plain, edits),
    };
    let mut edited = apply(&edits)?;
    // toml_edit gathers dotted keys that stood apart; that is not ours to change.
    let unedited = apply(&[])?;
    if unedited != plain {
        edited = diffy::merge(&unedited, &plain, &edited).ok()?;
    }
    let edited = format!("{}{}", &text[..text.len() - body.len()], with_line_ends_of(body, &plain, &edited));
    (parse(format, &edited).ok()? == *wanted).then_some(edited)
}

pub(crate) fn get<'a>(value: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

fn compare<'a>(path: &[Step], old: &Value, new: &'a Value, edits: &mut Vec<Edit<'a>>) {
    let edit = |step, value| Edit { parent: path.to_vec(), step, value };
    let descend = |step: Step, old: Option<&Value>, new: &'a Value, edits: &mut Vec<Edit<'a>>| match old {
        Some(old) if old == new => {}
        Some(old) if is_edited_within(old, new) => compare(&[path, &[step]].concat(), old, new, edits),
        _ => edits.push(edit(step, Some(new))),
    };
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            // Additions go first, so that a map is never empty in between.
            new.iter().for_each(|(key, value)| descend(Step::Key(key.clone()), old.get(key), value, edits));
            let gone = old.keys().filter(|key| !new.contains_key(*key));
            edits.extend(gone.map(|key| edit(Step::Key(key.clone()), None)));
        }
        (Value::Array(old), Value::Array(new)) => {
            let (mut rest, mut gone) = (new.iter().peekable(), Vec::new());
            for (index, item) in old.iter().enumerate() {
                match rest.next_if(|next| next.get("name") == item.get("name")) {
                    Some(next) => descend(Step::Index(index), Some(item), next, edits),
                    None => gone.push(index),
                }
            }
            edits.extend(rest.zip(old.len()..).map(|(item, index)| edit(Step::Index(index), Some(item))));
            edits.extend(gone.into_iter().rev().map(|index| edit(Step::Index(index), None)));
        }
        _ => {}
    }
}

/// Maps and lists of entries are edited in place. Other values are replaced whole.
fn is_edited_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(_), Value::Object(_)) => true,
        (Value::Array(old), Value::Array(_)) => old.iter().any(Value::is_object),
        _ => false,
    }
}

/// Unchanged lines get back the end that they had, and new ones get that of the first line.
fn with_line_ends_of(original: &str, plain: &str, edited: &str) -> String {
    let mut old_lines = original.split_inclusive('\n');
    let end = if old_lines.clone().next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let patch = diffy::DiffOptions::new().set_context_len(plain.len()).create_patch(plain, edited);
    let mut text = String::new();
    for line in patch.hunks().iter().flat_map(diffy::Hunk::lines) {
        match line {
            diffy::Line::Delete(_) => drop(old_lines.next()),
            diffy::Line::Context(_) => text.extend(old_lines.next()),
            diffy::Line::Insert(line) => text += line.trim_end_matches('\n'),
        }
        if !matches!(line, diffy::Line::Delete(_))
            && (matches!(line, diffy::Line::Insert(_)) || !text.ends_with('\n'))
        {
            text += end;
        }
    }
    if !original.is_empty() && !original.ends_with('\n') {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    text
}
