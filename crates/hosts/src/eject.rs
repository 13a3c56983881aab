//! Gives a host direct entries again, so that it works without mcpdeck.

use indexmap::IndexMap;
use mcpdeck_api::ApiError;
use mcpdeck_config::placeholder::{self, Part};
use mcpdeck_config::{ServerDefinition, Transport};
use serde_json::{Value, json};

use crate::catalog::Host;
use crate::change::FileChange;
use crate::entry::{self, Launch};
use crate::job::{Job, fingerprint};
use crate::ledger::Link;
use crate::standing::Standing;
use crate::vault;

impl Job {
    pub(crate) fn eject(&mut self, consent: bool) -> Result<(), ApiError> {
        let mut with_secrets = Vec::new();
        for file in self.read_files(|_| true)? {
            let (target, host, path) = (&file.target, &file.target.host, file.target.path.display());
            let mut change = FileChange::of_host(&file, &self.ledger);
            for (section, name, entry) in file.entries() {
                let direct = match self.standing(target, section, name, entry) {
                    Standing::Ours(_) if !target.is_writable() => {
                        Err(format!("a project's file is written only when it is named: add `--file {path}`"))
                    }
                    Standing::Ours(link) => {
                        self.direct_launch(host, &link).map(|concealed| (link, concealed))
                    }
                    Standing::Altered(_) => Err("it was edited by hand; sync it first".to_owned()),
                    _ => continue,
                };
                let revealed = direct.and_then(|(link, concealed)| {
                    let needs_secrets = vault::reveal(&concealed, |_| None).is_err();
                    let launch = vault::reveal(&concealed, |key| self.vault.get(key)).map_err(|key| {
                        self.vault
                            .trouble
                            .clone()
                            .unwrap_or_else(|| format!("the secret {key:?} is not in the keychain"))
                    })?;
                    if needs_secrets && !with_secrets.contains(&path.to_string()) {
                        with_secrets.push(path.to_string());
                    }
                    match needs_secrets && !consent {
                        true => Err("it needs a secret in plain text, and you did not agree".to_owned()),
                        false => Ok((link, concealed, launch)),
                    }
                });
                match revealed {
                    Ok((link, concealed, launch)) => {
                        if self.server(&link.server).is_some_and(|server| server.sandbox.is_some()) {
                            self.note(format!(
                                "{:?} has no sandbox when a host starts it itself",
                                link.server
                            ));
                        }
                        let after = entry::with_launch_of(&host.entry, entry, &launch);
                        change.edits.push(self.edit_of(&link, Some(entry.clone()), Some(after)));
                        let fingerprint = self.server(&link.server).map(fingerprint).unwrap_or_default();
                        self.link(
                            target,
                            Link { original: Some(concealed), written: None, fingerprint, ..link },
                        );
                    }
                    Err(reason) => {
                        self.note(format!("{name:?} in {} still needs mcpdeck: {reason}", host.title()))
                    }
                }
            }
            self.changes.push(change);
        }
        if !with_secrets.is_empty() {
            self.plan.question =
                Some(format!("Write secret values in plain text into {}?", with_secrets.join(", ")));
        }
        Ok(())
    }

    /// The launch keys of a direct entry, with references for its secrets.
    fn direct_launch(&self, host: &Host, link: &Link) -> Result<Value, String> {
        if self.profiles.contains_key(&link.server) {
            return Err(
                "it is a profile; take this host out of its `hosts`, sync, and eject again".to_owned()
            );
        }
        let definition = self.server(&link.server);
        if let Some(original) = link
            .original
            .as_ref()
            .filter(|_| definition.is_none_or(|now| fingerprint(now) == link.fingerprint))
        {
            return Ok(original.clone());
        }
        let definition = definition.ok_or_else(|| format!("there is no server named {:?}", link.server))?;
        let mut direct =
            entry::with_launch(&host.entry, &json!({}), &self.spelled_for(host, link, definition)?);
        // mcpdeck finds out the older transport by itself, and a host that has types must be told.
        if host.entry.http_type.is_some() && self.speaks_sse(&link.server, definition) {
            match &host.entry.http_type {
                Some(kind) if kind == "remote" => {}
                Some(kind) if kind == "streamable_http" => {
                    return Err("this host no longer speaks HTTP+SSE".to_owned());
                }
                _ => direct["type"] = "sse".into(),
            }
        }
        Ok(direct)
    }

    /// By the entries that it was imported from, or else by the usual path.
    fn speaks_sse(&self, server: &str, definition: &ServerDefinition) -> bool {
        let Some(url) = &definition.url else { return false };
        let links = self.ledger.files.values().flat_map(|record| &record.links);
        let current = fingerprint(definition);
        let originals = links.filter(|link| link.server == server && link.fingerprint == current);
        match originals.filter_map(|link| link.original.as_ref()?.get("type")).find(|kind| *kind != "remote")
        {
            Some(kind) => kind == "sse",
            None => url.split('?').next().is_some_and(|path| path.trim_end_matches('/').ends_with("/sse")),
        }
    }

    fn spelled_for(&self, host: &Host, link: &Link, definition: &ServerDefinition) -> Result<Launch, String> {
        let cwd = definition.cwd.as_ref().filter(|cwd| Some(*cwd) != definition.project.as_ref());
        match definition.transport() {
            Transport::LocalHttp => {
                return Err("only mcpdeck can both start it and reach it by URL".to_owned());
            }
            Transport::Remote if !host.entry.http => {
                return Err("this host cannot reach a server by URL".to_owned());
            }
            _ if cwd.is_some() && !host.entry.cwd => {
                return Err("this host cannot set a server's `cwd`".to_owned());
            }
            _ => {}
        }
        let spell = |text: &String| {
            let part = |part| match part {
                Part::Text(text) => Ok(placeholder::escape(text)),
                Part::Secret(key) => Ok(placeholder::secret(key)),
                Part::Port => Err("it needs a port from mcpdeck".to_owned()),
                Part::Env { name, default } => {
                    let spelling =
                        host.variables.first().filter(|spelling| default.is_none() || *spelling == "${NAME}");
                    let inside = default.map_or(name.to_owned(), |default| format!("{name}:-{default}"));
                    let passed = link.passed.get(name).cloned().flatten();
                    let text = passed.or_else(|| Some(spelling?.replace("NAME", &inside)));
                    text.map(|text| placeholder::escape(&text))
                        .ok_or(format!("this host cannot expand the variable {name}"))
                }
            };
            placeholder::parse(text)?.into_iter().map(part).collect::<Result<String, String>>()
        };
        let path = |text: &String| match text.starts_with('~') {
            true => spell(&self.machine.absolute(text.as_ref()).display().to_string()),
            false => spell(text),
        };
        let map = |map: &IndexMap<String, String>| {
            map.iter().map(|(name, text)| Ok((name.clone(), spell(text)?))).collect::<Result<_, String>>()
        };
        Ok(Launch {
            command: definition.command.as_ref().map(path).transpose()?,
            args: definition.args.iter().map(spell).collect::<Result<_, _>>()?,
            env: map(&definition.env)?,
            cwd: cwd.map(path).transpose()?,
            url: definition.url.as_ref().map(spell).transpose()?,
            headers: map(&definition.headers)?,
            ..Launch::default()
        })
    }
}
