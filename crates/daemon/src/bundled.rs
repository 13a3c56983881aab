//! The servers that come with mcpdeck. They lie beside its binary, whose folder is on every server's PATH.

use mcpdeck_api::BundledServer;
use mcpdeck_config::{Isolation, ServerDefinition};

pub(crate) fn servers() -> Vec<BundledServer> {
    vec![BundledServer {
        name: "notes".to_owned(),
        description:
            "A notebook that all your agents share, with full-text search. It needs no Node or Python."
                .to_owned(),
        definition: ServerDefinition {
            command: Some("mcpdeck-notes".to_owned()),
            isolation: Isolation::Shared,
            ..ServerDefinition::default()
        },
    }]
}
