//! What a host's config file looks like. The built-in hosts and `[hosts.NAME]` share this form.

use serde::Deserialize;

/// A path may start with `~`, `$APP` or another `$VARIABLE`, after an optional `linux:`, `macos:`,
/// `unix:` or `windows:`. One of its parts may hold a `*`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HostDescription {
    pub title: Option<String>,
    /// Where its user-level file may be. The first that exists is the one.
    pub files: Vec<String>,
    /// Paths that take the place of `files` when their variable is set.
    pub moved_to: Vec<String>,
    /// Further user-level files, such as those of profiles.
    pub more_files: Vec<String>,
    /// Folders that show that it is installed, besides the folder of its file.
    pub markers: Vec<String>,
    /// Relative to a project's folder.
    pub project_files: Vec<String>,
    pub format: HostFormat,
    /// The text that a new file starts from.
    pub blank: String,
    /// What mcpdeck reads in JSON and the host does not.
    pub rejects: Vec<Leniency>,
    /// It holds the folder `FILE.lock` while it writes.
    pub locks: bool,
    /// The keys that lead to its servers. Empty: `mcpServers`.
    pub key: Vec<String>,
    /// Further places of servers. `*` stands for a project's folder.
    pub more_keys: Vec<Vec<String>>,
    pub disabled_lists: Vec<DisabledList>,
    pub entry: EntryShape,
    /// How it spells an environment variable, with `NAME` for the name.
    pub variables: Vec<String>,
    /// Variables that only it can expand, with `*` for any text.
    pub own_variables: Vec<String>,
    /// What a server's name may hold besides ASCII letters and digits. Absent: anything.
    pub name_characters: Option<String>,
    pub reserved_names: Vec<String>,
    pub max_tools: Option<usize>,
    pub limits: HostLimits,
    /// How the names start that it gives in its handshake.
    pub clients: Vec<String>,
    /// It follows its file while it runs.
    pub reloads: bool,
    /// What makes it read its file again, if that is not a plain restart.
    pub restart: Option<String>,
}

/// What it cuts or refuses of a server's tools. The audit reads those of the built-in hosts.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HostLimits {
    /// The longest name of a tool, with its prefix.
    pub tool_name: Option<usize>,
    /// `NAME` stands for the server's name.
    pub tool_prefix: String,
    /// What a tool's name may hold besides ASCII letters and digits. Absent: anything.
    pub tool_characters: Option<String>,
    pub description_bytes: Option<usize>,
    pub output_characters: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HostFormat {
    /// With or without comments.
    #[default]
    #[serde(alias = "jsonc")]
    Json,
    Toml,
    Yaml,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leniency {
    Bom,
    Comments,
    TrailingCommas,
}

/// Names of servers that are switched off, kept apart from their entries.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DisabledList {
    /// Relative to the folder of the host's file. Absent: that file itself.
    pub file: Option<String>,
    /// Leads to a list of names, or to a map from names to `{ enabled }`. `*` is the project's folder.
    pub key: Vec<String>,
}

/// The keys of one server's entry.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EntryShape {
    /// The entries form a list, not a map.
    pub list: bool,
    /// An entry holds its own `name`, as each in a list does.
    pub named: bool,
    pub command: String,
    /// `command` is one array that holds the arguments too.
    pub command_line: bool,
    pub env: String,
    /// The host heeds `cwd`.
    pub cwd: bool,
    pub stdio_type: Option<String>,
    /// The host can reach a server by URL.
    pub http: bool,
    pub http_type: Option<String>,
    pub url: String,
    pub headers: Vec<String>,
    /// Types of entries that are no external servers.
    pub ignored_types: Vec<String>,
    pub switch: Option<Switch>,
    /// The list of variables that the host passes on from its own environment.
    pub forward: Option<String>,
    /// Keys by which the host adds to a server's environment.
    pub env_sources: Vec<String>,
    /// What a new entry gets besides.
    pub defaults: toml::Table,
}

/// The key that turns an entry off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    Enabled,
    Disabled,
}

impl Default for EntryShape {
    fn default() -> Self {
        Self {
            list: false,
            named: false,
            command: "command".to_owned(),
            command_line: false,
            env: "env".to_owned(),
            cwd: false,
            stdio_type: None,
            http: true,
            http_type: None,
            url: "url".to_owned(),
            headers: vec!["headers".to_owned()],
            ignored_types: Vec::new(),
            switch: None,
            forward: None,
            env_sources: Vec::new(),
            defaults: toml::Table::new(),
        }
    }
}

impl HostDescription {
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let is_rooted = |path: &String| {
            let systems = ["linux:", "macos:", "unix:", "windows:"];
            let path = systems.iter().find_map(|system| path.strip_prefix(system)).unwrap_or(path);
            path.starts_with(['~', '$', '/', '\\']) || path.get(1..2) == Some(":")
        };
        if self.files.is_empty() && self.project_files.is_empty() {
            Err("it needs `files`, such as [\"~/.editor/mcp.json\"]")
        } else if !self.files.iter().chain(&self.moved_to).chain(&self.more_files).all(is_rooted) {
            Err("the path of a user-level file starts with `~`, a `$VARIABLE` or the root")
        } else if self.entry.headers.is_empty() || self.more_keys.iter().any(Vec::is_empty) {
            Err("a list of keys cannot be empty")
        } else if self.variables.iter().any(|spelling| spelling.matches("NAME").count() != 1) {
            Err("each of `variables` holds NAME once, such as \"${env:NAME}\"")
        } else if self.own_variables.iter().any(|spelling| spelling.is_empty() || spelling.starts_with('*')) {
            Err("each of `own_variables` starts with fixed text, such as \"${input:*}\"")
        } else {
            Ok(())
        }
    }
}
