//! The processes in which the daemon has heavy work done: a line of JSON in, a line of JSON out.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::sync::mpsc;

use mcpdeck_api::Offered;
use mcpdeck_protocol::Json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn serve<Job: DeserializeOwned, Answer: Serialize>(work: impl Fn(Job) -> Answer) -> ExitCode {
    let (jobs, queued) = mpsc::sync_channel(1);
    // The daemon holds stdin open, so its end means that nobody waits for the work in hand.
    std::thread::spawn(move || {
        let _ = io::stdin().lock().lines().map_while(Result::ok).try_for_each(|line| jobs.send(line));
        std::process::exit(0);
    });
    for line in queued {
        let Ok(job) = serde_json::from_str(&line) else { break };
        if io::stdout().write_all(&Json::of(&work(job)).to_line()).is_err() {
            break;
        }
    }
    ExitCode::FAILURE
}

pub fn count_tokens(Offered { tools, instructions }: Offered) -> Option<mcpdeck_api::TokenCost> {
    let tools: Vec<Value> = tools.iter().map(Json::to).collect::<Option<_>>()?;
    Some(mcpdeck_audit::tokens::cost(&tools, instructions.as_deref()))
}
