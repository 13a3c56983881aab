//! Which config is in force: the file's, or the last good one while the file is broken.

use std::path::PathBuf;

use mcpdeck_config::{Config, ConfigError, ConfigFile, Paths};
use mcpdeck_secrets::Redactor;

pub(crate) struct ConfigInForce {
    pub config: Config,
    /// Why the file is not in force.
    pub error: Option<ConfigError>,
    /// What the last reading gave.
    text: Result<String, ConfigError>,
    last_good_file: PathBuf,
}

impl ConfigInForce {
    pub fn load(file: &ConfigFile, paths: &Paths) -> Self {
        let text = file.read();
        let parse = |file: &ConfigFile, text: &Result<String, ConfigError>| {
            Config::parse(text.as_ref().map_err(Clone::clone)?, file.path())
        };
        let parsed = parse(file, &text);
        let error = parsed.as_ref().err().cloned();
        let last_good = ConfigFile::new(paths.last_good_config());
        let config = parsed.or_else(|_| parse(&last_good, &last_good.read())).unwrap_or_default();
        Self { config, error, text, last_good_file: paths.last_good_config() }
    }

    pub fn was_read_as(&self, text: &Result<String, ConfigError>) -> bool {
        self.text == *text
    }

    pub fn update(&mut self, file: &ConfigFile, text: Result<String, ConfigError>) {
        match text.clone().and_then(|text| Config::parse(&text, file.path())) {
            Ok(config) => (self.config, self.error) = (config, None),
            Err(error) => self.error = Some(error),
        }
        self.text = text;
    }

    /// Keeps a good file for a daemon that starts while it is broken, without the tables that have a credential in them.
    pub fn keep_if_good(&self, redactor: &Redactor) {
        let (Ok(text), None) = (&self.text, &self.error) else { return };
        let has_credential = |text: &str| redactor.redact(text) != text;
        let to_leave_out = self
            .config
            .servers
            .iter()
            .filter(|(_, server)| has_credential(&serde_json::json!(server).to_string()));
        let text = to_leave_out.fold(text.clone(), |text, (name, _)| {
            mcpdeck_config::without_server(&text, name).unwrap_or(text)
        });
        let text = match has_credential(&serde_json::json!(self.config.export).to_string()) {
            true => mcpdeck_config::without_export(&text).unwrap_or(text),
            false => text,
        };
        if has_credential(&text) {
            let _ = std::fs::remove_file(&self.last_good_file);
        } else if ConfigFile::new(self.last_good_file.clone()).read().as_ref() != Ok(&text)
            && let Err(error) = mcpdeck_config::write_private(&self.last_good_file, text.as_bytes())
        {
            tracing::warn!("cannot write {}: {error}", self.last_good_file.display());
        }
    }
}
