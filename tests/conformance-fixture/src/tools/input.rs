//! Tools that ask the host: once, several things at once, and in rounds.

use serde_json::json;

use super::{Outcome, Tool, text};
use crate::question::Question;
use crate::request::Request;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("test_sampling", "Has the host's model answer a prompt.", async |request| {
            let question = Question::sample("completion", &request.argument::<String>("prompt")?);
            repeat_answer(request, question).await
        })
        .taking("prompt", "string"),
        Tool::new("test_missing_capability", "Cannot work without sampling.", sample),
        Tool::new("test_streaming_elicitation", "Asks for a name while its response is open.", ask_name),
        Tool::new("test_input_required_result_elicitation", "Asks the user for a name.", ask_name),
        Tool::new("test_input_required_result_sampling", "Asks the host's model a question.", sample),
        Tool::new("test_input_required_result_list_roots", "Asks for the host's roots.", |request| {
            repeat_answer(request, Question::roots("client_roots"))
        }),
        Tool::new("test_input_required_result_request_state", "Resumes after a confirmation.", confirm),
        Tool::new(
            "test_input_required_result_tampered_state",
            "Resumes only from an unaltered state.",
            confirm,
        ),
        Tool::new(
            "test_input_required_result_multiple_inputs",
            "Asks in all three ways at once.",
            |request| repeat_answers(request, one_of_each_kind()),
        ),
        Tool::new(
            "test_input_required_result_capabilities",
            "Asks in each way that is declared.",
            |request| {
                let declared = request.capabilities();
                let mut questions = one_of_each_kind();
                questions.retain(|question| question.is_declared(&declared));
                repeat_answers(request, questions)
            },
        ),
        Tool::new("test_input_required_result_multi_round", "Asks twice, one after the other.", two_rounds),
    ]
}

/// The result shows the answer, so that a test can see what reached the server.
pub async fn repeat_answer(request: Request, question: Question) -> Outcome {
    text(format!("The host answered {}", request.ask(question).await?))
}

pub async fn repeat_answers(request: Request, questions: Vec<Question>) -> Outcome {
    text(format!("The host answered {}", json!(request.ask_all(&questions).await?)))
}

async fn ask_name(request: Request) -> Outcome {
    repeat_answer(request, Question::user_name("user_name")).await
}

async fn sample(request: Request) -> Outcome {
    repeat_answer(request, Question::sample("capital_question", "Name the capital of France.")).await
}

async fn confirm(request: Request) -> Outcome {
    let answer = request.ask(Question::field("confirm", "Go on?", "ok", "boolean")).await?;
    text(format!("state-ok; the host answered {answer}"))
}

async fn two_rounds(request: Request) -> Outcome {
    let first = request.ask(Question::user_name("step1")).await?;
    let name = &first["content"]["name"];
    let second = request
        .ask(Question::field("step2", &format!("Pick a colour for {name}."), "color", "string"))
        .await?;
    text(format!("{name} picked {}", second["content"]["color"]))
}

fn one_of_each_kind() -> Vec<Question> {
    vec![
        Question::user_name("user_name"),
        Question::sample("greeting", "Say hello."),
        Question::roots("client_roots"),
    ]
}
