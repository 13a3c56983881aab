//! What every tool call goes through, and the helpers that tools are written with.

mod progress;
mod schema;

use std::collections::HashMap;
use std::fmt::Display;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::handler::server::common::reject_cursor;
use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::model::{
    CacheScope, CallToolResponse, CallToolResult, ContentBlock, JsonObject, ListToolsResult,
    PaginatedRequestParams, Tool,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::progress::Progress;
pub use self::schema::input_schema;
use crate::rate_limit::RateLimit;
use crate::{DEFINITIONS_TTL_MS, Principal, log};

const BURST_SECONDS: u32 = 5;

/// A server's tools. One box serves all connections.
pub struct Toolbox<S> {
    router: ToolRouter<S>,
    calls_per_second: NonZeroU32,
    recent_callers: Mutex<HashMap<Principal, RateLimit>>,
}

impl<S: Send + Sync + 'static> Toolbox<S> {
    pub fn new(mut router: ToolRouter<S>, calls_per_second: NonZeroU32) -> Self {
        router.map.values_mut().for_each(|route| schema::simplify(&mut route.attr));
        Self { router, calls_per_second, recent_callers: Mutex::default() }
    }

    /// Sorted by name, and the same for every caller. (`stable-lists`, `same-lists`)
    pub fn list(&self, paging: Option<PaginatedRequestParams>) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(paging.as_ref())?;
        let list = ListToolsResult::with_all_items(self.router.list_all());
        Ok(list.with_ttl_ms(DEFINITIONS_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    pub fn get(&self, name: &str) -> Option<Tool> {
        self.router.get(name).cloned()
    }

    /// A cancelled call is dropped wherever it waits, and with it all that it has started.
    /// (`cancellation`)
    pub async fn call(
        &self,
        caller: &Principal,
        call: ToolCallContext<'_, S>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(name) = self.router.get(call.name()).map(|tool| &tool.name) else {
            return Err(ErrorData::invalid_params(
                "No tool has this name. tools/list gives the names.",
                None,
            ));
        };
        if let Err(wait) = self.take_turn(caller) {
            let (limit, ms) = (self.calls_per_second, wait.as_millis() + 1);
            return Ok(refusal(format!(
                "Too many calls: the rate limit is {limit} a second. Try again in {ms} ms."
            ))
            .into());
        }
        let (cancel, trace) =
            (call.request_context.ct.clone(), log::trace_fields(&call.request_context.meta));
        cancel.run_until_cancelled(self.router.call(call)).await.unwrap_or_else(|| {
            log::line(format_args!("cancelled tool={name:?}{trace}"));
            // rmcp sends no answer to a cancelled request.
            Err(ErrorData::internal_error("The call was cancelled.", None))
        })
    }

    /// One caller's flood does not use up another's turns. (`input-validation`)
    fn take_turn(&self, caller: &Principal) -> Result<(), Duration> {
        let (now, rate) = (Instant::now(), self.calls_per_second.get());
        let mut callers = self.recent_callers.lock();
        callers.retain(|_, limit| !limit.is_full(now));
        let fresh = || RateLimit::new(Duration::from_secs(1) / rate, rate.saturating_mul(BURST_SECONDS), now);
        callers.entry(caller.clone()).or_insert_with(fresh).take(now)
    }
}

/// One value makes both answers, so they cannot disagree: `Serialize` gives the structured content and
/// `Display` the text, which is all that some hosts show. (`two-answers`)
pub fn answer(value: impl Serialize + Display) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(value.to_string())]);
    result.structured_content = Some(json!(value));
    result
}

/// Hosts show the model a result with `isError`, while many keep a JSON-RPC error from it.
/// (`error-placement`)
pub fn refusal(why_and_what_next: impl Display) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(why_and_what_next.to_string())])
}

#[derive(Debug)]
pub struct WrongArguments(pub String);

/// Unlike rmcp's `Parameters`, this says which argument is wrong. (`input-validation`)
pub fn parse<T: DeserializeOwned>(given: JsonObject) -> Result<T, WrongArguments> {
    const MAX_QUOTE: usize = 400;
    serde_path_to_error::deserialize(Value::Object(given)).map_err(|error| {
        // The error quotes the wrong value, which may be huge.
        WrongArguments(format!(
            "Wrong arguments: {:.MAX_QUOTE$}. Correct them to fit the tool's input schema.",
            error.to_string()
        ))
    })
}

pub fn in_range(name: &str, value: u32, least: u32, most: u32) -> Result<u32, WrongArguments> {
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(WrongArguments(format!("The argument {name} is {value}. Give one from {least} to {most}.")))
}
