//! Progress, log messages and changes.

use std::time::Duration;

use rmcp::model::ProgressNotificationParam;
use tokio::time::sleep;

use super::{Outcome, Tool, text};
use crate::changes::List;
use crate::request::Request;

/// The suite wants notifications to arrive while the call runs, not in one burst with its result.
const STEP: Duration = Duration::from_millis(50);

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("test_tool_with_progress", "Reports progress three times.", report_progress),
        Tool::new("test_tool_with_logging", "Logs three messages at level info.", log),
        Tool::new("test_logging_tool", "The modern scenarios' name for test_tool_with_logging.", log),
        Tool::new(
            "test_reconnection",
            "Answers after a pause, in which a stream can be resumed.",
            async |_| {
                sleep(2 * STEP).await;
                text("The pause is over.")
            },
        ),
        Tool::new("test_trigger_tool_change", "Adds or removes a tool.", |request| {
            change(request, List::Tools)
        }),
        Tool::new("test_trigger_prompt_change", "Adds or removes a prompt.", |request| {
            change(request, List::Prompts)
        }),
        Tool::new("test_trigger_resource_change", "Adds or removes a resource.", |request| {
            change(request, List::Resources)
        }),
        Tool::new("test_trigger_resource_update", "Changes test://watched-resource.", async |request| {
            request.update_watched_resource().await?;
            text("The resource has changed.")
        }),
    ]
}

pub fn extra_tool() -> Tool {
    Tool::new("test_extra_tool", "Comes and goes with test_trigger_tool_change.", async |_| {
        text("Here for now.")
    })
}

async fn report_progress(request: Request) -> Outcome {
    for done in [0.0, 50.0, 100.0] {
        if let Some(token) = request.context.meta.get_progress_token() {
            request
                .context
                .peer
                .notify_progress(ProgressNotificationParam::new(token, done).with_total(100.0))
                .await?;
        }
        sleep(STEP).await;
    }
    text("All steps are done.")
}

async fn log(request: Request) -> Outcome {
    for message in ["first of three", "second of three", "last of three"] {
        request.log_info(message).await?;
        sleep(STEP).await;
    }
    text("All steps are done.")
}

async fn change(request: Request, list: List) -> Outcome {
    request.change_list(list).await?;
    text("The list has changed.")
}
