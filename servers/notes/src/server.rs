//! The protocol's methods. rmcp takes the era and the capabilities from each request, refuses what it
//! cannot serve, and shapes each result for that era. (`per-request-meta`, `negotiation-errors`,
//! `result-type`)

use std::num::NonZeroU32;
use std::sync::Arc;

use mcpdeck_serve::tools::Toolbox;
use mcpdeck_serve::{Connection, DEFINITIONS_TTL_MS};
use rmcp::handler::server::common::reject_cursor;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::handles::Handles;
use crate::import::{Folders, task};
use crate::note::{MAX_TAGS, MAX_TEXT, MAX_TITLE};
use crate::store::{Notebook, Store};
use crate::subscriptions::Subscriptions;
use crate::{NAME, VERSION, app, prompts, resources, skill, tools};

pub type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

/// What all connections of a process have in common.
pub struct Shared {
    store: Store,
    pub folders: Folders,
    tools: Toolbox<NotesServer>,
}

impl Shared {
    pub fn new(store: Store, folders: Folders, calls_per_second: NonZeroU32) -> Self {
        Self { store, folders, tools: Toolbox::new(tools::router(), calls_per_second) }
    }
}

/// The server as one caller has it. It has no way to another's notes or handles.
pub struct NotesServer {
    pub shared: Arc<Shared>,
    pub connection: Connection,
    pub notebook: Notebook,
    pub handles: Handles,
    subscriptions: Subscriptions,
}

impl NotesServer {
    pub fn new(shared: Arc<Shared>, connection: Connection) -> Self {
        let notebook = shared.store.notebook(connection.principal.as_str());
        let handles = Handles::new(shared.store.signing_key(), connection.principal.clone());
        let subscriptions = Subscriptions::new(notebook.clone(), connection.closing.clone());
        Self { shared, connection, notebook, handles, subscriptions }
    }
}

pub fn is_modern(request: &Context) -> bool {
    request.protocol_version().is_some_and(|version| !version.has_initialize())
}

impl ServerHandler for NotesServer {
    fn get_info(&self) -> ServerConfig {
        let mut extensions = self.connection.extensions();
        extensions.insert(app::EXTENSION.into(), JsonObject::new());
        // No logging: it is deprecated, and stderr does the job. (`deprecated-features`)
        let capabilities = ServerCapabilities::builder()
            .enable_extensions_with(extensions)
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_tools()
            .enable_skills()
            .enable_tasks();
        // Purpose, how the tools combine, limits. (`instructions`)
        let instructions = format!(
            "A notebook for decisions, findings and plans that should outlast a conversation. Every agent \
             of this user shares it, so a note may be someone else's writing; its source says whose.\n\
             search_notes and list_notes give ids; read_note, update_note, append_note and delete_note \
             take one. A search before add_note shows whether the subject has a note already. \
             wait_for_notes hears of other agents' notes, import_notes makes notes of a folder's files, \
             and show_notes displays notes to the user.\n\
             A note has a title of up to {MAX_TITLE} characters, a text of up to {MAX_TEXT}, and up to \
             {MAX_TAGS} tags. Notes are not encrypted, so they are no place for secrets."
        );
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new(NAME, VERSION).with_title("Notes"))
            .with_instructions(instructions)
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult> {
        Ok(mcpdeck_serve::discovery(self))
    }

    async fn list_tools(&self, paging: Paging, _: Context) -> Result<ListToolsResult> {
        self.shared.tools.list(paging)
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.shared.tools.get(name)
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        self.shared.tools.call(&self.connection.principal, ToolCallContext::new(self, request, context)).await
    }

    async fn list_resources(&self, paging: Paging, _: Context) -> Result<ListResourcesResult> {
        let cursor = paging.and_then(|paging| paging.cursor);
        Ok(resources::list(&self.notebook, &self.handles, cursor.as_deref()).await?)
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
        Ok(resources::read(&self.notebook, &request.uri).await?.into())
    }

    async fn list_prompts(&self, paging: Paging, _: Context) -> Result<ListPromptsResult> {
        reject_cursor(paging.as_ref())?;
        let list = ListPromptsResult::with_all_items(vec![prompts::summarize_definition()]);
        Ok(list.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse> {
        match request.name.as_str() {
            prompts::SUMMARIZE => Ok(prompts::summarize(request.arguments.unwrap_or_default())?.into()),
            _ => Err(ErrorData::invalid_params("No prompt has this name.", None)),
        }
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult> {
        Ok(crate::completion::complete(&self.notebook, &request).await?)
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(self.subscriptions.accept(requested))
    }

    async fn listen(&self, stream: SubscriptionContext) -> Result<()> {
        Ok(self.subscriptions.listen(stream).await?)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        // A stray `initialized` from a modern host opens no session.
        if context.peer.peer_info().is_some() {
            self.subscriptions.begin_legacy_session(context.peer);
        }
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<()> {
        Ok(self.subscriptions.subscribe(request.uri)?)
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<()> {
        self.subscriptions.unsubscribe(&request.uri);
        Ok(())
    }

    async fn get_task(&self, request: GetTaskParams, _: Context) -> Result<GetTaskResult> {
        Ok(GetTaskResult::new(task::get(&self.notebook, request.task_id).await?))
    }

    /// An import asks nothing, and answers to what was not asked are ignored.
    async fn update_task(&self, request: UpdateTaskParams, _: Context) -> Result<()> {
        Ok(task::get(&self.notebook, request.task_id).await.map(drop)?)
    }

    async fn cancel_task(&self, request: CancelTaskParams, _: Context) -> Result<()> {
        Ok(task::cancel(&self.notebook, request.task_id).await?)
    }

    async fn list_skills(&self, paging: Paging, _: Context) -> Result<ListSkillsResult> {
        reject_cursor(paging.as_ref())?;
        let list = ListSkillsResult::with_all_items(vec![skill::manifest()]);
        Ok(list.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Context) -> Result<GetSkillResult> {
        let skill = Some(skill::manifest()).filter(|skill| skill.uri == request.uri);
        let skill = skill.ok_or_else(|| ErrorData::invalid_params("No skill has this URI.", None))?;
        Ok(GetSkillResult::new(skill).with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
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
            | "skills/get"
            | "skills/list"
            | "subscriptions/listen"
            | "tasks/cancel"
            | "tasks/get"
            | "tasks/update"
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
