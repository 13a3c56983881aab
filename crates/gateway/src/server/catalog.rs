//! What a server offers, kept so that hosts can connect and list without starting it.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use mcpdeck_protocol::headers::{self, HeaderParam};
use mcpdeck_protocol::names::ListKind;
use mcpdeck_protocol::{Body, Era, Identity, Json};
use mcpdeck_upstream::Upstream;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Catalog {
    pub identity: Identity,
    /// Each list as one result in the server's era, by its name.
    lists: BTreeMap<String, Json>,
    /// The server marked a list as not to be shared between callers.
    pub(super) is_private: bool,
    #[serde(skip)]
    header_params: OnceLock<HashMap<String, Vec<HeaderParam>>>,
    #[serde(skip)]
    by_name: OnceLock<HashMap<String, Json>>,
}

impl Catalog {
    /// A list that the server refuses is left out, and is then never answered from here.
    pub(super) async fn read(upstream: &Upstream) -> Option<Self> {
        let identity = upstream.identity().clone();
        let mut catalog = Self {
            identity,
            lists: BTreeMap::new(),
            is_private: false,
            header_params: OnceLock::new(),
            by_name: OnceLock::new(),
        };
        for kind in ListKind::IN_CATALOG.into_iter().filter(|kind| upstream.identity().declares(&[kind.name]))
        {
            if let Ok(list) = upstream.whole_list(kind).await.ok()? {
                catalog.is_private |= list.string("cacheScope").as_deref() == Some("private");
                catalog.lists.insert(kind.name.to_owned(), list.to_json());
            }
        }
        Some(catalog)
    }

    /// The result of the list's method, in the server's era.
    pub fn list(&self, kind: ListKind) -> Option<Body> {
        let list = Body::from(self.lists.get(kind.name)?.clone());
        Some(if self.identity.era() == Era::Modern { list.with("ttlMs", 0) } else { list })
    }

    pub(super) fn tools(&self) -> Option<Vec<Json>> {
        self.entries(ListKind::TOOLS)
    }

    pub(super) fn entries(&self, kind: ListKind) -> Option<Vec<Json>> {
        self.items(kind)?.items()
    }

    pub(super) fn has(&self, kind: ListKind) -> bool {
        self.lists.contains_key(kind.name)
    }

    pub fn tools_by_name(&self) -> &HashMap<String, Json> {
        let entry = |tool: Json| Some((tool.at(&["name"])?.to()?, tool));
        self.by_name.get_or_init(|| self.tools().unwrap_or_default().into_iter().filter_map(entry).collect())
    }

    pub fn is_read_only(&self, tool: &str) -> bool {
        let hint = self.tools_by_name().get(tool).and_then(|tool| tool.at(&["annotations", "readOnlyHint"]));
        hint == Some(Json::TRUE)
    }

    pub(super) fn lists_that_differ_from(&self, other: &Self) -> impl Iterator<Item = ListKind> {
        ListKind::IN_CATALOG.into_iter().filter(|kind| self.items(*kind) != other.items(*kind))
    }

    /// The arguments of a tool that a modern HTTP host must mirror in headers.
    pub fn header_params(&self, tool: &str) -> &[HeaderParam] {
        let by_tool = self.header_params.get_or_init(|| {
            let entry = |tool: Json| {
                Some((
                    tool.at(&["name"])?.to()?,
                    headers::params_of(&tool).ok().filter(|params| !params.is_empty())?,
                ))
            };
            self.tools().unwrap_or_default().into_iter().filter_map(entry).collect()
        });
        by_tool.get(tool).map_or(&[], Vec::as_slice)
    }

    fn items(&self, kind: ListKind) -> Option<Json> {
        self.lists.get(kind.name)?.at(&[kind.name])
    }
}
