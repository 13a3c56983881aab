//! The tools, one file for each feature that they show.

mod content;
mod forms;
mod input;
mod notifications;
mod schemas;
mod tasks;

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{self, CallToolResponse, CallToolResult, ContentBlock, object};
use serde_json::{Value, json};

use crate::era::Era;
use crate::request::{Request, Stop};

type Outcome = Result<CallToolResponse, Stop>;

pub struct Tool {
    pub definition: model::Tool,
    pub run: Box<dyn Fn(Request) -> BoxFuture<'static, Outcome> + Send + Sync>,
}

pub fn all(era: Era, with_extra: bool) -> Vec<Tool> {
    let mut features =
        vec![content::tools(), notifications::tools(), input::tools(), forms::tools(), schemas::tools()];
    if era == Era::Modern {
        features.push(tasks::tools());
    }
    if with_extra {
        features.push(vec![notifications::extra_tool()]);
    }
    features.into_iter().flatten().collect()
}

pub fn failure(why: String) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(why)])
}

impl Tool {
    fn new<F: Future<Output = Outcome> + Send + 'static>(
        name: &'static str,
        description: &'static str,
        run: impl Fn(Request) -> F + Send + Sync + 'static,
    ) -> Self {
        let definition =
            model::Tool::new(name, description, object(json!({ "type": "object", "properties": {} })));
        Self { definition, run: Box::new(move |request| run(request).boxed()) }
    }

    /// Declares one required argument of the given JSON type.
    fn taking(self, name: &str, kind: &str) -> Self {
        self.with_schema(
            json!({ "type": "object", "properties": { name: { "type": kind } }, "required": [name] }),
        )
    }

    fn with_schema(mut self, schema: Value) -> Self {
        self.definition.input_schema = Arc::new(object(schema));
        self
    }
}

fn blocks(content: Vec<ContentBlock>) -> Outcome {
    Ok(CallToolResult::success(content).into())
}

fn text(text: impl Into<String>) -> Outcome {
    blocks(vec![ContentBlock::text(text)])
}
