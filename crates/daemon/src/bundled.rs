//! The servers that come with mcpdeck. They lie beside its binary, whose folder is on every server's PATH.

use mcpdeck_api::BundledServer;
use mcpdeck_config::{Isolation, ServerDefinition};

const NAMES_AND_DESCRIPTIONS: [(&str, &str); 2] = [
    ("notes", "A notebook that all your agents share, with full-text search. It needs no Node or Python."),
    ("deck", "Lets an agent read why a server fails: its state, log, metrics and audit. It changes nothing."),
];

pub(crate) fn servers() -> Vec<BundledServer> {
    let server = |(name, description): (&str, &str)| BundledServer {
        name: name.to_owned(),
        description: description.to_owned(),
        definition: ServerDefinition {
            command: Some(format!("mcpdeck-{name}")),
            isolation: Isolation::Shared,
            ..ServerDefinition::default()
        },
    };
    NAMES_AND_DESCRIPTIONS.map(server).into()
}
