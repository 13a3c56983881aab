//! The hosts that mcpdeck knows: the built-in ones, and those that the user describes.

use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use mcpdeck_config::{Config, HostDescription};

use crate::short_hash;

static BUILT_IN: LazyLock<IndexMap<String, HostDescription>> =
    LazyLock::new(|| toml::from_str(include_str!("hosts.toml")).expect("the tests read it"));

#[derive(Debug)]
pub struct Host {
    pub name: String,
    description: HostDescription,
}

/// A description in `servers.toml` takes the place of a built-in one of its name.
pub fn catalog(config: &Config) -> Vec<Arc<Host>> {
    let mut descriptions = BUILT_IN.clone();
    descriptions.extend(config.hosts.clone());
    let host = |(name, mut description): (String, HostDescription)| {
        if description.key.is_empty() {
            description.key.push("mcpServers".to_owned());
        }
        if description.clients.is_empty() {
            description.clients.push(name.clone());
        }
        Arc::new(Host { name, description })
    };
    descriptions.into_iter().map(host).collect()
}

pub fn built_in() -> Vec<Arc<Host>> {
    catalog(&Config::default())
}

impl Deref for Host {
    type Target = HostDescription;

    fn deref(&self) -> &HostDescription {
        &self.description
    }
}

impl Host {
    pub fn title(&self) -> &str {
        self.description.title.as_deref().unwrap_or(&self.name)
    }

    pub fn is_client(&self, client: &str) -> bool {
        self.clients.iter().any(|start| client.to_lowercase().starts_with(&start.to_lowercase()))
    }

    pub(crate) fn restart_advice(&self) -> Option<String> {
        let step = self.restart.as_deref().unwrap_or("restart it");
        (!self.reloads).then(|| format!("{}: {step}", self.title()))
    }

    /// The name for a new entry: the server's own, as far as the host allows.
    pub(crate) fn entry_name(&self, server: &str) -> String {
        if self.reserved_names.iter().any(|reserved| reserved == server) {
            return format!("{server}-mcp");
        }
        let Some(allowed) = &self.name_characters else { return server.to_owned() };
        let is_refused = |character: char| !character.is_ascii_alphanumeric() && !allowed.contains(character);
        if !server.contains(is_refused) {
            return server.to_owned();
        }
        let words: Vec<&str> = server.split(is_refused).filter(|word| !word.is_empty()).collect();
        let stem = if words.is_empty() { "server".to_owned() } else { words.join("-") };
        // Names in another script would otherwise all come out alike.
        if server.is_ascii() { stem } else { format!("{stem}-{}", &short_hash(server)[..4]) }
    }
}
