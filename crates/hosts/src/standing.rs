//! Whose an entry is.

use std::sync::LazyLock;

use mcpdeck_config::HOME_VARIABLE;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;

use crate::entry::{self, Launch};
use crate::file::Section;
use crate::job::Job;
use crate::ledger::Link;
use crate::targets::Target;
use crate::vault;

static RUNS_CONNECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[/\\ "'])mcpdeck(?:\.exe)?["']? connect "#).expect("the tests use it")
});

pub(crate) enum Standing {
    /// It leads to mcpdeck, as we wrote it or as `mcpdeck add` printed it.
    Ours(Link),
    /// We wrote it, and someone has changed it since.
    Altered(Link),
    /// Still direct, and as it was imported.
    Imported(Link),
    /// It looks as it was imported, but its credentials cannot be compared.
    Unverified(Link),
    /// Not imported, or changed since.
    Direct,
}

impl Job {
    pub(crate) fn standing(&self, target: &Target, section: &Section, name: &str, entry: &Value) -> Standing {
        let launch = entry::read(&target.host.entry, entry).ok();
        match (self.ledger.link(&target.path, &section.keys, name), &launch) {
            (Some(link), _) if link.written.is_some() => match launch.map(without_token) == link.written {
                true => Standing::Ours(link.clone()),
                false => Standing::Altered(link.clone()),
            },
            (link, Some(launch)) if let Some(server) = self.server_behind(launch) => {
                let known = link.filter(|link| link.server == server).cloned();
                Standing::Ours(known.unwrap_or_else(|| {
                    // What else stands in its `env` is there for the server.
                    let passed = launch.env.iter().filter(|(name, _)| *name != HOME_VARIABLE);
                    let is_plain = |(name, text): &(&String, &String)| self.vault.find(name, text).is_empty();
                    Link {
                        section: section.keys.clone(),
                        name: name.to_owned(),
                        passed: passed
                            .filter(is_plain)
                            .map(|(name, text)| (name.clone(), Some(text.clone())))
                            .collect(),
                        server,
                        ..Link::default()
                    }
                }))
            }
            (Some(link @ Link { original: Some(original), .. }), Some(_))
                if self.server(&link.server).is_some() =>
            {
                let read = |entry: &Value| entry::read(&target.host.entry, entry).ok();
                let blanked = |entry: &Value| vault::reveal(entry, |_| Some("")).ok().as_ref().and_then(read);
                match vault::reveal(original, |key| self.vault.get(key)) {
                    Ok(original) if read(&original) == launch => Standing::Imported(link.clone()),
                    Err(_)
                        if blanked(original)
                            == blanked(&self.vault.conceal(entry, &[], &mut |_, _| "any".into())) =>
                    {
                        Standing::Unverified(link.clone())
                    }
                    _ => Standing::Direct,
                }
            }
            _ => Standing::Direct,
        }
    }

    /// Whether it leads to any mcpdeck, in which case importing it would make a loop.
    pub(crate) fn leads_to_mcpdeck(&self, launch: &Launch) -> bool {
        let line: Vec<&str> = launch.command.iter().chain(&launch.args).map(String::as_str).collect();
        RUNS_CONNECT.is_match(&line.join(" ")) || self.server_behind(launch).is_some()
    }

    /// The server of this mcpdeck that it leads to.
    fn server_behind(&self, launch: &Launch) -> Option<String> {
        if let Some(url) = &launch.url {
            let start = |host| Some(format!("http://{host}:{}/mcp/", self.deck.http_port?));
            let name =
                ["127.0.0.1", "localhost"].into_iter().find_map(|host| url.strip_prefix(&start(host)?))?;
            return Some(percent_decode_str(name).decode_utf8_lossy().into_owned());
        }
        let command = launch.command.as_ref()?;
        let is_ours = self.deck.command.as_os_str() == command.as_str()
            || RUNS_CONNECT.is_match(&format!("{command} connect "));
        let home = launch
            .env
            .get(HOME_VARIABLE)
            .map(|home| crate::places::real_path(&self.machine.absolute(home.as_ref())));
        match launch.args.as_slice() {
            [verb, name] if is_ours && verb == "connect" && home.as_deref() == self.deck.paths.home() => {
                Some(name.clone())
            }
            _ => None,
        }
    }
}

pub(crate) fn without_token(mut launch: Launch) -> Launch {
    launch.headers.shift_remove("Authorization");
    launch
}
