//! A host's file as it is now: its sections, and their entries by name.

use std::path::{Path, PathBuf};

use mcpdeck_config::{ConfigError, HostFormat, Leniency};
use serde_json::Value;

use crate::places::real_path;
use crate::targets::Target;
use crate::{disk, document, entry};

/// A file's text and meaning.
#[derive(Clone)]
pub(crate) struct Contents {
    /// None if there is no such file.
    pub text: Option<String>,
    pub document: Value,
}

pub(crate) struct HostFile {
    pub target: Target,
    pub contents: Contents,
    pub sections: Vec<Section>,
}

pub(crate) struct Section {
    pub keys: Vec<String>,
    pub project: Option<PathBuf>,
    pub takes_new_entries: bool,
    pub entries: Vec<(String, Value)>,
}

impl Contents {
    pub fn read(path: &Path, format: HostFormat) -> Result<Self, ConfigError> {
        let text = disk::read(path)?;
        let document = document::parse(format, text.as_deref().unwrap_or_default())
            .map_err(|fault| ConfigError { file: path.to_owned(), line: fault.line, cause: fault.cause })?;
        Ok(Self { text, document })
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }
}

impl HostFile {
    pub fn read(target: &Target) -> Result<Self, ConfigError> {
        let (host, contents) = (&target.host, Contents::read(&target.path, target.host.format)?);
        let mut places = vec![(host.key.clone(), target.project.clone(), true)];
        for keys in &host.more_keys {
            let Some(star) = keys.iter().position(|key| key == "*") else {
                places.push((keys.clone(), target.project.clone(), false));
                continue;
            };
            let projects = document::get(&contents.document, &keys[..star]).and_then(Value::as_object);
            // A file that came with one project does not speak for others.
            for folder in projects.into_iter().flat_map(|map| map.keys()).filter(|_| target.project.is_none())
            {
                places.push((with_project(keys, folder), Some(real_path(Path::new(folder))), true));
            }
        }
        let mut sections = Vec::new();
        for (keys, project, takes_new) in places {
            let mut entries: Vec<(String, Value)> =
                match (document::get(&contents.document, &keys), host.entry.list) {
                    (None | Some(Value::Null), _) => Vec::new(),
                    (Some(Value::Object(map)), false) => map.clone().into_iter().collect(),
                    (Some(Value::Array(items)), true) => {
                        items.iter().filter_map(|item| Some((name_of(item)?, item.clone()))).collect()
                    }
                    (_, is_list) => {
                        let key = keys.last().map_or("", String::as_str);
                        let line = contents
                            .text()
                            .lines()
                            .position(|line| line.contains(key))
                            .map(|index| index + 1);
                        let cause =
                            format!("`{key}` must be a {} of servers", if is_list { "list" } else { "map" });
                        return Err(ConfigError { file: target.path.clone(), line, cause });
                    }
                };
            let mut names = std::collections::HashSet::new();
            if let Some((name, _)) = entries.iter().find(|(name, _)| !names.insert(name)) {
                return Err(disk::problem(
                    &target.path,
                    format!("two servers are named {name:?}; rename one"),
                ));
            }
            entries.retain(|(_, entry)| entry.is_object() && !entry::is_ignored(&host.entry, entry));
            sections.push(Section {
                keys,
                project,
                takes_new_entries: takes_new && target.takes_new_entries(),
                entries,
            });
        }
        Ok(Self { target: target.clone(), contents, sections })
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Section, &str, &Value)> {
        (self.sections.iter()).flat_map(|section| {
            section.entries.iter().map(move |(name, entry)| (section, name.as_str(), entry))
        })
    }

    /// By its own switch, and by the lists that the host keeps elsewhere.
    pub fn is_enabled(&self, section: &Section, name: &str, entry: &Value) -> bool {
        let host = &self.target.host;
        let is_listed = |list: &mcpdeck_config::DisabledList| {
            let other = list
                .file
                .as_ref()
                .map(|file| Contents::read(&self.target.path.with_file_name(file), host.format));
            let document = match &other {
                Some(other) => &other.as_ref().ok()?.document,
                None => &self.contents.document,
            };
            let keys =
                with_project(&list.key, section.project.as_deref().and_then(Path::to_str).unwrap_or("*"));
            Some(match document::get(document, &keys)? {
                Value::Array(names) => names.iter().any(|listed| listed == name),
                map => map.get(name).or_else(|| map.get(name.to_lowercase()))?.get("enabled")? == false,
            })
        };
        entry::is_enabled(&host.entry, entry)
            && !host.disabled_lists.iter().any(|list| is_listed(list) == Some(true))
    }

    /// What is in the file that its host cannot read.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let used = self
            .target
            .host
            .rejects
            .iter()
            .filter(|leniency| document::uses(self.contents.text(), **leniency));
        used.map(|leniency| {
            let what = match leniency {
                Leniency::Bom => "a byte-order mark",
                Leniency::Comments => "a comment",
                Leniency::TrailingCommas => "a trailing comma",
            };
            format!(
                "{} has {what}, which {} rejects; remove it",
                self.target.path.display(),
                self.target.host.title()
            )
        })
    }
}

/// The name of an entry in a list. One of Continue's that is fetched from elsewhere has only `uses`.
pub(crate) fn name_of(item: &Value) -> Option<String> {
    item.get("name").or_else(|| item.get("uses")).map(crate::credentials::text_of)
}

pub(crate) fn entry_at<'a>(document: &'a Value, section: &[String], name: &str) -> Option<&'a Value> {
    match document::get(document, section)? {
        Value::Array(items) => items.iter().find(|item| name_of(item).as_deref() == Some(name)),
        map => map.get(name),
    }
}

fn with_project(keys: &[String], folder: &str) -> Vec<String> {
    keys.iter().map(|key| if key == "*" { folder.to_owned() } else { key.clone() }).collect()
}
