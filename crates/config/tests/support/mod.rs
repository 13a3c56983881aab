use std::fs;

use mcpdeck_config::{Config, ConfigFile};

/// The file after `change`.
pub fn edited(text: &str, change: impl FnOnce(&ConfigFile, Config)) -> String {
    let dir = tempfile::tempdir().unwrap();
    let file = ConfigFile::new(dir.path().join("servers.toml"));
    fs::write(file.path(), text).unwrap();
    change(&file, Config::parse(text, file.path()).unwrap());
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);
    fs::read_to_string(file.path()).unwrap()
}
