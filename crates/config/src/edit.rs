//! Reads and edits the file, keeping comments, order, line ends, permissions and symlinks.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use atomic_write_file::AtomicWriteFile;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::model::Config;
use crate::parse::{ConfigError, FORMAT_VERSION, check_name};
use crate::paths::{create_private_dir, link_target, write_private};
use crate::server::ServerDefinition;

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, Clone)]
pub struct ConfigFile {
    path: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Broken(#[from] ConfigError),
    #[error("{0}")]
    Invalid(String),
    #[error("there is already a server named {0:?}")]
    Exists(String),
    #[error("there is no server named {0:?}")]
    Missing(String),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

impl ConfigFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's text; a file that does not exist is empty.
    pub fn read(&self) -> Result<String, ConfigError> {
        let mut text = String::new();
        let cause = match fs::File::open(&self.path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text))
        {
            Ok(length) if length as u64 > MAX_FILE_BYTES => "the file is larger than 4 MiB".to_owned(),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                "the file is not UTF-8; save it as UTF-8".to_owned()
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => error.to_string(),
            _ => return Ok(text),
        };
        Err(ConfigError { file: self.path.clone(), line: None, cause })
    }

    pub fn add(&self, name: &str, definition: &ServerDefinition) -> Result<(), EditError> {
        check_name(name).map_err(EditError::Invalid)?;
        check(name, definition)?;
        self.edit(|config, document| {
            if config.servers.contains_key(name) {
                return Err(EditError::Exists(name.to_owned()));
            }
            let mut table = Table::new();
            apply(&mut table, &ServerDefinition::default(), definition);
            servers_of(document).insert(name, Item::Table(table));
            Ok(())
        })
    }

    /// Touches only the keys whose values differ.
    pub fn update(&self, name: &str, definition: &ServerDefinition) -> Result<(), EditError> {
        check(name, definition)?;
        self.edit(|config, document| {
            let table = servers_of(document).get_mut(name).and_then(Item::as_table_like_mut);
            let (table, old) =
                table.zip(config.servers.get(name)).ok_or_else(|| EditError::Missing(name.to_owned()))?;
            apply(table, old, definition);
            Ok(())
        })
    }

    pub fn remove(&self, name: &str) -> Result<(), EditError> {
        self.edit(|_, document| {
            let removed =
                servers_of(document).remove(name).ok_or_else(|| EditError::Missing(name.to_owned()))?;
            if let Some(table) = removed.as_table() {
                keep_detached_comments(document, table);
            }
            Ok(())
        })
    }

    fn edit(
        &self,
        change: impl FnOnce(&Config, &mut DocumentMut) -> Result<(), EditError>,
    ) -> Result<(), EditError> {
        let old = self.read()?;
        let config = Config::parse(&old, &self.path)?;
        let mut document: DocumentMut =
            old.parse().map_err(|_| EditError::Invalid("the file is not TOML".to_owned()))?;
        if document.is_empty() {
            // Comments in a file that has nothing else stay at its top.
            let comments = document.trailing().as_str().unwrap_or_default().to_owned();
            document = format!(
                "{comments}{}version = {FORMAT_VERSION}\n",
                if comments.is_empty() { "" } else { "\n" }
            )
            .parse()
            .expect("comments and one key are TOML");
        }
        change(&config, &mut document)?;

        let mut new = document.to_string();
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if old.starts_with(BYTE_ORDER_MARK) && !new.starts_with(BYTE_ORDER_MARK) {
            new.insert_str(0, BYTE_ORDER_MARK);
        }
        Config::parse(&new, &self.path)?;
        self.write(&new).map_err(|source| EditError::Write { path: self.path.clone(), source })
    }

    fn write(&self, text: &str) -> io::Result<()> {
        let target = link_target(&self.path);
        if !target.exists() {
            create_private_dir(target.parent().unwrap_or(Path::new(".")))?;
            return write_private(&target, text.as_bytes());
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    }
}

fn check(name: &str, definition: &ServerDefinition) -> Result<(), EditError> {
    definition.check().map_err(|flaw| EditError::Invalid(format!("server {name:?}: {}", flaw.reason)))
}

fn servers_of(document: &mut DocumentMut) -> &mut dyn TableLike {
    let implicit = || {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    };
    document
        .entry("servers")
        .or_insert_with(implicit)
        .as_table_like_mut()
        .expect("the file was parsed as a config")
}

fn apply(table: &mut dyn TableLike, old: &ServerDefinition, new: &ServerDefinition) {
    let [old, new, defaults] = [old, new, &ServerDefinition::default()].map(values_of);
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        table.remove(key);
    }
    for (key, value) in new.iter().filter(|(key, value)| !same(old.get(key), value)) {
        if same(defaults.get(key), value) && !table.contains_key(key) {
            continue;
        }
        match (table.get_mut(key).and_then(Item::as_table_like_mut), value) {
            (Some(existing), Value::InlineTable(entries)) => replace_entries(existing, entries),
            _ => set(table, key, value),
        }
    }
}

fn values_of(definition: &ServerDefinition) -> InlineTable {
    toml_edit::ser::to_document(definition).expect("a definition is a table").into_table().into_inline_table()
}

fn same(old: Option<&Value>, new: &Value) -> bool {
    old.is_some_and(|old| old.to_string().trim() == new.to_string().trim())
}

fn replace_entries(table: &mut dyn TableLike, entries: &InlineTable) {
    let gone: Vec<String> =
        table.iter().map(|(key, _)| key.to_owned()).filter(|key| !entries.contains_key(key)).collect();
    for key in gone {
        table.remove(&key);
    }
    for (key, value) in entries {
        let old = table.get(key).and_then(Item::as_value);
        if !same(old, value) && (value.as_str().is_none() || old.and_then(Value::as_str) != value.as_str()) {
            set(table, key, value);
        }
    }
}

/// Replaces a value and keeps the comment behind it.
fn set(table: &mut dyn TableLike, key: &str, value: &Value) {
    let mut value = value.clone();
    value.decor_mut().clear();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(existing) => {
            *value.decor_mut() = mem::take(existing.decor_mut());
            *existing = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// A comment directly above a table is about that table. One that a blank line sets apart is not, and stays.
fn keep_detached_comments(document: &mut DocumentMut, removed: &Table) {
    let above = prefix_of(removed).replace("\r\n", "\n");
    let Some((detached, _)) = above.rsplit_once("\n\n").filter(|(detached, _)| detached.contains('#')) else {
        return;
    };
    let mut positions = Vec::new();
    each_table(document, &mut |table| positions.extend(table.position().filter(|_| !table.is_implicit())));
    match positions.into_iter().filter(|position| Some(*position) > removed.position()).min() {
        Some(next) => each_table(document, &mut |table| {
            if table.position() == Some(next) {
                let prefix = format!("{detached}\n{}", prefix_of(table));
                table.decor_mut().set_prefix(prefix);
            }
        }),
        None => {
            let trailing = format!("{detached}\n{}", document.trailing().as_str().unwrap_or_default());
            document.set_trailing(trailing);
        }
    }
}

fn prefix_of(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

fn each_table(table: &mut Table, visit: &mut dyn FnMut(&mut Table)) {
    visit(table);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => each_table(inner, visit),
            Item::ArrayOfTables(tables) => tables.iter_mut().for_each(|inner| each_table(inner, visit)),
            _ => {}
        }
    }
}
