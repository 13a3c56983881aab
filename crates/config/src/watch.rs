//! Follows a file through saves by rename and through symlinks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::paths::link_chain;

/// An editor saves in several steps; the file is read only after they end.
const QUIET: Duration = Duration::from_millis(100);

pub struct FileWatcher {
    path: PathBuf,
    watcher: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    /// The file, its links and their folders.
    relevant: Arc<Mutex<HashSet<PathBuf>>>,
    touched: Receiver<()>,
}

impl FileWatcher {
    pub fn new(path: &Path) -> notify::Result<Self> {
        let relevant: Arc<Mutex<HashSet<PathBuf>>> = Arc::default();
        let (touch, touched) = mpsc::sync_channel(1);
        let wanted = Arc::clone(&relevant);
        let handler = move |event: notify::Result<Event>| {
            let wanted = wanted.lock().expect("no holder panics");
            if event.map_or(true, |event| {
                event.need_rescan() || event.paths.iter().any(|path| wanted.contains(path))
            }) {
                let _ = touch.try_send(());
            }
        };
        // Without reads, or reading the file would count as a change to it.
        let watcher = RecommendedWatcher::new(
            handler,
            notify::Config::default().with_event_kinds(EventKindMask::CORE),
        )?;
        let mut this = Self { path: path.to_owned(), watcher, folders: HashSet::new(), relevant, touched };
        this.aim()?;
        Ok(this)
    }

    /// Blocks until the file may have changed.
    pub fn wait(&mut self) -> notify::Result<()> {
        self.touched.recv().map_err(|_| notify::Error::generic("the file watcher stopped"))?;
        while self.touched.recv_timeout(QUIET).is_ok() {}
        self.aim()
    }

    /// Watches folders, since a save by rename replaces the file. A link may lead elsewhere after each change.
    fn aim(&mut self) -> notify::Result<()> {
        let mut relevant = HashSet::new();
        let mut folders = HashSet::new();
        for link in link_chain(&self.path) {
            // A folder that is gone is awaited in the nearest one that exists.
            let nearest = link
                .ancestors()
                .find_map(|step| Some((dunce::canonicalize(step.parent()?).ok()?, step.file_name()?)));
            if let Some((folder, name)) = nearest {
                relevant.extend([folder.join(name), folder.clone()]);
                folders.insert(folder);
            }
        }
        *self.relevant.lock().expect("no holder panics") = relevant;
        for folder in self.folders.difference(&folders) {
            let _ = self.watcher.unwatch(folder);
        }
        self.folders = folders;
        self.folders.iter().try_for_each(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))
    }
}
