//! The edits to one file, and the text that they give.

use std::path::PathBuf;
use std::sync::Arc;

use mcpdeck_config::{Config, ConfigError, HostFormat};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::catalog::Host;
use crate::disk::problem;
use crate::document;
use crate::file::{Contents, HostFile, entry_at, name_of};
use crate::ledger::{Ledger, Record};

pub(crate) struct FileChange {
    /// None for `servers.toml`.
    pub host: Option<Arc<Host>>,
    pub path: PathBuf,
    pub contents: Contents,
    pub edits: Vec<EntryEdit>,
    /// What the ledger says if the file cannot be written.
    pub record_before: Option<Record>,
    /// Undo's own result, which holds while the file is as `contents` has it.
    pub restored: Option<Contents>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EntryEdit {
    pub section: Vec<String>,
    pub name: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The secrets of its server, which may stand in it under any name.
    pub secret_keys: Vec<String>,
    /// The server whose door token may stand in it.
    pub door_of: Option<String>,
}

impl EntryEdit {
    pub fn new(section: &[String], name: &str, before: Option<Value>, after: Option<Value>) -> Self {
        Self {
            section: section.to_vec(),
            name: name.to_owned(),
            before,
            after,
            secret_keys: Vec::new(),
            door_of: None,
        }
    }
}

impl FileChange {
    pub fn of_config(path: PathBuf, contents: Contents) -> Self {
        Self { host: None, path, contents, edits: Vec::new(), record_before: None, restored: None }
    }

    pub fn of_host(file: &HostFile, ledger: &Ledger) -> Self {
        Self {
            host: Some(Arc::clone(&file.target.host)),
            record_before: ledger.files.get(&file.target.path).cloned(),
            ..Self::of_config(file.target.path.clone(), file.contents.clone())
        }
    }

    pub fn format(&self) -> HostFormat {
        self.host.as_ref().map_or(HostFormat::Toml, |host| host.format)
    }

    /// What the file becomes.
    pub fn result(&self) -> Result<Contents, ConfigError> {
        if let Some(restored) = &self.restored {
            return Ok(restored.clone());
        }
        let refused =
            || problem(&self.path, "it cannot be edited without changing other parts; edit it by hand");
        let blank = self.host.as_ref().map_or("version = 1\n", |host| &host.blank);
        let is_blank = self.contents.text().trim_start_matches('\u{feff}').trim().is_empty();
        let text = format!("{}{}", self.contents.text(), if is_blank { blank } else { "" });
        let current = if is_blank {
            document::parse(self.format(), &text).map_err(|_| refused())?
        } else {
            self.contents.document.clone()
        };
        let wanted = self.applied_to(&current)?;
        let text = document::edit(self.format(), &text, &current, &wanted).ok_or_else(refused)?;
        if self.host.is_none() {
            Config::parse(&text, &self.path)?;
        }
        Ok(Contents { text: Some(text), document: wanted })
    }

    pub fn applied_to(&self, document: &Value) -> Result<Value, ConfigError> {
        let mut wanted = document.clone();
        let is_list = self.host.as_ref().is_some_and(|host| host.entry.list);
        for EntryEdit { section, name, before, after, .. } in &self.edits {
            if entry_at(document, section, name) != before.as_ref() {
                return Err(problem(
                    &self.path,
                    format!("{name:?} changed while mcpdeck worked on it; try again"),
                ));
            }
            let entries = section.iter().try_fold(&mut wanted, |value, key| {
                (value.is_object() || value.is_null()).then(|| &mut value[key])
            });
            let entries =
                entries.ok_or_else(|| problem(&self.path, format!("`{}` must be a map", section[0])))?;
            if entries.is_null() {
                *entries = if is_list { json!([]) } else { json!({}) };
            }
            match (entries, after.clone()) {
                (Value::Object(map), Some(entry)) => drop(map.insert(name.clone(), entry)),
                (Value::Object(map), None) => drop(map.shift_remove(name)),
                (Value::Array(items), after) => {
                    let at = items.iter().position(|item| name_of(item).as_ref() == Some(name));
                    items.splice(at.map_or(items.len()..items.len(), |at| at..at + 1), after);
                }
                _ => return Err(problem(&self.path, "its servers are neither a map nor a list")),
            }
        }
        Ok(wanted)
    }
}
