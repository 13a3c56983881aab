//! The Tasks extension, which only the modern era has.

use std::time::Duration;

use futures_util::FutureExt;
use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, ClientCapabilities, CreateTaskResult};
use rmcp::task_manager::{TaskExit, TaskOptions};
use serde_json::json;
use tokio::time::sleep;

use super::input::{repeat_answer, repeat_answers};
use super::{Outcome, Tool, failure, text};
use crate::ask::Channel;
use crate::question::Question;
use crate::request::{Request, Stop};

pub fn tools() -> Vec<Tool> {
    let duration = json!({
        "type": "object",
        "properties": { "seconds": { "type": "number", "minimum": 0 }, "label": { "type": "string" } },
        "required": ["seconds"],
    });
    vec![
        Tool::new("slow_compute", "Waits, as a task if the host has tasks.", |request| {
            task_if_declared(request, wait)
        })
        .with_schema(duration),
        Tool::new("failing_job", "A task that ends with isError.", async |request| {
            task(request, async |_| Err(Stop::Failed("Failing is what this job is for.".into())))
        }),
        Tool::new("protocol_error_job", "A task that ends with a JSON-RPC error.", async |request| {
            task(request, async |_| {
                Err(ErrorData::internal_error("breaking is what this job is for", None).into())
            })
        }),
        Tool::new("confirm_delete", "A task that waits for a confirmation. Deletes nothing.", |request| {
            task_if_declared(request, confirm)
        })
        .taking("filename", "string"),
        Tool::new("multi_input", "A task that waits for two answers at once.", |request| {
            task_if_declared(request, |request| {
                repeat_answers(request, vec![Question::user_name("sender"), Question::user_name("recipient")])
            })
        }),
        Tool::new("test_tool_with_task", "Asks for a name, and only then becomes a task.", async |request| {
            let answer = request.ask(Question::user_name("user_name")).await?;
            task(request, async move |_| text(format!("The host answered {answer}")))
        }),
    ]
}

async fn wait(request: Request) -> Outcome {
    let duration = Duration::try_from_secs_f64(request.argument("seconds")?)
        .map_err(|error| Stop::Failed(error.to_string()))?;
    sleep(duration).await;
    text(format!("Waited {duration:?}."))
}

async fn confirm(request: Request) -> Outcome {
    let message = format!("Delete {}?", request.argument::<String>("filename")?);
    repeat_answer(request, Question::field("confirmation", &message, "confirm", "boolean")).await
}

async fn task_if_declared<F>(request: Request, work: impl FnOnce(Request) -> F) -> Outcome
where
    F: Future<Output = Outcome> + Send + 'static,
{
    if request.capabilities().supports_tasks() { task(request, work) } else { work(request).await }
}

fn task<F>(request: Request, work: impl FnOnce(Request) -> F) -> Outcome
where
    F: Future<Output = Outcome> + Send + 'static,
{
    if !request.capabilities().supports_tasks() {
        let required = ClientCapabilities::builder().enable_tasks().build();
        return Err(ErrorData::missing_required_client_capability(required).into());
    }
    let tasks = request.state.tasks.clone();
    let created = tasks.spawn(TaskOptions::new().with_poll_interval_ms(100), |task| {
        let work = work(Request { channel: Channel::Task(task.clone()), ..request });
        async move {
            let outcome = tokio::select! {
                // Cancelling also fails a question that is open, and that must not pass for the result.
                biased;
                () = task.cancelled() => return Err(TaskExit::Cancelled),
                outcome = work => outcome,
            };
            match outcome {
                Ok(CallToolResponse::Complete(result)) => Ok(result),
                Err(Stop::Failed(why)) => Ok(failure(why)),
                Err(Stop::Error(error)) => Err(error.into()),
                Ok(_) | Err(Stop::InputRequired(_)) => {
                    unreachable!("a task starts no task and asks in no rounds")
                }
            }
        }
        .boxed()
    });
    Ok(CreateTaskResult::new(created).into())
}
