//! This program again, for work that would take the daemon's one thread or its memory.

use std::io;
use std::process::Stdio;

use mcpdeck_protocol::Json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout};

/// Dropping it ends the process, and so does the daemon's death, which closes its stdin.
pub(crate) struct Helper {
    _process: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

impl Helper {
    pub fn start(subcommand: &str) -> io::Result<Self> {
        let mut command = mcpdeck_supervisor::own_binary()?;
        command.arg(subcommand).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.kill_on_drop(true).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { _process: process, input, output: BufReader::new(output).lines() })
    }

    /// One line of JSON each way.
    pub async fn ask<T: DeserializeOwned>(&mut self, job: &impl Serialize) -> io::Result<T> {
        self.input.write_all(&Json::of(job).to_line()).await?;
        let line = self.output.next_line().await?;
        line.and_then(|line| serde_json::from_str(&line).ok())
            .ok_or_else(|| io::Error::other("the helper gave no answer"))
    }
}
