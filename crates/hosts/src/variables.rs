//! Turns a host's spelling of a launch into a definition for `servers.toml`.
//!
//! The host goes on expanding its variables: they stay in its entry as variables of `mcpdeck connect`,
//! from which the definition reads them with `${env:NAME}`.

use std::path::Path;

use indexmap::IndexMap;
use mcpdeck_config::{ServerDefinition, placeholder};
use regex::Regex;

use crate::catalog::Host;
use crate::credentials::{self, VARIABLE_MARK};
use crate::entry::Launch;
use crate::places::System;
use crate::vault::{self, Vault};

/// Starts the name of a variable that carries what only the host can expand.
const CARRIER_PREFIX: &str = "MCPDECK_";

/// How one host spells its variables.
pub(crate) struct Syntax {
    /// Each pattern, and whether it stands for an environment variable.
    patterns: Vec<(Regex, bool)>,
}

/// What `connect` needs from its host, by name: the text that the host expands, or None for a variable
/// that the host is told to pass on.
pub(crate) type Passed = IndexMap<String, Option<String>>;

pub(crate) struct Translation {
    pub definition: ServerDefinition,
    pub passed: Passed,
    /// A credential is the default of a variable, where no reference can stand.
    pub has_secret_default: bool,
}

struct Translator<'a> {
    syntax: &'a Syntax,
    vault: &'a Vault,
    project: Option<&'a Path>,
    replace: &'a mut dyn FnMut(&str, &str) -> String,
    passed: Passed,
    has_secret_default: bool,
}

impl Syntax {
    pub fn of(host: &Host, system: System) -> Self {
        let of_environment = host.variables.iter().filter_map(|text| system.select(text)).map(|spelling| {
            let default = if spelling.ends_with("NAME}") { "(?::-([^}]*))?" } else { "" };
            (regex::escape(spelling).replace("NAME", &format!("([A-Za-z_][A-Za-z0-9_]*){default}")), true)
        });
        let own = host.own_variables.iter().map(|text| (regex::escape(text).replace(r"\*", "[^}]*"), false));
        let compile = |(pattern, is_env): (String, bool)| Some((Regex::new(&pattern).ok()?, is_env));
        Self { patterns: of_environment.chain(own).filter_map(compile).collect() }
    }

    /// `replace` gives what stands in the definition for a credential, from its name and value.
    pub fn translate(
        &self,
        launch: &Launch,
        project: Option<&Path>,
        vault: &Vault,
        replace: &mut dyn FnMut(&str, &str) -> String,
    ) -> Translation {
        let mut translator = Translator {
            syntax: self,
            vault,
            project,
            replace,
            passed: Passed::new(),
            has_secret_default: false,
        };
        let previous = std::iter::once(None).chain(launch.args.iter().map(|arg| Some(arg.as_str())));
        let mut definition = ServerDefinition {
            env: launch
                .env
                .iter()
                .map(|(name, text)| (name.clone(), translator.variable(name, text)))
                .collect(),
            command: launch.command.as_ref().map(|text| translator.text("", text)),
            args: (launch.args.iter().zip(previous))
                .map(|(text, previous)| translator.text(credentials::flag_before(previous, text), text))
                .collect(),
            cwd: launch.cwd.as_ref().map(|text| translator.text("", text)),
            url: launch.url.as_ref().map(|text| translator.text("url", text)),
            headers: launch
                .headers
                .iter()
                .map(|(name, text)| (name.clone(), translator.text(name, text)))
                .collect(),
            project: project.map(|folder| folder.display().to_string()),
            ..ServerDefinition::default()
        };
        for (header, (before, name)) in &launch.header_variables {
            definition.headers.insert(header.clone(), format!("{before}${{env:{name}}}"));
            translator.passed.insert(name.clone(), None);
        }
        // So that its relative paths mean the same when no host starts it.
        if let (Some(project), Some(_)) = (&definition.project, &definition.command) {
            let project = placeholder::escape(project);
            definition.cwd = Some(match definition.cwd {
                Some(cwd) if cwd.starts_with(['$', '~']) => cwd,
                Some(cwd) => Path::new(&project).join(cwd).display().to_string(),
                None => project,
            });
        }
        Translation {
            definition,
            passed: translator.passed,
            has_secret_default: translator.has_secret_default,
        }
    }

