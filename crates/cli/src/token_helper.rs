//! The short-lived process in which the daemon has definitions counted, since the vocabulary is large.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use mcpdeck_api::Offered;
use serde_json::{Value, json};

pub fn run() -> ExitCode {
    let job = io::stdin().lock().lines().next().and_then(|line| serde_json::from_str(&line.ok()?).ok());
    let Some(Offered { tools, instructions }) = job else { return ExitCode::FAILURE };
    // The daemon holds stdin open, so its end means that nobody waits for the answer.
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
    let tools: Option<Vec<Value>> = tools.iter().map(|tool| tool.to()).collect();
    let Some(tools) = tools else { return ExitCode::FAILURE };
    let cost = mcpdeck_audit::tokens::cost(&tools, instructions.as_deref());
    if writeln!(io::stdout(), "{}", json!(cost)).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
