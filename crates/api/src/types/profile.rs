use mcpdeck_config::ProfileDefinition;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ProfileStatus {
    pub name: String,
    #[serde(flatten)]
    pub definition: ProfileDefinition,
    /// Those of its servers that are not defined, and so offer nothing.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Profiles {
    pub profiles: Vec<ProfileCost>,
}

/// What a profile costs on each turn, as far as its servers have been counted.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ProfileCost {
    #[serde(flatten)]
    pub profile: ProfileStatus,
    /// Those that are not hidden.
    pub tool_count: usize,
    pub tokens: usize,
    /// By hidden tools and by search.
    pub tokens_saved: usize,
    /// Its servers that have not listed their tools yet.
    pub uncounted: Vec<String>,
}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ProfileChange {
    #[ts(as = "Option<Vec<String>>", optional)]
    pub with: Vec<String>,
    #[ts(as = "Option<Vec<String>>", optional)]
    pub without: Vec<String>,
    #[ts(optional)]
    pub search: Option<bool>,
    #[ts(optional)]
    pub hosts: Option<Vec<String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Switches {
    pub tools: Vec<ToolSwitch>,
    pub tokenizer: String,
    /// Of the hidden tools, on each turn.
    pub tokens_saved: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ToolSwitch {
    pub name: String,
    /// None for a hidden tool that the server does not list.
    pub tokens: Option<usize>,
    /// Everywhere.
    pub hidden: bool,
    /// In the profile that was asked about.
    pub hidden_in_profile: bool,
}
