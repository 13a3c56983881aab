//! The processes that belong to a keeper, as the system sees them now. No stored id is ever signalled.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// Signals those members for which `is_due` holds, and counts all members.
pub(super) fn signal_members(keeper: Pid, signal: Signal, mut is_due: impl FnMut(Pid) -> bool) -> usize {
    let mut count = 0;
    // Each is signalled right after it was judged, before its id can pass to another process.
    for member in all_processes().filter(|&pid| pid != keeper && belongs_to(pid, keeper)) {
        count += 1;
        if is_due(member) {
            let _ = kill(member, signal);
        }
    }
    count
}

#[cfg(target_os = "linux")]
fn all_processes() -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid::from_raw)
}

/// A process that left the session is the keeper's child once its own parent is gone.
#[cfg(target_os = "linux")]
fn belongs_to(pid: Pid, keeper: Pid) -> bool {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
    let stat = String::from_utf8_lossy(&stat);
    // The fields after the name, which may itself hold spaces and brackets.
    let fields: Vec<&str> = stat.rsplit(')').next().unwrap_or_default().split_whitespace().take(4).collect();
    matches!(fields[..], [_state, parent, _group, session] if [parent, session].contains(&keeper.to_string().as_str()))
}

#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn all_processes() -> impl Iterator<Item = Pid> {
    // More than macOS lets exist at once.
    let mut ids: Vec<nix::libc::pid_t> = vec![0; 100_000];
    // SAFETY: the buffer is as large as the call is told.
    let count =
        unsafe { nix::libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(ids.as_slice()) as i32) };
    ids.truncate(count.try_into().unwrap_or(0));
    ids.into_iter().filter(|id| *id > 1).map(Pid::from_raw)
}

#[cfg(target_os = "macos")]
fn belongs_to(pid: Pid, keeper: Pid) -> bool {
    nix::unistd::getsid(Some(pid)) == Ok(keeper)
}
