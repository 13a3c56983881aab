//! One server's entry in a host's file. The keys that say how the server is reached are ours to
//! replace; all others are the host's and stay.

use indexmap::IndexMap;
use mcpdeck_config::{EntryShape, Switch};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::document;

const URL_KEYS: [&str; 3] = ["httpUrl", "serverUrl", "url"];
const LOGIN_KEYS: [&str; 5] = ["oauth", "auth", "authProviderType", "oauth_resource", "scopes"];
const BEARER_VARIABLE: &str = "bearer_token_env_var";
const HEADER_VARIABLES: &str = "env_http_headers";

/// How a host reaches a server, in the host's own spelling.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Launch {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: IndexMap<String, String>,
    pub cwd: Option<String>,
    pub url: Option<String>,
    pub headers: IndexMap<String, String>,
    /// Headers whose values the host takes from variables: the text before the value, and the variable.
    pub header_variables: IndexMap<String, (String, String)>,
    /// The entry has settings for the host's own login.
    pub logs_in: bool,
}

/// The error says why this is no server that mcpdeck can run.
pub(crate) fn read(shape: &EntryShape, entry: &Value) -> Result<Launch, String> {
    // Cline's CLI nests the same keys under `transport`, and Zed once did under `command`.
    let is_complete =
        |nested: &&Value| ["command", "url", "path"].iter().any(|key| nested.get(key).is_some());
    let fields =
        ["transport", "command"].iter().filter_map(|key| entry.get(key)).find(is_complete).unwrap_or(entry);
    let field = |key: &str| fields.get(key).filter(|value| !value.is_null() && *value != "");
    if let Some(kind @ ("ws" | "websocket")) = field("type").and_then(Value::as_str) {
        return Err(format!("mcpdeck does not speak its transport, `{kind}`"));
    }
    let mut launch = Launch::default();
    if let Some(command) = field(&shape.command).or_else(|| field("path")) {
        let mut words =
            if command.is_array() { texts(command, "command")? } else { vec![text(command, "command")?] };
        words.extend(field("args").map(|args| texts(args, "args")).transpose()?.unwrap_or_default());
        let mut words = words.into_iter();
        launch.command = Some(words.next().ok_or("its `command` is empty")?);
        launch.args = words.collect();
        launch.env = text_map(field(&shape.env), &shape.env)?;
        // A nested one goes with its nest, so it cannot stay for the host to apply.
        let is_nested = !std::ptr::eq(fields, entry);
        launch.cwd =
            field("cwd").filter(|_| shape.cwd || is_nested).map(|cwd| text(cwd, "cwd")).transpose()?;
    } else if let Some(url) = [shape.url.as_str()].into_iter().chain(URL_KEYS).find_map(field) {
        launch.url = Some(text(url, "url")?);
        launch.headers = text_map(document::get(fields, &shape.headers), "headers")?;
        let from_variables = text_map(field(HEADER_VARIABLES), HEADER_VARIABLES)?.into_iter();
        launch.header_variables =
            from_variables.map(|(header, name)| (header, (String::new(), name))).collect();
        if let Some(name) = field(BEARER_VARIABLE) {
            launch
                .header_variables
                .insert("Authorization".into(), ("Bearer ".into(), text(name, BEARER_VARIABLE)?));
        }
        launch.logs_in = LOGIN_KEYS.iter().any(|key| field(key).is_some_and(|value| *value != false));
    } else if entry.get("settings").is_some() {
        return Err("it belongs to an extension, which runs the server itself".to_owned());
    } else {
        return Err(format!("it has neither `{}` nor `{}`", shape.command, shape.url));
    }
    Ok(launch)
}

pub(crate) fn is_ignored(shape: &EntryShape, entry: &Value) -> bool {
    shape.ignored_types.iter().any(|kind| entry.get("type").is_some_and(|own| own == kind))
}

pub(crate) fn blank(shape: &EntryShape, name: &str) -> Value {
    let name = (shape.list || shape.named).then(|| ("name".to_owned(), name.into()));
    let defaults = shape.defaults.iter().map(|(key, value)| (key.clone(), serde_json::json!(value)));
    name.into_iter().chain(defaults).collect::<Map<_, _>>().into()
}

