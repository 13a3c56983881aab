//! One command, from what it knows to what it will change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use mcpdeck_api::{ApiError, Door, Endpoint, HostAction, HostPlan};
use mcpdeck_config::ProfileDefinition;
use mcpdeck_config::{Config, Paths, ServerDefinition};

use crate::catalog::{Host, catalog};
use crate::change::FileChange;
use crate::commit::Prepared;
use crate::file::HostFile;
use crate::ledger::{Ledger, Link, Record};
use crate::places::Machine;
use crate::targets::{self, Role, Target};
use crate::vault::Vault;

/// The running mcpdeck, as hosts meet it.
pub struct Deck {
    pub paths: Paths,
    pub config: Config,
    /// The `mcpdeck` binary.
    pub command: PathBuf,
    pub http_port: Option<u16>,
    pub servers: HashMap<String, ServerFacts>,
    /// When each client last called, by its name.
    pub last_calls: Vec<(String, i64)>,
    pub now: i64,
}

#[derive(Default)]
pub struct ServerFacts {
    pub is_modern: bool,
    pub tool_count: usize,
    /// Needed only if [`Job::needs_endpoints`] says so.
    pub endpoint: Option<Endpoint>,
}

pub struct Job {
    pub deck: Deck,
    /// Each profile as if it were a server, which only the hosts that it names get.
    pub(crate) profiles: IndexMap<String, ServerDefinition>,
    pub(crate) machine: Machine,
    pub(crate) hosts: Vec<Arc<Host>>,
    pub(crate) targets: Vec<Target>,
    /// The user named the host or the file.
    pub(crate) is_named: bool,
    pub(crate) vault: Vault,
    /// As it will be after the command.
    pub(crate) ledger: Ledger,
    pub(crate) plan: HostPlan,
    pub(crate) changes: Vec<FileChange>,
}

impl Job {
    pub fn new(
        deck: Deck,
        machine: Machine,
        host: Option<&str>,
        file: Option<&Path>,
    ) -> Result<Self, ApiError> {
        let (hosts, ledger) = (catalog(&deck.config), Ledger::load(&deck.paths.host_ledger())?);
        let as_server = |(name, profile): (&String, &ProfileDefinition)| {
            (
                name.clone(),
                ServerDefinition { hosts: Some(profile.hosts.clone()), ..ServerDefinition::default() },
            )
        };
        Ok(Self {
            targets: targets::find(&hosts, &machine, &ledger, host, file)?,
            is_named: host.is_some() || file.is_some(),
            vault: Vault::default(),
            plan: HostPlan::default(),
            changes: Vec::new(),
            profiles: deck.config.profiles.iter().map(as_server).collect(),
            deck,
            machine,
            hosts,
            ledger,
        })
    }

    pub fn needs_endpoints(&self, action: Option<&HostAction>) -> bool {
        !self.ledger.doors.is_empty() || action == Some(&HostAction::Sync { door: Some(Door::Http) })
    }

    /// Plans the command, and changes nothing. `consent` answers the plan's question with yes.
    pub fn prepare(mut self, action: &HostAction, consent: bool, vault: Vault) -> Result<Prepared, ApiError> {
        self.vault = vault;
        let ledger_before = self.ledger.clone();
        let (command, undone) = match action {
            HostAction::Import { pick, skip, sync } => {
                self.import(pick, skip, consent)?;
                if *sync {
                    let question = self.plan.question.take();
                    self.sync(None, false)?;
                    self.plan.question = question;
                }
                ("import", None)
            }
            HostAction::Sync { door } => ("sync", self.sync(*door, consent).map(|()| None)?),
            HostAction::Eject => ("eject", self.eject(consent).map(|()| None)?),
            HostAction::Undo => ("undo", self.undo()?),
        };
        Prepared::new(self, command, ledger_before, undone)
    }

    /// The files that can be read. The others become problems of the plan, or its error if only they were asked for.
    pub(crate) fn read_files(&mut self, wanted: impl Fn(&Target) -> bool) -> Result<Vec<HostFile>, ApiError> {
        let mut files = Vec::new();
        for target in self.targets.iter().filter(|target| wanted(target)) {
            match HostFile::read(target) {
                Ok(file) => files.push(file),
                Err(error) if self.plan.problems.contains(&error) => {}
                Err(error) => self.plan.problems.push(error),
            }
        }
        match self.plan.problems.first() {
            Some(error) if self.is_named && files.is_empty() => {
                Err(ApiError::invalid(error).with_hint("mend the file and try again; it was left as it is"))
            }
            _ => Ok(files),
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.plan.notes.contains(&note) {
            self.plan.notes.push(note);
        }
    }

    pub(crate) fn server(&self, name: &str) -> Option<&ServerDefinition> {
        self.deck.config.servers.get(name).or(self.profiles.get(name))
    }

    pub(crate) fn project_of(&self, definition: &ServerDefinition) -> Option<PathBuf> {
        definition
            .project
            .as_ref()
            .map(|folder| crate::places::real_path(&self.machine.absolute(Path::new(folder))))
    }

    pub(crate) fn link(&mut self, target: &Target, link: Link) {
        let record = self.ledger.files.entry(target.path.clone()).or_insert_with(|| Record {
            host: target.host.name.clone(),
            project: target.project.clone(),
            is_apart: target.project.is_some() || target.role == Role::Further,
            ..Record::default()
        });
        record.put(link);
    }
}

pub(crate) fn fingerprint(definition: &ServerDefinition) -> String {
    crate::short_hash(&serde_json::json!(definition.launch_settings()).to_string())
}
