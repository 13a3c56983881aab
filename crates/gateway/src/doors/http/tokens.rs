//! The door's bearer tokens, one for each endpoint, in a file that only the user can read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use mcpdeck_secrets::Redactor;
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use crate::services::Services;

pub(super) struct Tokens {
    file: PathBuf,
    redactor: Arc<Redactor>,
    by_name: Mutex<BTreeMap<String, String>>,
}

impl Tokens {
    /// With a file that is missing or damaged, no token works until `mcpdeck url` has made a new one.
    pub fn load(services: &Services) -> Self {
        let file = services.paths.door_tokens();
        let by_name: BTreeMap<String, String> =
            fs::read(&file).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
        services.redactor.learn(by_name.values().map(String::as_str));
        Self { file, redactor: Arc::clone(&services.redactor), by_name: Mutex::new(by_name) }
    }

    pub fn accepts(&self, name: &str, offered: &[u8]) -> bool {
        self.by_name.lock().get(name).is_some_and(|token| token.as_bytes().ct_eq(offered).into())
    }

    pub fn get_or_create(&self, name: &str) -> io::Result<String> {
        let mut by_name = self.by_name.lock();
        if !by_name.contains_key(name) {
            let mut with_new = by_name.clone();
            self.redactor.learn([with_new.entry(name.to_owned()).or_insert(crate::random_token()).as_str()]);
            self.save(&with_new)?;
            *by_name = with_new;
        }
        Ok(by_name[name].clone())
    }

    pub fn remove(&self, name: &str) {
        let mut by_name = self.by_name.lock();
        if by_name.remove(name).is_some()
            && let Err(error) = self.save(&by_name)
        {
            tracing::warn!("cannot write {}: {error}", self.file.display());
        }
    }

    fn save(&self, by_name: &BTreeMap<String, String>) -> io::Result<()> {
        mcpdeck_config::write_private(&self.file, &serde_json::to_vec_pretty(by_name)?)
    }
}
