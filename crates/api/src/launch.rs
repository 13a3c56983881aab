//! Starts the daemon so that it owes nothing to whoever started it.
//!
//! The client runs `mcpdeck daemon launch`, which starts `mcpdeck daemon run` and exits once that
//! listens. The step in between takes the daemon out of the host's process tree.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use mcpdeck_config::{HOME_VARIABLE, Paths};

use crate::error::{ApiError, ErrorCode};

pub const LAUNCH_SUBCOMMAND: &str = "launch";

/// Long enough for a daemon that is still stopping its servers to let go of the lock.
const START_DEADLINE: Duration = Duration::from_secs(15);
const RETRY_PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Starter {
    /// A terminal or the desktop, whose variables are the user's own.
    User,
    /// A host, whose variables are meant for one server and must not reach others through the daemon.
    Host,
}

pub(crate) fn start_daemon<T>(
    paths: &Paths,
    executable: &Path,
    starter: Starter,
    connect: impl Fn() -> io::Result<T>,
) -> Result<T, ApiError> {
    let cannot_start = |cause: &str| {
        ApiError::new(ErrorCode::Unreachable, format!("cannot start the mcpdeck daemon: {cause}"))
    };
    let mut command = Command::new(executable);
    command.args(["daemon", LAUNCH_SUBCOMMAND]).stdin(Stdio::null());
    if starter == Starter::Host {
        command.arg("--for-host");
    }
    if let Some(home) = paths.home() {
        command.env(HOME_VARIABLE, home);
    }
    detach(&mut command);

    let deadline = Instant::now() + START_DEADLINE;
    loop {
        let launch =
            command.output().map_err(|error| cannot_start(&format!("{}: {error}", executable.display())))?;
        // A launch that lost the race ends well, and the winner may need a moment more to listen.
        for _ in 0..5 {
            match connect() {
                Ok(connection) => return Ok(connection),
                Err(_) if !launch.status.success() => {
                    let said = String::from_utf8_lossy(&launch.stderr);
                    return Err(cannot_start(said.trim().trim_start_matches("error: ")));
                }
                Err(error) if Instant::now() > deadline => return Err(cannot_start(&error.to_string())),
                Err(_) => std::thread::sleep(RETRY_PAUSE),
            }
        }
    }
}

/// Gives the process a session of its own and none of our handles but its standard streams.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn detach(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    // SAFETY: both calls are async-signal-safe and allocate nothing.
    unsafe {
        command.pre_exec(|| {
            close_fds::set_fds_cloexec(3, &[]);
            nix::unistd::setsid().map(drop).map_err(io::Error::from)
        });
    }
}

/// Gives the process no console, and takes it out of the host's job where the job allows that.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn detach(command: &mut Command) {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::JobObjects::*;
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    let mut job = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // SAFETY: the handles are this process's own, and `job` is as large as the call is told.
    unsafe {
        // A daemon that held the host's pipes would keep the host waiting for their end.
        for handle in
            [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
        {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
        }
        let (own_job, size) = (std::ptr::null_mut(), size_of_val(&job) as u32);
        QueryInformationJobObject(
            own_job,
            JobObjectExtendedLimitInformation,
            (&raw mut job).cast(),
            size,
            std::ptr::null_mut(),
        );
    }
    let may_leave = job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0;
    command.creation_flags(
        DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | if may_leave { CREATE_BREAKAWAY_FROM_JOB } else { 0 },
    );
}
