//! Notes which hosts use a server, for the support matrix.

use std::hash::{DefaultHasher, Hash, Hasher};

use mcpdeck_api::HostSeen;
use mcpdeck_protocol::names::method;
use mcpdeck_protocol::{Caller, Json};
use mcpdeck_telemetry::Contact;

use super::Server;

/// The names under which mcpdeck itself calls.
const OWN_CLIENTS: [&str; 3] = ["mcpdeck", "mcpdeck-doctor", "mcpdeck-audit"];
const MAX_NAME_BYTES: usize = 100;
const MAX_NAMES_READ: usize = 64;
const EXTENSIONS: &str = "extensions";

impl Server {
    pub fn hosts_seen(&self) -> Vec<HostSeen> {
        self.services.hosts_seen.of(&self.name)
    }

    pub(crate) fn note_request_of(&self, caller: &Caller, method: &str) {
        self.note_contact(
            caller,
            if method == method::CALL_TOOL { Contact::ToolCall } else { Contact::Request },
        );
    }

    /// The server's request with this method goes to the host.
    pub(crate) fn note_question_to(&self, caller: &Caller, method: &str) {
        let capability = match method {
            method::LIST_ROOTS => "roots",
            method::SAMPLE => "sampling",
            method::ELICIT => "elicitation",
            _ => return,
        };
        if caller.declares(&[capability]) {
            self.note_contact(caller, Contact::Asked(capability));
        }
    }

    fn note_contact(&self, caller: &Caller, contact: Contact) {
        if OWN_CLIENTS.contains(&caller.name.as_str()) || self.state.lock().is_removed {
            return;
        }
        let mut hasher = DefaultHasher::new();
        (caller.revision, caller.info.as_ref().map(Json::as_bytes), caller.capabilities.as_bytes())
            .hash(&mut hasher);
        self.services.hosts_seen.note(&self.name, hasher.finish(), contact, || self.describe(caller));
    }

    fn describe(&self, caller: &Caller) -> HostSeen {
        let excerpt = |text: &str| self.services.excerpt(text, MAX_NAME_BYTES);
        let names_in = |declared: Option<Json>| -> Vec<String> {
            let declared = declared.and_then(|declared| declared.object()).unwrap_or_default();
            let members = declared.iter().filter(|(name, value)| name != EXTENSIONS && **value != Json::NULL);
            members.take(MAX_NAMES_READ).map(|(name, _)| excerpt(&name)).collect()
        };
        let version = caller.info.as_ref().and_then(|info| info.at(&["version"])?.to::<String>());
        HostSeen {
            server: self.name.clone(),
            name: excerpt(&caller.name),
            version: version.as_deref().filter(|version| !version.is_empty()).map(excerpt),
            revision: caller.revision.to_string(),
            capabilities: names_in(Some(caller.capabilities.clone())),
            extensions: names_in(caller.capabilities.at(&[EXTENSIONS])),
            ..HostSeen::default()
        }
    }
}
