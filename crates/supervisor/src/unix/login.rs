//! Reads the variables that the user's shell sets up, which a program opened from the desktop lacks.

use std::io;
use std::time::Duration;

use nix::unistd::{Uid, User};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio_util::sync::CancellationToken;

use crate::environment::{self, Environment};
use crate::process::Launch;
use crate::unix::Tree;

const DEADLINE: Duration = Duration::from_secs(5);
const ENDING_PATIENCE: Duration = Duration::from_millis(200);
const MAX_OUTPUT_BYTES: u64 = 4 * 1024 * 1024;
/// Startup files may print anything, so the variables stand between two marks.
const MARK: &str = "--mcpdeck-environment--";

/// `inherited` as the user's login shell changes it. On failure, `inherited` and the reason.
pub async fn read_login_environment(mut inherited: Environment) -> (Environment, Option<String>) {
    if let Ok(Some(user)) = User::from_uid(Uid::current()) {
        let account = [
            ("HOME", user.dir.display().to_string()),
            ("SHELL", user.shell.display().to_string()),
            ("USER", user.name),
        ];
        for (name, value) in account {
            inherited.entry(name.to_owned()).or_insert(value);
        }
    }
    let runtime_dir = format!("/run/user/{}", Uid::current());
    if std::path::Path::new(&runtime_dir).is_dir() {
        inherited.entry("XDG_RUNTIME_DIR".to_owned()).or_insert(runtime_dir);
    }
    environment::extend_path(&mut inherited, ["/usr/local/bin", "/usr/bin", "/bin"].map(Into::into));

    let shell =
        inherited.get("SHELL").filter(|shell| !shell.is_empty()).map_or("/bin/sh", String::as_str).to_owned();
    let last_resort = inherited.remove(environment::LAST_RESORT_PATH).unwrap_or_default();
    let answer = ask_shell(&shell, &inherited).await;
    let problem = answer
        .as_ref()
        .err()
        .map(|error| format!("cannot read the environment of the login shell {shell}: {error}"));
    let mut login = answer.unwrap_or_default();
    // Some systems' /etc/profile starts PATH afresh.
    let last_resort = std::env::split_paths(&last_resort).filter(|folder| folder.is_absolute());
    environment::extend_path(&mut login, environment::search_path(&inherited).into_iter().chain(last_resort));
    // An agent that the profile started has ended with the shell.
    login.retain(|name, value| {
        name != "SSH_AUTH_SOCK" || std::os::unix::net::UnixStream::connect(value).is_ok()
    });
    inherited.extend(login);
    (inherited, problem)
}

async fn ask_shell(shell: &str, inherited: &Environment) -> io::Result<Environment> {
    // One syntax that sh, bash, zsh, fish and tcsh all read. Of these only the csh family refuses `-l` with `-c`.
    let script =
        format!("/usr/bin/printf '\\0%s\\0' {MARK}; /usr/bin/env -0; /usr/bin/printf '%s\\0' {MARK}");
    let flags: &[&str] = if shell.ends_with("csh") { &["-i", "-c"] } else { &["-i", "-l", "-c"] };
    let args = flags.iter().map(|flag| flag.to_string()).chain([script]).collect();
    let cwd = inherited
        .get("HOME")
        .filter(|home| std::path::Path::new(home).is_dir())
        .map_or("/", String::as_str)
        .into();
    let launch = Launch { command: shell.to_owned(), args, env: inherited.clone(), cwd, reads_stdin: false };

    // Under a keeper like any server: a startup file that hangs or starts an agent leaves nothing behind.
    let (mut tree, pipes, mut stderr) = Tree::spawn(shell.as_ref(), &launch).await?;
    drop(pipes.stdin);
    let discard = tokio::spawn(async move { tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await });
    let variables = tokio::time::timeout(DEADLINE, read_variables(pipes.stdout)).await;
    discard.abort();
    let stop = CancellationToken::new();
    stop.cancel();
    let ending = async {
        tree.wait(&stop).await;
        tree.finish().await;
    };
    let _ = tokio::time::timeout(ENDING_PATIENCE, ending).await;
    variables.map_err(|_| io::Error::other(format!("it did not answer within {} s", DEADLINE.as_secs())))?
}

async fn read_variables(stdout: ChildStdout) -> io::Result<Environment> {
    let mut entries = BufReader::new(stdout.take(MAX_OUTPUT_BYTES)).split(0);
    let mut variables: Option<Environment> = None;
    while let Some(entry) = entries.next_segment().await? {
        let entry = String::from_utf8_lossy(&entry);
        match (&mut variables, entry.split_once('=')) {
            (None, _) if entry == MARK => variables = Some(Environment::new()),
            (Some(variables), _) if entry == MARK => return Ok(std::mem::take(variables)),
            (Some(variables), Some((name, value))) => {
                drop(variables.insert(name.to_owned(), value.to_owned()))
            }
            _ => {}
        }
    }
    Err(io::Error::other("it ended without printing its variables"))
}
