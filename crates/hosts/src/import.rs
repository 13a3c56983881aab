//! Takes the servers in hosts' files into `servers.toml`. The hosts' files are only read.

use std::path::PathBuf;

use mcpdeck_api::{ApiError, FoundServer, ImportOutcome};
use mcpdeck_config::placeholder::{self, Part};
use mcpdeck_config::{Config, HostFormat, ServerDefinition, check_name};
use serde_json::{Value, json};

use crate::change::{EntryEdit, FileChange};
use crate::entry::{self, Launch};
use crate::file::{Contents, HostFile, Section, entry_at};
use crate::job::{Job, fingerprint};
use crate::ledger::Link;
use crate::standing::Standing;
use crate::targets::Role;
use crate::variables::{Syntax, Translation};
use crate::vault::REFERENCE;

const MOST_SERVERS: usize = 1000;
const LONGEST_NAME: usize = 70;

/// One direct entry.
pub(crate) struct Finding<'a> {
    file: &'a HostFile,
    section: &'a Section,
    name: &'a str,
    entry: &'a Value,
    launch: Launch,
    /// With its credentials written out. Never shown or stored.
    plain: Translation,
    credentials: usize,
    /// The server that an earlier import made of it.
    known: Option<String>,
}

pub(crate) enum Obstacle {
    /// It cannot move.
    Firm(String),
    /// It moves if it is picked.
    Soft(&'static str),
}

impl Job {
    pub(crate) fn import(&mut self, pick: &[String], skip: &[String], consent: bool) -> Result<(), ApiError> {
        let files = self.read_files(|target| target.project.is_none() || target.role != Role::Remembered)?;
        if let Some(file) =
            files.iter().find(|file| file.target.role == Role::Named && file.contents.text.is_none())
        {
            return Err(ApiError::invalid(format!("there is no file {}", file.target.path.display())));
        }
        let mut groups: Vec<Vec<Finding<'_>>> = Vec::new();
        for file in &files {
            file.warnings().for_each(|warning| self.note(warning));
            if file.entries().count() > MOST_SERVERS {
                let path = file.target.path.display();
                return Err(ApiError::invalid(format!(
                    "{path} has more than {MOST_SERVERS} servers, which is the limit"
                )));
            }
            let syntax = Syntax::of(&file.target.host, self.machine.system);
            for (section, name, entry) in file.entries() {
                match self.examine(&syntax, file, section, name, entry) {
                    Ok(Some(finding)) => match groups.iter_mut().find(|group| group[0].is_like(&finding)) {
                        Some(group) => group.push(finding),
                        None => groups.push(vec![finding]),
                    },
                    Ok(None) => {}
                    Err(reason) => {
                        self.note(format!("{name:?} stays with {}: {reason}", file.target.host.title()))
                    }
                }
            }
        }
        let is_named = |group: &[Finding<'_>], name: &String| {
            *name == group[0].id() || group.iter().any(|finding| finding.name == name)
        };
        if let Some(name) =
            pick.iter().chain(skip).find(|name| !groups.iter().any(|group| is_named(group, name)))
        {
            return Err(ApiError::invalid(format!("no server named {name:?} was found"))
                .with_hint("`mcpdeck hosts import --dry-run` lists them"));
        }
        let before = self.deck.config.clone();
        for group in &groups {
            let [is_picked, is_skipped] =
                [pick, skip].map(|names| names.iter().any(|name| is_named(group, name)));
            self.decide(group, is_picked, is_skipped, consent);
        }
        self.change_config(&before)
    }

