//! Saves metrics in the Downloads folder. The page chooses neither the place nor the text.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mcpdeck_api::{ApiError, ExportFormat, GetMetrics};
use tauri::{AppHandle, Manager};

use crate::daemon::Daemon;

pub fn save_metrics(app: &AppHandle, wanted: &GetMetrics, format: ExportFormat) -> Result<PathBuf, ApiError> {
    let text = app.state::<Daemon>().call(wanted)?.export(format);
    // A Linux desktop need not name a folder for downloads.
    let usual = |_| app.path().home_dir().map(|home| home.join("Downloads"));
    let folder = app.path().download_dir().or_else(usual).map_err(ApiError::failed)?;
    write_new(&folder, format.extension(), &text).map_err(|error| {
        ApiError::failed(format!("cannot save in {}: {error}", folder.display()))
            .with_hint("`mcpdeck metrics` prints the same with `--csv` or `--json`")
    })
}

fn write_new(folder: &Path, extension: &str, text: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let (mut path, mut number) = (folder.join(format!("mcpdeck-metrics.{extension}")), 1);
    let written = loop {
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => break created?.write_all(text.as_bytes()),
        }
        path.set_file_name(format!("mcpdeck-metrics-{number}.{extension}"));
    };
    // Half a table would pass for a whole one.
    written.inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}
