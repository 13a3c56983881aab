//! What process trees take of the machine.

use std::collections::{HashMap, HashSet};
use std::io;
use std::iter::Sum;
use std::path::PathBuf;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Share {
    pub processes: usize,
    /// Resident memory. Pages that several processes share count once for each.
    pub memory_bytes: u64,
    /// Of one core, since the reading before.
    pub cpu_percent: f32,
}

pub struct Meter {
    system: System,
    children: HashMap<Pid, Vec<Pid>>,
}

impl Meter {
    pub fn new() -> io::Result<Self> {
        Ok(Self { system: System::new().map_err(io::Error::other)?, children: HashMap::new() })
    }

    /// Reads the system's table of processes, which blocks. It takes no arguments or variables from it.
    pub fn read(&mut self) {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        self.children.clear();
        for (pid, process) in self.system.processes() {
            // Windows keeps a dead parent's id, which a younger process may have by now.
            let parent = process.parent().and_then(|parent| self.system.process(parent));
            if let Some(parent) = parent.filter(|parent| parent.start_time() <= process.start_time()) {
                self.children.entry(parent.pid()).or_default().push(*pid);
            }
        }
    }

    /// This process alone.
    pub fn own_share(&self) -> Share {
        self.system.process(Pid::from_u32(std::process::id())).map(Share::from).unwrap_or_default()
    }

    /// A server's first process and all that it started. None if it has ended.
    pub fn share_of(&self, server: u32) -> Option<Share> {
        Some(self.tree_of(server)?.iter().filter_map(|pid| self.system.process(*pid)).map(Share::from).sum())
    }

    /// The first words of each command line in a server's tree, where a program and its script stand.
    pub fn programs_of(&mut self, server: u32) -> Vec<PathBuf> {
        let tree = self.tree_of(server).unwrap_or_default();
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&tree), false, wanted);
        let processes = tree.iter().filter_map(|pid| self.system.process(*pid));
        processes.flat_map(|process| process.cmd().iter().take(2).map(PathBuf::from)).collect()
    }

    fn tree_of(&self, server: u32) -> Option<Vec<Pid>> {
        let first = self.system.process(Pid::from_u32(server))?;
        // The keeper, its parent, also has the processes whose own parent has gone.
        let siblings = first.parent().filter(|_| cfg!(unix)).and_then(|keeper| self.children.get(&keeper));
        let mut unvisited = siblings.cloned().unwrap_or_else(|| vec![first.pid()]);
        let mut members = HashSet::new();
        while let Some(pid) = unvisited.pop() {
            if members.insert(pid) {
                unvisited.extend(self.children.get(&pid).into_iter().flatten());
            }
        }
        Some(members.into_iter().collect())
    }
}

impl From<&Process> for Share {
    fn from(process: &Process) -> Self {
        Self { processes: 1, memory_bytes: process.memory(), cpu_percent: process.cpu_usage() }
    }
}

impl Sum for Share {
    fn sum<I: Iterator<Item = Self>>(shares: I) -> Self {
        shares.fold(Self::default(), |total, share| Self {
            processes: total.processes + share.processes,
            memory_bytes: total.memory_bytes + share.memory_bytes,
            cpu_percent: total.cpu_percent + share.cpu_percent,
        })
    }
}
