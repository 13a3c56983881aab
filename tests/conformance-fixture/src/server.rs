//! Hands each method to the file of its feature.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::task_manager::TaskManager;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::ask::{Channel, Rounds};
use crate::changes::{self, Changes, List};
use crate::era::Era;
use crate::logging::Logging;
use crate::request::{Request, Stop};
use crate::{prompts, resources, tools};

pub type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

pub struct Fixture {
    pub era: Era,
    pub state: Arc<State>,
    seal: Arc<RequestStateCodec>,
}

/// What outlives a request.
#[derive(Default)]
pub struct State {
    pub changes: Changes,
    pub logging: Logging,
    pub tasks: TaskManager,
}

impl Fixture {
    pub fn new(era: Era) -> anyhow::Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key)?;
        Ok(Self { era, state: Arc::default(), seal: Arc::new(RequestStateCodec::try_new(key)?) })
    }

    fn channel(
        &self,
        name: &str,
        responses: Option<InputResponses>,
        state: Option<String>,
    ) -> Result<Channel> {
        match self.era {
            Era::Legacy => Ok(Channel::Requests),
            Era::Modern => Rounds::resume(self.seal.clone(), name, responses, state).map(Channel::Rounds),
        }
    }

    fn request(&self, arguments: Option<JsonObject>, channel: Channel, context: Context) -> Request {
        let arguments = arguments.unwrap_or_default();
        Request { era: self.era, state: self.state.clone(), arguments, channel, context }
    }

    fn tools(&self) -> Vec<tools::Tool> {
        tools::all(self.era, self.state.changes.has_extra(List::Tools))
    }
}

impl ServerHandler for Fixture {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_logging()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_tools()
            .enable_tool_list_changed();
        let (capabilities, version) = match self.era {
            Era::Legacy => (capabilities.build(), ProtocolVersion::V_2025_11_25),
            Era::Modern => (capabilities.enable_tasks().build(), ProtocolVersion::V_2026_07_28),
        };
        ServerConfig::new(capabilities)
            .with_protocol_version(version)
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.era.versions()
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult> {
        let result = self.negotiate_initialize(&request)?;
        // rmcp shapes later results for the version stored here, which must be the agreed one.
        context.peer.set_peer_info(request.with_protocol_version(result.protocol_version.clone()));
        Ok(result)
    }

    async fn list_tools(&self, _: Paging, _: Context) -> Result<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(self.tools().into_iter().map(|tool| tool.definition).collect()))
    }

    async fn call_tool(&self, call: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        let tool = self.tools().into_iter().find(|tool| tool.definition.name == call.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("no tool is named {}", call.name), None))?;
        let channel = self.channel(&call.name, call.input_responses, call.request_state)?;
        match (tool.run)(self.request(call.arguments, channel, context)).await {
            Ok(response) => Ok(response),
            Err(Stop::InputRequired(asking)) => Ok((*asking).into()),
            Err(Stop::Failed(why)) => Ok(tools::failure(why).into()),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    async fn list_prompts(&self, _: Paging, _: Context) -> Result<ListPromptsResult> {
        Ok(ListPromptsResult::with_all_items(prompts::list(&self.state.changes)))
    }

    async fn get_prompt(&self, get: GetPromptRequestParams, context: Context) -> Result<GetPromptResponse> {
        let channel = self.channel(&get.name, get.input_responses, get.request_state)?;
        match prompts::get(&get.name, self.request(get.arguments, channel, context)).await {
            Ok(messages) => Ok(GetPromptResult::new(messages).into()),
            Err(Stop::InputRequired(asking)) => Ok((*asking).into()),
            Err(Stop::Failed(why)) => Err(ErrorData::invalid_params(why, None)),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult> {
        let candidates = match request.r#ref {
            Reference::Prompt(_) => prompts::ARGUMENT_VALUES,
            _ => resources::TEMPLATE_IDS,
        };
        let values = candidates.iter().filter(|value| value.starts_with(&request.argument.value));
        CompletionInfo::with_all_values(values.map(ToString::to_string).collect())
            .map(CompleteResult::new)
            .map_err(|error| ErrorData::internal_error(error, None))
    }

    async fn list_resources(&self, _: Paging, _: Context) -> Result<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(resources::list(&self.state.changes)))
    }

    async fn list_resource_templates(&self, _: Paging, _: Context) -> Result<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![resources::template()]))
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse> {
        Ok(ReadResourceResult::new(vec![resources::read(&read.uri, &self.state.changes)?]).into())
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Result<()> {
        self.state.logging.set_level(request.level);
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<()> {
        self.state.changes.subscribe(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<()> {
        self.state.changes.unsubscribe(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<()> {
        changes::listen(subscription).await
    }

    async fn get_task(&self, request: GetTaskParams, _: Context) -> Result<GetTaskResult> {
        self.state.tasks.get_task(&request.task_id).map(GetTaskResult::new)
    }

    async fn update_task(&self, request: UpdateTaskParams, _: Context) -> Result<()> {
        self.state.tasks.update_task(&request.task_id, request.input_responses)
    }

    async fn cancel_task(&self, request: CancelTaskParams, _: Context) -> Result<()> {
        self.state.tasks.cancel_task(&request.task_id)
    }
}