/// The entry with this launch in place of its own.
pub(crate) fn with_launch(shape: &EntryShape, entry: &Value, launch: &Launch) -> Value {
    let mut fields = Map::new();
    let mut set = |key: &str, value: Value| drop(fields.insert(key.to_owned(), value));
    let map = |map: &IndexMap<String, String>| serde_json::json!(map);
    let is_same_kind = read(shape, entry).is_ok_and(|old| old.command.is_some() && launch.command.is_some())
        && entry.get(&shape.command).is_some();
    let usual_type = if launch.command.is_some() { &shape.stdio_type } else { &shape.http_type };
    let kind = if is_same_kind { entry.get("type").cloned() } else { usual_type.clone().map(Value::from) };
    kind.into_iter().for_each(|kind| set("type", kind));
    match &launch.command {
        Some(command) if shape.command_line => {
            set(&shape.command, [command].into_iter().chain(&launch.args).cloned().collect())
        }
        Some(command) => {
            set(&shape.command, command.as_str().into());
            set("args", launch.args.clone().into());
        }
        None => set(&shape.url, launch.url.clone().into()),
    }
    if !launch.env.is_empty() || (is_same_kind && entry.get(&shape.env).is_some_and(Value::is_object)) {
        set(&shape.env, map(&launch.env));
    }
    launch.cwd.iter().for_each(|cwd| set("cwd", cwd.as_str().into()));
    if !launch.headers.is_empty() {
        let nest = |inner, key: &String| Value::Object(Map::from_iter([(key.clone(), inner)]));
        set(&shape.headers[0], shape.headers[1..].iter().rev().fold(map(&launch.headers), nest));
    }
    with_launch_of(shape, entry, &fields.into())
}

/// The entry with the launch keys of `other`, spelled as they are there.
pub(crate) fn with_launch_of(shape: &EntryShape, entry: &Value, other: &Value) -> Value {
    let own = [&shape.command, &shape.env, &shape.url, &shape.headers[0]].map(String::as_str);
    let common = ["type", "transport", "args", BEARER_VARIABLE, HEADER_VARIABLES];
    let is_remote = other.get(&shape.command).is_none();
    let is_launch_key = |key: &str| {
        own.iter().chain(&common).chain(&URL_KEYS).chain(&LOGIN_KEYS).any(|known| *known == key)
            || (shape.cwd && key == "cwd")
            || (is_remote && shape.forward.as_deref() == Some(key))
    };
    let mut fields = entry.as_object().cloned().unwrap_or_default();
    fields.retain(|key, _| !is_launch_key(key) || other.get(key).is_some());
    let launch = other.as_object().into_iter().flatten().filter(|(key, _)| is_launch_key(key));
    fields.extend(launch.map(|(key, value)| (key.clone(), value.clone())));
    fields.into()
}

/// Makes the host pass these variables on, if it has a list for that.
pub(crate) fn forward<'a>(
    shape: &EntryShape,
    entry: &mut Value,
    names: impl IntoIterator<Item = &'a String>,
) {
    let Some(key) = &shape.forward else { return };
    for name in names {
        let mut list = entry.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
        if !list.iter().any(|known| known == name) {
            list.push(name.as_str().into());
            entry[key] = list.into();
        }
    }
}

/// Whether the host adds to the server's environment from elsewhere.
pub(crate) fn has_env_source(shape: &EntryShape, entry: &Value) -> bool {
    let is_set = |value: &Value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty());
    shape.env_sources.iter().filter_map(|key| entry.get(key)).any(is_set)
}

pub(crate) fn is_enabled(shape: &EntryShape, entry: &Value) -> bool {
    switch_of(shape, false).is_none_or(|(key, off)| entry.get(key) != Some(&off))
}

pub(crate) fn set_enabled(shape: &EntryShape, entry: &mut Value, enabled: bool) {
    if let Some((key, value)) = switch_of(shape, enabled).filter(|_| is_enabled(shape, entry) != enabled) {
        entry[key] = value;
    }
}

fn switch_of(shape: &EntryShape, enabled: bool) -> Option<(&'static str, Value)> {
    shape.switch.map(|switch| match switch {
        Switch::Enabled => ("enabled", enabled.into()),
        Switch::Disabled => ("disabled", (!enabled).into()),
    })
}

fn text(value: &Value, key: &str) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        // Parsed, `1.10` is `1.1` and YAML's `007` is `7.0`, so the text is no longer known.
        Value::Number(number) if number.is_f64() => {
            Err(format!("its `{key}` holds a number whose spelling would be lost; put it in quotes"))
        }
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("its `{key}` holds something other than text")),
    }
}

fn texts(value: &Value, key: &str) -> Result<Vec<String>, String> {
    let items = value.as_array().ok_or_else(|| format!("its `{key}` is not a list"))?;
    items.iter().map(|item| text(item, key)).collect()
}

fn text_map(value: Option<&Value>, key: &str) -> Result<IndexMap<String, String>, String> {
    let Some(value) = value.filter(|value| !value.is_null()) else { return Ok(IndexMap::new()) };
    let map = value.as_object().ok_or_else(|| format!("its `{key}` is not a map"))?;
    let set = map.iter().filter(|(_, value)| !value.is_null());
    set.map(|(name, value)| Ok((name.clone(), text(value, key)?))).collect()
}
