//! Follows files through saves by rename and through symlinks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::paths::link_chain;

/// An editor saves in several steps; the file is read only after they end.
const QUIET: Duration = Duration::from_millis(100);

/// The files of a [`FileWatcher`], to which another thread may add.
#[derive(Clone)]
pub struct WatchList {
    paths: Arc<Mutex<HashSet<PathBuf>>>,
    touch: SyncSender<()>,
}

impl WatchList {
    /// A new file counts as a change, so that none is missed before it is watched.
    pub fn add(&self, path: &Path) {
        if self.paths.lock().expect("no holder panics").insert(path.to_owned()) {
            let _ = self.touch.try_send(());
        }
    }
}

pub struct FileWatcher {
    list: WatchList,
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
        let list = WatchList { paths: Arc::new(Mutex::new([path.to_owned()].into())), touch: touch.clone() };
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
        let mut this = Self { list, watcher, folders: HashSet::new(), relevant, touched };
        this.aim()?;
        Ok(this)
    }

    pub fn list(&self) -> WatchList {
        self.list.clone()
    }

    /// Blocks until a file may have changed.
    pub fn wait(&mut self) -> notify::Result<()> {
        self.touched.recv().map_err(|_| notify::Error::generic("the file watcher stopped"))?;
        while self.touched.recv_timeout(QUIET).is_ok() {}
        self.aim()
    }

    /// Watches folders, since a save by rename replaces the file. A link may lead elsewhere after each change.
    fn aim(&mut self) -> notify::Result<()> {
        let mut relevant = HashSet::new();
        let mut folders = HashSet::new();
        let paths = self.list.paths.lock().expect("no holder panics").clone();
        for link in paths.iter().flat_map(|path| link_chain(path)) {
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
        let watched: Vec<_> = self
            .folders
            .iter()
            .map(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))
            .collect();
        watched.into_iter().collect()
    }
}
