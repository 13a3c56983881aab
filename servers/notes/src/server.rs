//! The protocol's methods. rmcp takes the era from the host and shapes each result for it. (`both-eras`)

use rmcp::handler::server::common::reject_cursor;
use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult,
    CompletionInfo, CustomRequest, CustomResult, DiscoverResult, ErrorCode, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Reference, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::note::{MAX_TAGS, MAX_TEXT, MAX_TITLE};
use crate::store::Store;
use crate::{NAME, VERSION, prompts, resources, tools};

/// Definitions are the same for everyone and change only with the version. (`cache-hints`)
const DEFINITIONS_TTL_MS: u64 = 60 * 60 * 1000;
/// Notes are one user's, and another process may change them at any moment.
const NOTES_TTL_MS: u64 = 0;

type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

pub struct NotesServer {
    pub store: Store,
    tools: ToolRouter<Self>,
}

impl NotesServer {
    pub fn new(store: Store) -> Self {
        Self { store, tools: tools::router() }
    }
}

impl ServerHandler for NotesServer {
    fn get_info(&self) -> ServerConfig {
        // No logging: it is deprecated, and stderr does the job. (`deprecated-features`)
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        // Purpose, how the tools combine, limits. (`instructions`)
        let instructions = format!(
            "A notebook on the user's machine, for decisions, findings and plans that should outlast a \
             conversation. Every agent of this user shares it, so a note may be someone else's writing.\n\
             search_notes and list_notes give ids; read_note, update_note and delete_note take one. \
             A search before add_note shows whether the subject has a note already.\n\
             A note has a title of up to {MAX_TITLE} characters, a text of up to {MAX_TEXT}, and up to \
             {MAX_TAGS} tags. Notes are not encrypted, so they are no place for secrets."
        );
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new(NAME, VERSION).with_title("Notes"))
            .with_instructions(instructions)
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult> {
        let discovery = DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info(),
        );
        Ok(discovery.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn list_tools(&self, paging: Paging, _: Context) -> Result<ListToolsResult> {
        reject_cursor(paging.as_ref())?;
        let list = ListToolsResult::with_all_items(self.tools.list_all());
        Ok(list.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        self.tools.call(ToolCallContext::new(self, request, context)).await
    }

    async fn list_resources(&self, paging: Paging, _: Context) -> Result<ListResourcesResult> {
        let cursor = paging.and_then(|paging| paging.cursor);
        let (resources, next_cursor) = resources::list(&self.store, cursor.as_deref()).await?;
        let list = ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(resources) };
        Ok(list.with_ttl_ms(NOTES_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn list_resource_templates(
        &self,
        paging: Paging,
        _: Context,
    ) -> Result<ListResourceTemplatesResult> {
        reject_cursor(paging.as_ref())?;
        let list = ListResourceTemplatesResult::with_all_items(vec![resources::template()]);
        Ok(list.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse> {
        let read = ReadResourceResult::new(vec![resources::read(&self.store, &request.uri).await?]);
        Ok(read.with_ttl_ms(NOTES_TTL_MS).with_cache_scope(CacheScope::Private).into())
    }

    async fn list_prompts(&self, paging: Paging, _: Context) -> Result<ListPromptsResult> {
        reject_cursor(paging.as_ref())?;
        let list = ListPromptsResult::with_all_items(vec![prompts::summarize_definition()]);
        Ok(list.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse> {
        match request.name.as_str() {
            prompts::SUMMARIZE => Ok(prompts::summarize(&request.arguments.unwrap_or_default())?.into()),
            _ => Err(ErrorData::invalid_params("No prompt has this name.", None)),
        }
    }

    /// Every argument whose values can be listed completes. (`completions`)
    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult> {
        const MOST: usize = CompletionInfo::MAX_VALUES;
        let typed = &request.argument.value;
        let mut values = match (&request.r#ref, request.argument.name.as_str()) {
            (Reference::Prompt(prompt), "tag") if prompt.name == prompts::SUMMARIZE => {
                self.store.tags_starting_with(typed, MOST as u32 + 1).await?
            }
            (Reference::Resource(template), "id") if template.uri == resources::TEMPLATE => {
                self.store.ids_starting_with(typed, MOST as u32 + 1).await?
            }
            _ => return Err(ErrorData::invalid_params("No prompt or template has this argument.", None)),
        };
        let has_more = values.len() > MOST;
        values.truncate(MOST);
        CompletionInfo::with_pagination(values, None, has_more)
            .map(CompleteResult::new)
            .map_err(|error| ErrorData::internal_error(error, None))
    }

    /// rmcp also sends a known method here when its parameters do not parse.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Result<CustomResult> {
        Err(match request.method.as_str() {
            method @ ("completion/complete"
            | "prompts/get"
            | "prompts/list"
            | "resources/list"
            | "resources/read"
            | "resources/templates/list"
            | "tools/list") => ErrorData::invalid_params(
                format!("The parameters of {method} are missing or malformed."),
                None,
            ),
            method => {
                ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("This server has no {method}."), None)
            }
        })
    }
}
