//! Reads and replaces a file that another program owns and may be writing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;
use mcpdeck_config::{ConfigError, link_target};

const MAX_FILE_MIB: u64 = 32;
const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const LOCK_RECHECK: Duration = Duration::from_millis(25);

pub(crate) fn problem(file: &Path, cause: impl ToString) -> ConfigError {
    ConfigError { file: file.to_owned(), line: None, cause: cause.to_string() }
}

/// None if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(problem(path, error)),
        Ok(metadata) if !metadata.is_file() => return Err(problem(path, "this is not a regular file")),
        Ok(metadata) if metadata.len() > MAX_FILE_MIB << 20 => {
            return Err(problem(path, format!("the file is larger than {MAX_FILE_MIB} MiB")));
        }
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|mut file| file.read_to_end(&mut bytes))
        .map_err(|error| problem(path, error))?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.map(Some).ok_or_else(|| problem(path, "the file is not UTF-8; save it as UTF-8"))
}

pub(crate) fn check_writable(path: &Path) -> Result<(), ConfigError> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.permissions().readonly() => {
            Err(problem(path, "the file is read-only; make it writable and try again"))
        }
        _ => Ok(()),
    }
}

/// Replaces or deletes the file if it still holds `old`, and says whether it did.
pub(crate) fn replace(path: &Path, old: Option<&str>, new: Option<&str>) -> Result<bool, ConfigError> {
    let failed = |error: io::Error| problem(path, format!("cannot write it: {error}"));
    let target = link_target(path);
    let staged = new.map(|text| stage(&target, text, old.is_none())).transpose().map_err(failed)?;
    // Checked last, when only the rename is left to do.
    if read(path)?.as_deref() != old {
        return Ok(false);
    }
    staged.map_or_else(|| fs::remove_file(&target), AtomicWriteFile::commit).map_err(failed)?;
    Ok(true)
}

fn stage(target: &Path, text: &str, is_new: bool) -> io::Result<AtomicWriteFile> {
    let options = &mut atomic_write_file::OpenOptions::new();
    if is_new {
        target.parent().into_iter().try_for_each(fs::create_dir_all)?;
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    }
    let mut file = options.open(target)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(file)
}

/// The folder `FILE.lock`, by which some hosts take turns.
pub(crate) struct Lock(PathBuf);

impl Lock {
    pub fn take(file: &Path) -> Result<Self, ConfigError> {
        let (folder, began) = (file.with_added_extension("lock"), Instant::now());
        loop {
            match file
                .parent()
                .into_iter()
                .try_for_each(fs::create_dir_all)
                .and_then(|()| fs::create_dir(&folder))
            {
                Ok(()) => return Ok(Self(folder)),
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(problem(file, error));
                }
                Err(_) if began.elapsed() < LOCK_PATIENCE => std::thread::sleep(LOCK_RECHECK),
                Err(_) => {
                    let cause =
                        format!("its host holds {}; quit the host, or remove that folder", folder.display());
                    return Err(problem(file, cause));
                }
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}
