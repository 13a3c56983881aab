//! The control socket, and the lock that makes one daemon the winner.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName};
use mcpdeck_config::Paths;

/// The system releases it when the daemon ends, however it ends.
pub(crate) struct Lock {
    _file: File,
    socket: PathBuf,
}

impl Lock {
    /// `None` if another daemon holds it.
    pub fn take(paths: &Paths) -> io::Result<Option<Self>> {
        // On Unix the folder itself is locked: cleaners of /tmp respect that, and cannot delete it from under us.
        let dir = paths.run_dir()?;
        let file = if cfg!(unix) { File::open(dir)? } else { File::create(dir.join("daemon.lock"))? };
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file, socket: paths.socket()? })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// A daemon whose socket was deleted can be neither reached nor stopped, so it makes way for a new one.
    #[cfg(unix)]
    pub fn stop_if_socket_vanishes(&self, stop: tokio_util::sync::CancellationToken) {
        let socket = self.socket.clone();
        let Ok(mut watcher) = mcpdeck_config::FileWatcher::new(&socket) else { return };
        std::thread::spawn(move || {
            while socket.exists() {
                if watcher.wait().is_err() {
                    return;
                }
            }
            stop.cancel();
        });
    }

    /// With the lock held, a socket that is in the way can only be a dead daemon's.
    pub fn listen(&self) -> io::Result<Listener> {
        let options = ListenerOptions::new()
            .name(self.socket.as_path().to_fs_name::<GenericFilePath>()?)
            .try_overwrite(true);
        for_this_user_only(options)?.create_tokio()
    }
}

/// The socket's folder does that.
#[cfg(unix)]
fn for_this_user_only(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    Ok(options)
}

#[cfg(windows)]
fn for_this_user_only(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;

    // Full access for the pipe's owner, and none for anyone else.
    Ok(options.security_descriptor(SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?))
}
