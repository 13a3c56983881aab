//! What a program must read to start at all: its links, its interpreter and their installations.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::iter::successors;
use std::path::{Path, PathBuf};

use crate::environment;
use crate::process::Launch;

const MAX_LINKS: usize = 16;
const MAX_INTERPRETERS: usize = 4;
const MAX_FIRST_LINE_BYTES: u64 = 512;

pub(super) fn paths_of(program: &Path, launch: &Launch) -> Vec<PathBuf> {
    let programs = successors(Some(program.to_owned()), |script| interpreter_of(script, launch));
    let mut paths = Vec::new();
    for program in programs.take(MAX_INTERPRETERS) {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let hops: Vec<PathBuf> = successors(Some(program), follow).take(MAX_LINKS).collect();
        paths.extend(hops.iter().filter_map(|hop| installation_of(hop)));
        paths.extend(hops);
    }
    paths
}

fn interpreter_of(script: &Path, launch: &Launch) -> Option<PathBuf> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(MAX_FIRST_LINE_BYTES)).read_line(&mut line).ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    let named = words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))?;
    which::which_in(named, environment::get(&launch.env, "PATH"), &launch.cwd).ok()
}

/// A virtual environment, a Python's library, or the packages that a script of Node.js is among.
fn installation_of(program: &Path) -> Option<PathBuf> {
    let prefix = program.parent()?.parent()?;
    if prefix.join("pyvenv.cfg").is_file() {
        Some(prefix.to_owned())
    } else if program.is_symlink() {
        None
    } else if program.file_name()?.to_str()?.starts_with("python") {
        Some(prefix.join("lib"))
    } else {
        fs::canonicalize(program)
            .ok()?
            .ancestors()
            .filter(|folder| folder.ends_with("node_modules"))
            .last()
            .map(Path::to_owned)
    }
}
