//! Which folders a caller may import. (`resource-errors`, `input-validation`)

use std::path::{Component, Path, PathBuf};

use anyhow::Context;

use crate::error::{Error, Result};

pub enum Folders {
    /// On stdio the caller started this process, and can read all that it can.
    Any,
    Within(PathBuf),
    /// On HTTP the caller may be anyone, and the machine's files are not theirs.
    None,
}

impl Folders {
    pub fn within(root: &Path) -> anyhow::Result<Self> {
        let real = root.canonicalize().ok().filter(|root| root.is_dir());
        real.map(Self::Within).with_context(|| format!("--import-root {} is not a folder", root.display()))
    }

    /// The folder's real path. Links are resolved before the check, so none leads out of the root.
    pub fn resolve(&self, given: &str) -> Result<String> {
        let given = Path::new(given);
        let real_folder = |path: PathBuf| path.canonicalize().ok().filter(|path| path.is_dir());
        let folder = match self {
            Self::Any => {
                let path = given
                    .strip_prefix("~")
                    .map_or(given.into(), |rest| mcpdeck_config::user_home().join(rest));
                Some(path).filter(|path| path.is_absolute()).and_then(real_folder).ok_or(
                    "There is no folder at this path. Give an absolute path, or one that starts with ~/.",
                )
            }
            // One message for outside and for missing, and no way out and back in, so that a caller learns
            // nothing of the rest of the disk.
            Self::Within(root) => Some(root.join(given))
                .filter(|path| path.components().all(|part| part != Component::ParentDir))
                .and_then(real_folder)
                .filter(|path| path.starts_with(root))
                .ok_or(
                    "The server's import root has no such folder. Give a path relative to it, such as \".\".",
                ),
            Self::None => {
                Err("Over HTTP this server reads no folder unless it is started with --import-root. \
                 Send each file's text with add_note instead.")
            }
        };
        let as_text = |path: PathBuf| {
            path.into_os_string()
                .into_string()
                .or(Err("The folder's path is not Unicode. Rename the folder."))
        };
        folder.and_then(as_text).map_err(|why| Error::InvalidArgument(why.into()))
    }
}
