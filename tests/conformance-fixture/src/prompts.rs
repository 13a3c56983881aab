//! The prompts.

use rmcp::model::{ContentBlock, Prompt, PromptArgument, PromptMessage, ResourceContents, Role};

use crate::changes::{Changes, List};
use crate::media::PNG;
use crate::question::Question;
use crate::request::{Request, Stop};

const SIMPLE: &str = "test_simple_prompt";
const WITH_ARGUMENTS: &str = "test_prompt_with_arguments";
const WITH_RESOURCE: &str = "test_prompt_with_embedded_resource";
const WITH_IMAGE: &str = "test_prompt_with_image";
const ASKING: &str = "test_input_required_result_prompt";
const EXTRA: &str = "test_extra_prompt";

/// What completion offers for any argument.
pub const ARGUMENT_VALUES: &[&str] = &["sample", "test-one", "test-two"];

pub fn list(changes: &Changes) -> Vec<Prompt> {
    let prompt = |name: &str, description: &str, arguments: &[&str]| {
        let arguments = arguments.iter().map(|name| PromptArgument::new(*name).with_required(true));
        Prompt::new(name, Some(description), Some(arguments.collect()))
    };
    let mut prompts = vec![
        prompt(SIMPLE, "One line of text.", &[]),
        prompt(WITH_ARGUMENTS, "Repeats its two arguments.", &["arg1", "arg2"]),
        prompt(WITH_RESOURCE, "Embeds a resource under the given URI.", &["resourceUri"]),
        prompt(WITH_IMAGE, "An image and a question about it.", &[]),
        prompt(ASKING, "Asks the user for its subject first.", &[]),
    ];
    if changes.has_extra(List::Prompts) {
        prompts.push(prompt(EXTRA, "Comes and goes with test_trigger_prompt_change.", &[]));
    }
    prompts
}

pub async fn get(name: &str, request: Request) -> Result<Vec<PromptMessage>, Stop> {
    let blocks = match name {
        SIMPLE => vec![ContentBlock::text("Say hello.")],
        WITH_ARGUMENTS => {
            let (first, second): (String, String) = (request.argument("arg1")?, request.argument("arg2")?);
            vec![ContentBlock::text(format!("Compare {first} with {second}."))]
        }
        WITH_RESOURCE => {
            let uri: String = request.argument("resourceUri")?;
            let resource = ResourceContents::text("A line to shorten.", uri).with_mime_type("text/plain");
            vec![ContentBlock::resource(resource), ContentBlock::text("Shorten it.")]
        }
        WITH_IMAGE => vec![ContentBlock::image(PNG, "image/png"), ContentBlock::text("Which colour is it?")],
        ASKING => {
            let answer =
                request.ask(Question::field("user_context", "Name a subject.", "context", "string")).await?;
            vec![ContentBlock::text(format!("Write about {}.", answer["content"]["context"]))]
        }
        EXTRA if request.state.changes.has_extra(List::Prompts) => vec![ContentBlock::text("Say goodbye.")],
        _ => return Err(Stop::Failed(format!("no prompt is named {name}"))),
    };
    Ok(blocks.into_iter().map(|block| PromptMessage::new(Role::User, block)).collect())
}
