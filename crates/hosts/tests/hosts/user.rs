//! One user in a temp folder, with one host's file. A map stands where the daemon has the keychain.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mcpdeck_api::{ApiError, HostAction, HostPlan};
use mcpdeck_config::{Config, Paths};
use mcpdeck_hosts::{Deck, Job, Machine, Prepared, System, Vault};

pub const IMPORT: HostAction = HostAction::Import { pick: Vec::new(), skip: Vec::new(), sync: false };
pub const SYNC: HostAction = HostAction::Sync { door: None };

pub struct User {
    home: tempfile::TempDir,
    host: String,
    pub paths: Paths,
    pub file: PathBuf,
    pub secrets: BTreeMap<String, String>,
}

impl User {
    pub fn new(host: &str, text: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let (paths, file) = (Paths::under(&home.path().join("deck")).unwrap(), home.path().join("host-file"));
        fs::write(&file, text).unwrap();
        Self { home, host: host.to_owned(), paths, file, secrets: BTreeMap::new() }
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }

    pub fn prepare(&self, action: &HostAction) -> Result<Prepared, ApiError> {
        let path = self.paths.config_file();
        let deck = Deck {
            config: Config::parse(&fs::read_to_string(&path).unwrap_or_default(), &path).unwrap(),
            paths: self.paths.clone(),
            command: "/opt/bin/mcpdeck".into(),
            http_port: None,
            servers: Default::default(),
            last_calls: Vec::new(),
            now: 1,
        };
        let env = [("HOME".to_owned(), self.home.path().display().to_string())].into();
        let machine = Machine { system: System::Linux, env, cwd: None };
        let vault = Vault::open(self.secrets.clone().into_iter().map(|(key, value)| (key, Some(value))));
        Job::new(deck, machine, Some(&self.host), Some(&self.file))?.prepare(action, true, vault)
    }

    pub fn run(&mut self, action: &HostAction) -> HostPlan {
        let prepared = self.prepare(action).unwrap();
        self.secrets.extend(prepared.new_secrets());
        let plan = prepared.commit().unwrap();
        assert_eq!(plan.problems, [], "{}", self.text());
        plan
    }

    /// The text of all of mcpdeck's own files.
    pub fn own_files(&self) -> String {
        fn below(path: &Path) -> String {
            match fs::read_dir(path) {
                Ok(children) => children.map(|child| below(&child.unwrap().path())).collect(),
                Err(_) => fs::read_to_string(path).unwrap(),
            }
        }
        below(self.paths.data_dir())
    }
}
