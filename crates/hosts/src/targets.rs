//! The files that a command is about.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpdeck_api::{ApiError, ErrorCode};

use crate::catalog::Host;
use crate::ledger::Ledger;
use crate::places::{Machine, matching, project_of, real_path};

#[derive(Clone)]
pub(crate) struct Target {
    pub host: Arc<Host>,
    pub path: PathBuf,
    pub project: Option<PathBuf>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The host's user-level file.
    Main,
    /// Given with `--file`.
    Named,
    /// A profile's file, or a project's around the caller. It gets no new entries.
    Further,
    /// Known from an earlier command. It gets no new entries.
    Remembered,
}

impl Target {
    /// A project's file is shared with a team, so it is written only when it is named.
    pub fn is_writable(&self) -> bool {
        self.project.is_none() || self.role == Role::Named
    }

    pub fn takes_new_entries(&self) -> bool {
        matches!(self.role, Role::Main | Role::Named)
    }
}

pub(crate) fn find(
    all: &[Arc<Host>],
    machine: &Machine,
    ledger: &Ledger,
    host: Option<&str>,
    file: Option<&Path>,
) -> Result<Vec<Target>, ApiError> {
    let hosts: Vec<&Arc<Host>> =
        all.iter().filter(|known| host.is_none_or(|name| known.name == name)).collect();
    if let (Some(name), []) = (host, hosts.as_slice()) {
        let names: Vec<&str> = all.iter().map(|host| host.name.as_str()).collect();
        return Err(ApiError::new(ErrorCode::NotFound, format!("there is no host named {name:?}"))
            .with_hint(format!(
                "the hosts are {}; describe another as [hosts.NAME] in servers.toml",
                names.join(", ")
            )));
    }
    let mut targets = Vec::new();
    for known in &hosts {
        let mut add =
            |path, project, role| targets.push(Target { host: Arc::clone(known), path, project, role });
        let user_file = machine.user_file(known, Path::exists);
        if let Some(path) = user_file.filter(|path| host.is_some() || machine.is_installed(known, path)) {
            add(path, None, Role::Main);
        }
        let further = known.more_files.iter().filter_map(|template| machine.expand(template));
        further.flat_map(|pattern| matching(&pattern)).for_each(|path| add(path, None, Role::Further));
        for (path, record) in ledger.files.iter().filter(|(_, record)| record.host == known.name) {
            if path.exists() && !record.links.is_empty() {
                add(path.clone(), record.project.clone(), Role::Remembered);
            }
        }
        for folder in machine.projects_around() {
            let paths = known.project_files.iter().flat_map(|template| matching(&folder.join(template)));
            paths.for_each(|path| add(path, Some(real_path(&folder)), Role::Further));
        }
    }
    // Two hosts may share a file, and a user-level file may lie where a project's would.
    let mut order: Vec<usize> = (0..targets.len()).collect();
    order.sort_by_key(|index| (targets[*index].project.is_some(), targets[*index].role == Role::Remembered));
    let mut seen = std::collections::HashSet::new();
    order.retain(|index| seen.insert(real_path(&targets[*index].path)));
    order.sort_unstable();
    let mut targets: Vec<Target> = order.into_iter().map(|index| targets[index].clone()).collect();
    if let Some(file) = file {
        targets = vec![named(&hosts, host.is_some(), machine, targets, machine.absolute(file))?];
    }
    for target in &mut targets {
        let real = real_path(&target.path);
        if let Some(known) = ledger.files.keys().find(|known| real_path(known) == real) {
            target.path = known.clone();
        }
    }
    Ok(targets)
}

fn named(
    hosts: &[&Arc<Host>],
    is_host_named: bool,
    machine: &Machine,
    known: Vec<Target>,
    path: PathBuf,
) -> Result<Target, ApiError> {
    if let Some(target) = known.into_iter().find(|target| real_path(&target.path) == real_path(&path)) {
        return Ok(Target { role: Role::Named, ..target });
    }
    let project = |host: &Host| project_of(host, &path).map(|folder| real_path(&folder));
    let host = hosts.iter().find(|host| is_host_named || project(host).is_some()).ok_or_else(|| {
        ApiError::invalid(format!("the name of {} does not tell whose file it is", path.display()))
            .with_hint("name the host too, as in `mcpdeck hosts import cursor --file FILE`")
    })?;
    let project = project(host).filter(|folder| *folder != real_path(&machine.home()));
    Ok(Target { host: Arc::clone(host), path, project, role: Role::Named })
}
