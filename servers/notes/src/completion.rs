//! Every argument whose values can be listed completes. (`completions`)

use rmcp::model::{CompleteRequestParams, CompleteResult, CompletionInfo, Reference};

use crate::error::{Error, Result};
use crate::store::Notebook;
use crate::{prompts, resources};

const MOST: usize = CompletionInfo::MAX_VALUES;

pub async fn complete(notebook: &Notebook, request: &CompleteRequestParams) -> Result<CompleteResult> {
    let typed = &request.argument.value;
    let mut values = match (&request.r#ref, request.argument.name.as_str()) {
        (Reference::Prompt(prompt), "tag") if prompt.name == prompts::SUMMARIZE => {
            notebook.tags_starting_with(typed, MOST as u32 + 1).await?
        }
        (Reference::Prompt(prompt), "focus") if prompt.name == prompts::SUMMARIZE => Vec::new(),
        (Reference::Resource(template), "id") if template.uri == resources::TEMPLATE => {
            notebook.ids_starting_with(typed, MOST as u32 + 1).await?
        }
        _ => return Err(Error::Protocol("No prompt or template has this argument.")),
    };
    let has_more = values.len() > MOST;
    values.truncate(MOST);
    CompletionInfo::with_pagination(values, None, has_more).map(CompleteResult::new).map_err(Error::Internal)
}
