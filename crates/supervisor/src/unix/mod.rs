//! On Unix each server runs under a keeper process, which ends the tree when the daemon lets go.

pub(crate) mod keeper;
mod login;
mod session;

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Stdio;

use command_fds::{CommandFdExt, FdMapping};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;
use nix::sys::stat::{Mode, umask};
use nix::unistd::Pid;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStderr, Command};
use tokio_util::sync::CancellationToken;

use self::keeper::{CONTROL_FD, KEEPER_NAME, KEEPER_SUBCOMMAND, Order, Report};
pub use self::login::read_login_environment;
use crate::process::{Exit, Launch, Pipes};

/// A command that runs this very program, even after an upgrade replaced its file.
pub fn own_binary() -> io::Result<Command> {
    let mut command = if cfg!(target_os = "linux") {
        Command::new("/proc/self/exe")
    } else {
        Command::new(std::env::current_exe()?)
    };
    command.arg0("mcpdeck");
    Ok(command)
}

/// Sheds what a starter may have set for itself: room for few open files, and a umask that lets others write.
pub fn reset_process_limits() {
    // Each instance takes a few descriptors. macOS starts at 256 and refuses more than 10,240.
    const WANTED_FILES: u64 = 8192;
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(WANTED_FILES.min(hard)), hard);
    }
    let others_write = Mode::S_IWGRP | Mode::S_IWOTH;
    umask(umask(others_write) | others_write);
}

pub(crate) fn signal_name(number: i32) -> String {
    Signal::try_from(number).map_or_else(|_| format!("signal {number}"), |signal| signal.to_string())
}

pub(crate) struct Tree {
    pid: u32,
    keeper: Child,
    control: Lines<BufReader<UnixStream>>,
}

impl Tree {
    pub async fn spawn(program: &Path, launch: &Launch) -> io::Result<(Self, Pipes, ChildStderr)> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let mut keeper = own_binary()?
            .arg0(KEEPER_NAME)
            .arg(KEEPER_SUBCOMMAND)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .fd_mappings(vec![FdMapping { parent_fd: OwnedFd::from(theirs), child_fd: CONTROL_FD }])
            .map_err(io::Error::other)?
            .spawn()?;
        let pipes = keeper.stdin.take().zip(keeper.stdout.take()).zip(keeper.stderr.take());
        let ((stdin, stdout), stderr) = pipes.expect("all three are piped");

        ours.set_nonblocking(true)?;
        let mut control = UnixStream::from_std(ours)?;
        // Over the socket, so that the keeper's own arguments and environment show no secret.
        let order = serde_json::to_string(&Order { program: program.to_owned(), launch: launch.clone() })?;
        control.write_all(format!("{order}\n").as_bytes()).await?;
        let mut tree = Self { pid: 0, keeper, control: BufReader::new(control).lines() };
        match tree.next_report().await {
            Some(Report::Started { pid }) => Ok((Self { pid, ..tree }, Pipes { stdin, stdout }, stderr)),
            Some(Report::Failed { cause }) => Err(io::Error::other(cause)),
            _ => Err(io::Error::other("its keeper process ended")),
        }
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Waits for the server to exit, and makes it exit once `stop` is cancelled.
    pub async fn wait(&mut self, stop: &CancellationToken) -> Exit {
        let report = match stop.run_until_cancelled(self.next_report()).await {
            Some(report) => report,
            None => {
                let _ = self.control.get_mut().shutdown().await;
                self.next_report().await
            }
        };
        match report {
            Some(Report::Exited(exit)) => exit,
            _ => Exit { code: None, signal: Some(Signal::SIGKILL as i32) },
        }
    }

    /// Waits until the whole tree is gone.
    pub async fn finish(mut self) {
        if !matches!(self.next_report().await, Some(Report::TreeEnded)) {
            // The keeper was killed. We have not reaped it, so its id, and the session's, is still ours.
            if let Some(keeper) = self.keeper.id() {
                session::signal_members(Pid::from_raw(keeper.cast_signed()), Signal::SIGKILL, |_| true);
            }
        }
        let _ = self.keeper.wait().await;
    }

    async fn next_report(&mut self) -> Option<Report> {
        serde_json::from_str(&self.control.next_line().await.ok()??).ok()
    }
}