    fn first_in<'t>(&self, text: &'t str) -> Option<(regex::Captures<'t>, bool)> {
        let found =
            self.patterns.iter().filter_map(|(pattern, is_env)| Some((pattern.captures(text)?, *is_env)));
        found.min_by_key(|(groups, _)| groups.get_match().start())
    }
}

impl Translator<'_> {
    /// A value that is all the host's to expand stays in its entry as it is.
    fn variable(&mut self, name: &str, text: &str) -> String {
        let is_name = name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        match self.syntax.first_in(text) {
            Some((groups, false)) if &groups[0] == text && is_name && !text.contains("workspaceFolder") => {
                format!("${{env:{}}}", self.pass(name, text))
            }
            _ => self.text(name, text),
        }
    }

    fn text(&mut self, name: &str, mut rest: &str) -> String {
        let (mut marked, mut placeholders) = (String::new(), Vec::new());
        while let Some((groups, is_env)) = self.syntax.first_in(rest) {
            let found = groups.get_match();
            marked += &rest[..found.start()];
            marked.push(VARIABLE_MARK);
            let (variable, default) = if is_env {
                self.has_secret_default |=
                    groups.get(2).is_some() && !credentials::find(name, found.as_str()).is_empty();
                let default = groups.get(2).map(|default| default.as_str());
                (
                    self.pass(&groups[1], found.as_str()),
                    default.map(|text| if self.has_secret_default { "[redacted]" } else { text }),
                )
            } else {
                let folder =
                    self.project.filter(|_| found.as_str() == "${workspaceFolder}").and_then(Path::to_str);
                (
                    self.pass(&carrier_of(found.as_str()), found.as_str()),
                    folder.filter(|folder| !folder.contains('}')),
                )
            };
            placeholders.push(format!(
                "${{env:{variable}{}}}",
                default.map(|text| format!(":-{text}")).unwrap_or_default()
            ));
            rest = &rest[found.end()..];
        }
        marked += rest;
        let spliced = vault::splice(&marked, self.vault.find(name, &marked), self.replace);
        let after = placeholders.into_iter().chain(std::iter::repeat(String::new()));
        spliced
            .split(VARIABLE_MARK)
            .zip(after)
            .map(|(text, placeholder)| text.to_owned() + &placeholder)
            .collect()
    }

    /// The name under which `connect` gets this text, expanded.
    fn pass(&mut self, wish: &str, text: &str) -> String {
        let text = Some(text.to_owned());
        let mut names =
            std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}_{number}")));
        let name = names.find(|name| self.passed.get(name).is_none_or(|known| *known == text));
        let name = name.expect("the numbers do not end");
        self.passed.insert(name.clone(), text);
        name
    }
}

/// `${input:api-key}` travels as `MCPDECK_INPUT_API_KEY`.
fn carrier_of(variable: &str) -> String {
    let words: Vec<&str> =
        variable.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = if words.is_empty() { "VALUE".to_owned() } else { words.join("_").to_uppercase() };
    format!("{CARRIER_PREFIX}{name}")
}

/// Whether it reads a variable that only a host can supply.
pub fn needs_a_host(definition: &ServerDefinition) -> bool {
    definition.placeholders().any(|(_, part)| match part {
        placeholder::Part::Env { name, default: None } => {
            name.starts_with(CARRIER_PREFIX) || definition.env.get(name) == Some(&format!("${{env:{name}}}"))
        }
        _ => false,
    })
}
