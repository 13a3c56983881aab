//! Two scopes at most, of which the wider implies the narrower. (`scopes`)

use rmcp::ServerHandler;
use rmcp::model::ClientRequest;

#[derive(Clone, Copy)]
pub struct Scopes {
    pub read: &'static str,
    /// None for a server that changes nothing.
    pub write: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Need {
    Read,
    Write,
}

impl Need {
    /// A tool writes unless its annotations say that it does not, so a new tool is safe by default.
    pub fn of(request: Option<&ClientRequest>, server: &impl ServerHandler) -> Self {
        let writes = match request {
            Some(ClientRequest::CallToolRequest(call)) => server
                .get_tool(&call.params.name)
                .is_some_and(|tool| tool.annotations.and_then(|hints| hints.read_only_hint) != Some(true)),
            Some(ClientRequest::CancelTaskRequest(_) | ClientRequest::UpdateTaskRequest(_)) => true,
            _ => false,
        };
        if writes { Self::Write } else { Self::Read }
    }
}

impl Scopes {
    pub(super) fn all(self) -> Vec<&'static str> {
        std::iter::once(self.read).chain(self.write).collect()
    }

    pub(super) fn required_for(self, need: Need) -> &'static str {
        match (need, self.write) {
            (Need::Write, Some(write)) => write,
            _ => self.read,
        }
    }

    pub(super) fn allow(self, need: Need, granted: &[String]) -> bool {
        granted.iter().any(|scope| scope == self.required_for(need) || Some(scope.as_str()) == self.write)
    }
}
