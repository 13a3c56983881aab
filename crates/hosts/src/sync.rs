//! Gives each host the servers that are chosen for it, as entries that lead to mcpdeck.

use mcpdeck_api::{ApiError, Door, EntryState};
use mcpdeck_config::{HOME_VARIABLE, ServerDefinition, Transport};
use serde_json::Value;

use crate::change::{EntryEdit, FileChange};
use crate::entry::{self, Launch};
use crate::file::{HostFile, Section, entry_at};
use crate::job::Job;
use crate::ledger::Link;
use crate::standing::{Standing, without_token};
use crate::targets::Target;
use crate::variables::needs_a_host;

/// What a sync has to do about one entry of ours.
pub(crate) struct Task {
    pub link: Link,
    pub state: EntryState,
    pub before: Option<Value>,
    /// None takes the entry out.
    pub after: Option<Value>,
    /// Why it cannot be done.
    pub hindrance: Option<String>,
    notes: Vec<String>,
}

impl Job {
    pub(crate) fn sync(&mut self, door: Option<Door>, consent: bool) -> Result<(), ApiError> {
        let mut altered = Vec::new();
        for file in self.read_files(|_| true)? {
            let (target, title) = (&file.target, file.target.host.title());
            match door.filter(|_| target.is_writable()) {
                Some(Door::Http) if !target.host.entry.http => {
                    self.note(format!("{title} cannot use the HTTP door; its entries run `mcpdeck connect`"));
                }
                Some(door) if door != self.ledger.door(&target.host.name) => {
                    self.ledger.doors.insert(target.host.name.clone(), door);
                }
                _ => {}
            }
            let tasks = self.tasks(&file);
            if !target.is_writable() {
                if tasks.iter().any(|task| task.before != task.after) {
                    let (host, path) = (&target.host.name, target.path.display());
                    self.note(format!("a project's file is written only when it is named: `mcpdeck hosts sync {host} --file {path}`"));
                }
                continue;
            }
            file.warnings().for_each(|warning| self.note(warning));
            let mut change = FileChange::of_host(&file, &self.ledger);
            for Task { link, state, before, after, mut hindrance, notes } in tasks {
                if state == EntryState::Altered {
                    altered.push(format!("{:?} in {title}", link.name));
                    hindrance = (!consent)
                        .then(|| "it was edited by hand; `mcpdeck hosts sync` asks about it".to_owned());
                }
                if let Some(reason) = hindrance {
                    self.note(format!("{:?} in {title} is left alone: {reason}", link.name));
                    continue;
                }
                if before != after {
                    notes.into_iter().for_each(|note| self.note(note));
                    change.edits.push(self.edit_of(&link, before, after.clone()));
                }
                match after {
                    Some(_) => self.link(target, link),
                    None => self.ledger.unlink(&target.path, &link.section, &link.name),
                }
            }
            if target.project.is_some() && !change.edits.is_empty() {
                self.note(format!(
                    "{} now names this machine's mcpdeck; mind that before you commit it",
                    target.path.display()
                ));
            }
            self.changes.push(change);
        }
        if !altered.is_empty() {
            self.plan.question = Some(format!("Overwrite what was edited by hand ({})?", altered.join(", ")));
        }
        for (server, definition) in self.deck.config.servers.clone().into_iter().chain(self.profiles.clone())
        {
            for name in definition.hosts.iter().flatten() {
                if !self.hosts.iter().any(|host| host.name == *name) {
                    self.note(format!("`hosts` of {server:?} names {name:?}, which is no host; see `mcpdeck hosts list --all`"));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn edit_of(&self, link: &Link, before: Option<Value>, after: Option<Value>) -> EntryEdit {
        let keys = self.server(&link.server).into_iter().flat_map(ServerDefinition::secret_keys);
        EntryEdit {
            secret_keys: keys.map(str::to_owned).collect(),
            door_of: link.written.as_ref().map(|_| link.server.clone()),
            ..EntryEdit::new(&link.section, &link.name, before, after)
        }
    }

    pub(crate) fn tasks(&self, file: &HostFile) -> Vec<Task> {
        let (target, mut tasks) = (&file.target, Vec::new());
        for (section, name, entry) in file.entries() {
            let task = |link| self.task(target, section, link, Some(entry));
            tasks.push(match self.standing(target, section, name, entry) {
                Standing::Direct => continue,
                Standing::Imported(link) => task(link),
                Standing::Altered(link) => Task { state: EntryState::Altered, ..task(link) },
                Standing::Unverified(link) => {
                    let trouble = self
                        .vault
                        .trouble
                        .as_deref()
                        .unwrap_or("the keychain does not have it; import it again");
                    let hindrance = Some(format!("it holds a credential, and {trouble}"));
                    Task { hindrance, ..task(link) }
                }
                Standing::Ours(link) if self.ledger.link(&target.path, &section.keys, name).is_some() => {
                    task(link)
                }
                Standing::Ours(link) => self.pasted(task(link), &target.host.entry),
            });
        }
        for section in &file.sections {
            let is_gone = |link: &&Link| {
                link.section == section.keys
                    && entry_at(&file.contents.document, &section.keys, &link.name).is_none()
            };
            for link in self.ledger.links(&target.path).iter().filter(is_gone) {
                tasks.push(Task {
                    state: EntryState::Removed,
                    ..self.task(target, section, link.clone(), None)
                });
            }
        }
        for section in file.sections.iter().filter(|section| section.takes_new_entries) {
            for (server, definition) in self.deck.config.servers.iter().chain(&self.profiles) {
                let is_wanted = definition.enabled && self.belongs(server, definition, target, section);
                if is_wanted && !tasks.iter().any(|task| task.link.server == *server) {
                    tasks.extend(self.addition(file, section, server, &tasks));
                }
            }
        }
        tasks
    }

    fn belongs(
        &self,
        server: &str,
        definition: &ServerDefinition,
        target: &Target,
        section: &Section,
    ) -> bool {
        let mut profiles = self.deck.config.profiles.values();
        let comes_in_profile = profiles.any(|profile| {
            profile.hosts.contains(&target.host.name)
                && profile.servers.iter().chain(&profile.switched_off).any(|member| member == server)
        });
        !comes_in_profile
            && definition.is_chosen_for(&target.host.name)
            && self.project_of(definition) == section.project
    }

    /// An entry that we did not write is taken over only if that loses nothing.
    fn pasted(&self, task: Task, shape: &mcpdeck_config::EntryShape) -> Task {
        let variables = |entry: &Option<Value>| Some(entry::read(shape, entry.as_ref()?).ok()?.env.len());
        let (state, reason) = match self.server(&task.link.server) {
            None => (
                EntryState::Dangling,
                format!("there is no server named {:?}; add it, or remove the entry", task.link.server),
            ),
            Some(_) if variables(&task.after) < variables(&task.before) => {
                (EntryState::Direct, "it was written by hand".to_owned())
            }
            Some(_) => return task,
        };
        Task { state, hindrance: Some(reason), ..task }
    }

    fn addition(&self, file: &HostFile, section: &Section, server: &str, tasks: &[Task]) -> Option<Task> {
        let target = &file.target;
        let of_host = self
            .ledger
            .files
            .iter()
            .filter(|(path, record)| record.host == target.host.name && **path != target.path);
        let mut elsewhere = of_host.filter_map(|(_, record)| {
            Some((record, record.links.iter().find(|link| link.server == server)?))
        });
        let (name, passed) = match elsewhere.next() {
            Some((record, _)) if record.is_apart && target.role != crate::targets::Role::Named => {
                return None;
            }
            Some((_, link)) => (link.name.clone(), link.passed.clone()),
            None => (target.host.entry_name(server), Default::default()),
        };
        let is_taken = entry_at(&file.contents.document, &section.keys, &name).is_some()
            || tasks.iter().any(|task| task.link.section == section.keys && task.link.name == name);
        let link = Link {
            section: section.keys.clone(),
            name,
            server: server.to_owned(),
            passed,
            ..Link::default()
        };
        let mut task = self.task(target, section, link, None);
        if is_taken {
            let reason = format!(
                "it is the host's own, so our server {server:?} is not added; `mcpdeck hosts import` takes it over"
            );
            (task.state, task.hindrance) = (EntryState::Direct, Some(reason));
        } else if task.link.passed.is_empty() && self.server(server).is_some_and(needs_a_host) {
            let title = target.host.title();
            task.notes.push(format!("{server:?} reads variables that {title} is not known to supply; set them in your shell's profile"));
        }
        Some(task)
    }

    fn task(&self, target: &Target, section: &Section, mut link: Link, before: Option<&Value>) -> Task {
        let (shape, mut notes) = (&target.host.entry, Vec::new());
        let definition = self
            .server(&link.server)
            .filter(|definition| self.belongs(&link.server, definition, target, section));
        let after =
            definition.filter(|definition| definition.enabled || before.is_some()).map(|definition| {
                let blank = entry::blank(shape, &link.name);
                let base = before.unwrap_or(&blank);
                let launch = self
                    .through_door(target, &link, base, &mut notes)
                    .unwrap_or_else(|| self.through_connect(&link));
                let is_current = entry::read(shape, base).is_ok_and(|current| current == launch);
                let mut after =
                    if is_current { base.clone() } else { entry::with_launch(shape, base, &launch) };
                entry::forward(
                    shape,
                    &mut after,
                    link.passed.iter().filter(|(_, text)| text.is_none()).map(|(name, _)| name),
                );
                if link.was_disabled == definition.enabled {
                    entry::set_enabled(shape, &mut after, definition.enabled);
                }
                (link.written, link.was_disabled) = (Some(without_token(launch)), !definition.enabled);
                after
            });
        let state = if before == after.as_ref() { EntryState::Synced } else { EntryState::Pending };
        Task { link, state, before: before.cloned(), after, hindrance: None, notes }
    }

    fn through_connect(&self, link: &Link) -> Launch {
        let home = self.deck.paths.home().map(|home| (HOME_VARIABLE.to_owned(), home.display().to_string()));
        let passed = link.passed.iter().filter_map(|(name, text)| Some((name.clone(), text.clone()?)));
        Launch {
            command: Some(self.deck.command.display().to_string()),
            args: vec!["connect".to_owned(), link.server.clone()],
            env: passed.chain(home).collect(),
            ..Launch::default()
        }
    }

    /// None if the host uses `connect`, or this entry must.
    fn through_door(
        &self,
        target: &Target,
        link: &Link,
        entry: &Value,
        notes: &mut Vec<String>,
    ) -> Option<Launch> {
        let (server, title) = (&link.server, target.host.title());
        let facts =
            self.deck.servers.get(server).filter(|_| self.ledger.door(&target.host.name) == Door::Http);
        let endpoint = facts.and_then(|facts| facts.endpoint.as_ref());
        let reason = match endpoint {
            _ if self.ledger.door(&target.host.name) != Door::Http => return None,
            None => "the HTTP door is not open to it yet; sync again once it is",
            Some(endpoint) if target.project.is_some() && !endpoint.headers.is_empty() => {
                "the door's token never goes into a project's file"
            }
            Some(_) if !link.passed.is_empty() || entry::has_env_source(&target.host.entry, entry) => {
                "it gets variables from its host"
            }
            Some(endpoint) => {
                if !facts?.is_modern && self.server(server)?.transport() == Transport::Stdio {
                    notes.push(format!(
                        "{server:?} is not known to be a modern server; over HTTP, hosts may share one legacy process and its state"
                    ));
                }
                if self.deck.config.http.port == Some(0) {
                    notes.push(
                        "with `port = 0` the door's address changes at each start; remove that line"
                            .to_owned(),
                    );
                }
                let headers = endpoint.headers.clone().into_iter().collect();
                return Some(Launch { url: Some(endpoint.url.clone()), headers, ..Launch::default() });
            }
        };
        notes.push(format!("{:?} in {title} runs `mcpdeck connect`: {reason}", link.name));
        None
    }
}