    /// None for an entry that leads to mcpdeck.
    pub(crate) fn examine<'a>(
        &self,
        syntax: &Syntax,
        file: &'a HostFile,
        section: &'a Section,
        name: &'a str,
        entry: &'a Value,
    ) -> Result<Option<Finding<'a>>, String> {
        let launch = entry::read(&file.target.host.entry, entry)?;
        let known = match self.standing(&file.target, section, name, entry) {
            Standing::Ours(_) => return Ok(None),
            _ if self.leads_to_mcpdeck(&launch) => return Ok(None),
            Standing::Imported(link) | Standing::Unverified(link) => Some(link.server),
            Standing::Altered(_) | Standing::Direct => None,
        };
        let mut credentials = 0;
        let plain = syntax.translate(&launch, section.project.as_deref(), &self.vault, &mut |_, value| {
            credentials += 1;
            placeholder::escape(value)
        });
        Ok(Some(Finding { file, section, name, entry, launch, plain, credentials, known }))
    }

    pub(crate) fn obstacle(&self, finding: &Finding<'_>) -> Option<Obstacle> {
        let Finding { launch, plain, credentials, .. } = finding;
        if let Some(trouble) = self.vault.trouble.as_ref().filter(|_| finding.has_credentials(self)) {
            return Some(Obstacle::Firm(format!("it holds a credential, and {trouble}")));
        }
        if plain.has_secret_default {
            return Some(Obstacle::Firm(
                "a credential is the default of a variable; write it as the plain value".into(),
            ));
        }
        if let Some(flaw) = finding.translated(self, &mut |_, _| placeholder::secret("any")).flaw() {
            return Some(Obstacle::Firm(flaw));
        }
        let url = plain.definition.url.as_ref()?;
        let host = url::Url::parse(url).ok().and_then(|url| Some(url.host_str()?.to_owned()));
        let is_local = matches!(host.as_deref(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let sends_a_variable =
            plain.definition.placeholders().any(|(_, part)| matches!(part, Part::Env { .. }));
        if plain.definition.headers.values().chain([url]).any(|text| text.contains("$${"))
            && *credentials == 0
        {
            Some(Obstacle::Soft("it has a variable that mcpdeck would send as it stands"))
        } else if launch.logs_in || !(is_local || sends_a_variable || *credentials > 0) {
            Some(Obstacle::Soft(
                "its host may log in to it by itself; if you pick it, run `mcpdeck login` when it asks",
            ))
        } else {
            None
        }
    }

    fn decide(&mut self, group: &[Finding<'_>], is_picked: bool, is_skipped: bool, consent: bool) {
        let first = &group[0];
        let known = group.iter().find_map(|finding| finding.known.clone());
        let is_settled = group.iter().all(|finding| finding.known.is_some());
        let is_foreign = group.iter().any(|finding| finding.file.target.project.is_some());
        let obstacle = group.iter().find_map(|finding| self.obstacle(finding)).filter(|_| !is_settled);
        let optional = !is_settled && !matches!(obstacle, Some(Obstacle::Firm(_)));
        let mut refusal = match obstacle {
            Some(Obstacle::Firm(reason)) => Some(reason),
            Some(Obstacle::Soft(reason)) if !is_picked && known.is_none() => Some(reason.to_owned()),
            _ => (is_skipped && optional).then(|| "you left it out".to_owned()),
        };
        if refusal.is_none() && is_foreign && !is_settled {
            let question = "A project's file is someone else's code. Import the servers above from it?";
            self.plan.question = Some(question.to_owned());
            refusal = (!consent).then(|| "it comes from a project's file, and you did not agree".to_owned());
        }
        let enabled =
            group.iter().any(|finding| finding.file.is_enabled(finding.section, finding.name, finding.entry));
        let (name, shown, outcome, note) = match (refusal, known.or_else(|| self.same_server(first))) {
            (Some(reason), _) => {
                let shown = first.translated(self, &mut |_, _| "[redacted]".to_owned());
                (first.name.to_owned(), shown, ImportOutcome::Direct, Some(reason))
            }
            (None, Some(name)) => {
                let outcome = if is_settled { ImportOutcome::Known } else { ImportOutcome::Merged };
                // servers.toml may have the credential written out.
                let concealed = first.translated(self, &mut |_, _| "[redacted]".to_owned());
                (name, concealed, outcome, None)
            }
            (None, None) => {
                let name = self.free_name(first);
                let mut vault = self.vault.clone();
                let definition = first
                    .translated(self, &mut |key, value| placeholder::secret(&vault.keep(&name, key, value)));
                let definition = ServerDefinition { enabled, hosts: Some(Vec::new()), ..definition };
                let note = (name != first.name).then(|| match self.server(first.name) {
                    Some(_) => format!(
                        "another server named {:?} differs, so they stay two; its host keeps the old name",
                        first.name
                    ),
                    None => "its name was adjusted; its host keeps the old one".to_owned(),
                });
                self.vault = vault;
                self.deck.config.servers.insert(name.clone(), definition.clone());
                (name, definition, ImportOutcome::New, note)
            }
        };
        let mut hosts: Vec<String> =
            group.iter().map(|finding| finding.file.target.host.name.clone()).collect();
        hosts.dedup();
        if outcome != ImportOutcome::Direct {
            group
                .iter()
                .filter(|finding| finding.known.is_none())
                .for_each(|finding| self.adopt(finding, &name));
        }
        let ServerDefinition { command, args, env, url, headers, cwd, project, .. } = shown;
        let (id, project, credentials) = (first.id(), project.map(PathBuf::from), first.credentials);
        self.plan.servers.push(FoundServer {
            name,
            command,
            args,
            env,
            url,
            headers,
            cwd,
            enabled,
            project,
            id,
            hosts,
            outcome,
            optional,
            credentials,
            note,
        });
    }

    fn adopt(&mut self, finding: &Finding<'_>, server: &str) {
        let (target, host) = (&finding.file.target, &finding.file.target.host.name);
        // The entry stood for another server before it was changed.
        let earlier = self
            .ledger
            .link(&target.path, &finding.section.keys, finding.name)
            .map(|link| link.server.clone());
        let earlier =
            earlier.and_then(|name| self.deck.config.servers.get_mut(&name).filter(|_| name != server));
        earlier
            .and_then(|earlier| earlier.hosts.as_mut())
            .into_iter()
            .for_each(|hosts| hosts.retain(|chosen| chosen != host));

        let definition = &mut self.deck.config.servers[server];
        // It must go on working here. The hosts in which it is off keep their switch.
        let is_on = finding.file.is_enabled(finding.section, finding.name, finding.entry);
        if is_on && !std::mem::replace(&mut definition.enabled, true) {
            let links = self.ledger.files.values_mut().flat_map(|record| &mut record.links);
            links.filter(|link| link.server == server).for_each(|link| link.was_disabled = false);
        }
        if !definition.is_chosen_for(host) {
            definition.hosts.get_or_insert_default().push(host.clone());
        }
        let (mut vault, keys) = (self.vault.clone(), definition.secret_keys());
        let original = self.vault.conceal(&finding.launch_keys(), &[], &mut |name, value| {
            let own = keys.iter().find(|key| vault.get(key) == Some(value));
            own.map_or_else(|| vault.keep(server, name, value), |key| key.to_string())
        });
        let link = Link {
            section: finding.section.keys.clone(),
            name: finding.name.to_owned(),
            server: server.to_owned(),
            original: Some(original),
            fingerprint: fingerprint(definition),
            passed: finding.plain.passed.clone(),
            written: None,
            was_disabled: !definition.enabled,
        };
        self.vault = vault;
        self.link(target, link);
    }

    fn same_server(&self, finding: &Finding<'_>) -> Option<String> {
        let is_same = |definition: &ServerDefinition| {
            let mut launch = launch_of(definition);
            crate::credentials::each_text(&mut launch, "", "", &mut |_, _, text| {
                let value = |groups: &regex::Captures<'_>| {
                    self.vault.get(&groups[1]).map_or(groups[0].to_owned(), placeholder::escape)
                };
                *text = REFERENCE.replace_all(&crate::credentials::text_of(text), value).into();
            });
            launch == launch_of(&finding.plain.definition)
                && self.project_of(definition) == finding.section.project
        };
        let servers = &self.deck.config.servers;
        let mut namesake_first = servers.get_key_value(finding.name).into_iter().chain(servers);
        namesake_first.find(|(_, definition)| is_same(definition)).map(|(name, _)| name.clone())
    }

    fn free_name(&self, finding: &Finding<'_>) -> String {
        let cleaned: String =
            finding.name.chars().filter(|character| !character.is_control()).take(LONGEST_NAME).collect();
        let cleaned = cleaned.trim_start_matches(['-', '.', ' ']).trim();
        let stem = [finding.name, cleaned, "server"]
            .into_iter()
            .find(|name| check_name(name).is_ok())
            .unwrap_or_default();
        let folder = finding.section.project.as_ref().and_then(|folder| folder.file_name()?.to_str());
        let origin = folder.unwrap_or(&finding.file.target.host.name);
        let numbered =
            (2..).map(|number| format!("{}-{number}", if cleaned.is_empty() { stem } else { cleaned }));
        let mut names = [stem.to_owned(), format!("{stem}-{origin}")].into_iter().chain(numbered);
        names
            .find(|name| self.server(name).is_none() && check_name(name).is_ok())
            .expect("the numbers do not end")
    }

    fn change_config(&mut self, before: &Config) -> Result<(), ApiError> {
        let path = self.deck.paths.config_file();
        let contents = Contents::read(&path, HostFormat::Toml).map_err(ApiError::invalid)?;
        let (section, defaults) = (vec!["servers".to_owned()], json!(ServerDefinition::default()));
        let mut change = FileChange::of_config(path, contents.clone());
        for (name, definition) in
            self.deck.config.servers.iter().filter(|(name, new)| before.servers.get(*name) != Some(new))
        {
            let old = entry_at(&contents.document, &section, name).cloned();
            let mut new = old.clone().unwrap_or_else(|| {
                let fields = json!(definition).as_object().cloned().unwrap_or_default();
                fields.into_iter().filter(|(key, value)| defaults.get(key) != Some(value)).collect()
            });
            if let Some(hosts) = &definition.hosts {
                new["hosts"] = json!(hosts);
            }
            if let Some(enabled) = new.get_mut("enabled") {
                *enabled = definition.enabled.into();
            }
            change.edits.push(EntryEdit::new(&section, name, old, Some(new)));
        }
        self.changes.push(change);
        Ok(())
    }
}

impl Finding<'_> {
    fn id(&self) -> String {
        crate::short_hash(&format!("{:?}", (&self.file.target.path, &self.section.keys, self.name)))
    }

    fn is_like(&self, other: &Self) -> bool {
        // The same command is another server if its host feeds it from elsewhere, as with `envFile`.
        let sources = |finding: &Self| -> Vec<Value> {
            let shape = &finding.file.target.host.entry;
            let keys = shape.env_sources.iter().filter(|_| entry::has_env_source(shape, finding.entry));
            keys.filter_map(|key| finding.entry.get(key).cloned()).collect()
        };
        self.plain.definition == other.plain.definition
            && (self.name == other.name || sources(self) == sources(other))
    }

    fn launch_keys(&self) -> Value {
        entry::with_launch_of(&self.file.target.host.entry, &json!({}), self.entry)
    }

    /// In the settings of a login too, which are no part of the definition.
    fn has_credentials(&self, job: &Job) -> bool {
        let mut count = self.credentials;
        job.vault.conceal(&self.launch_keys(), &[], &mut |_, _| {
            count += 1;
            String::new()
        });
        count > 0
    }

    fn translated(&self, job: &Job, replace: &mut dyn FnMut(&str, &str) -> String) -> ServerDefinition {
        let syntax = Syntax::of(&self.file.target.host, job.machine.system);
        syntax.translate(&self.launch, self.section.project.as_deref(), &job.vault, replace).definition
    }
}

fn launch_of(definition: &ServerDefinition) -> Value {
    let ServerDefinition { command, args, env, cwd, url, headers, .. } = definition;
    json!([command, args, env, cwd, url, headers])
}
