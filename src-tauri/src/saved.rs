//! Small JSON files in the data folder. Losing one costs only a convenience.

use std::fs;
use std::path::Path;

use mcpdeck_config::{create_private_dir, write_private};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn write(path: &Path, value: &impl Serialize) {
    let write = || {
        path.parent().map_or(Ok(()), create_private_dir)?;
        write_private(path, &serde_json::to_vec(value)?)
    };
    if let Err(error) = write() {
        eprintln!("warning: cannot write {}: {error}", path.display());
    }
}
