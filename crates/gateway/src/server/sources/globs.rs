//! Which files a server's `watch` means.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

/// What package managers and compilers write, and the file with which Vim probes a folder.
const SKIPPED_NAMES: [&str; 5] = ["node_modules", "target", "__pycache__", "venv", "4913"];
/// What editors leave beside a file, and what running servers write.
const SKIPPED_ENDINGS: [&str; 15] = [
    "~", "#", "___", ".swp", ".tmp", ".pyc", ".log", ".pid", ".db", ".sqlite", ".sqlite3", "-wal", "-shm",
    "-journal", ".crswap",
];

/// One glob, cut where its wildcards begin.
#[derive(Clone)]
pub(super) struct Glob {
    /// Absolute, and with no wildcard.
    pub base: PathBuf,
    /// How many levels below `base` it reaches.
    pub depth: usize,
    /// None for a plain path, which means that file or all in that folder.
    rest: Option<GlobMatcher>,
    /// Its wildcard part, in which a name that is otherwise skipped may be spelled out.
    spelled: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct Globs {
    pub included: Vec<Glob>,
    excluded: Vec<Glob>,
}

impl Globs {
    /// Gives the globs that can be used, and a sentence for each other one.
    pub fn parse(texts: &[String], cwd: Result<&Path, &str>, home: &Path) -> (Self, Vec<String>) {
        let (mut globs, mut flaws) = (Self::default(), Vec::new());
        for text in texts {
            let (list, glob) = match text.strip_prefix('!') {
                Some(glob) => (&mut globs.excluded, glob),
                None => (&mut globs.included, text.as_str()),
            };
            match Glob::parse(glob, cwd, home) {
                Ok(glob) => list.push(glob),
                Err(reason) => flaws.push(format!("{text:?} {reason}.")),
            }
        }
        (globs, flaws)
    }

    /// The system reports changes under the real path.
    pub fn without_links(&self) -> Self {
        let resolve = |glob: &Glob| Glob { base: real_path(&glob.base), ..glob.clone() };
        Self {
            included: self.included.iter().map(resolve).collect(),
            excluded: self.excluded.iter().map(resolve).collect(),
        }
    }

    pub fn mean_file(&self, path: &Path) -> bool {
        self.included.iter().any(|glob| glob.reaches(path) && glob.matches(path)) && !self.exclude(path)
    }

    /// Whether a folder at this path could hold a file that is meant.
    pub fn enter(&self, path: &Path) -> bool {
        let enters = |glob: &Glob| {
            glob.reaches(path) && path.components().count() - glob.base.components().count() < glob.depth
        };
        self.included.iter().any(enters) && !self.exclude(path)
    }

    fn exclude(&self, path: &Path) -> bool {
        self.excluded.iter().any(|glob| path.ancestors().any(|path| glob.matches(path)))
    }
}

impl Glob {
    fn parse(text: &str, cwd: Result<&Path, &str>, home: &Path) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("is empty".to_owned());
        }
        let path = Path::new(text);
        let (mut base, path) = match path.strip_prefix("~") {
            Ok(rest) => (home.to_owned(), rest),
            Err(_) if path.has_root() => (PathBuf::new(), path),
            Err(_) => (cwd.map_err(|reason| format!("is relative, but {reason}"))?.to_owned(), path),
        };
        let mut spelled = Vec::new();
        for part in path.components().filter(|part| *part != Component::CurDir) {
            let name = part.as_os_str().to_string_lossy();
            if spelled.is_empty() && !name.contains(['*', '?', '[', '{']) {
                base.push(part);
            } else {
                spelled.push(name.into_owned());
            }
        }
        if spelled.is_empty() {
            return Ok(Self { base, depth: usize::MAX, rest: None, spelled });
        }
        let rest = spelled.join("/");
        let depth = if rest.contains("**") { usize::MAX } else { spelled.len() };
        let rest = GlobBuilder::new(&rest).literal_separator(true).build();
        let rest = rest.map_err(|error| format!("is not a glob: {}", error.kind()))?;
        Ok(Self { base, depth, rest: Some(rest.compile_matcher()), spelled })
    }

    fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.base).is_ok_and(|below| match &self.rest {
            Some(rest) => !below.as_os_str().is_empty() && rest.is_match(below),
            None => true,
        })
    }

    fn reaches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.base).is_ok_and(|below| !below.iter().any(|name| self.skips(name)))
    }

    fn skips(&self, name: &OsStr) -> bool {
        let name = name.to_string_lossy();
        let is_spelled = |mark: &dyn Fn(&str) -> bool| self.spelled.iter().any(|part| mark(part));
        (name.starts_with('.') && !is_spelled(&|part| part.starts_with('.') && name.starts_with(stem(part))))
            || (SKIPPED_NAMES.contains(&&*name) && !is_spelled(&|part| part == name))
            || SKIPPED_ENDINGS
                .iter()
                .any(|end| name.ends_with(end) && !is_spelled(&|part| part.ends_with(end)))
    }
}

/// The start of a glob's part, up to its first wildcard.
fn stem(part: &str) -> &str {
    part.split(['*', '?', '[', '{']).next().unwrap_or(part)
}

/// Resolves the links in as much of the path as exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let resolve = |start: &Path| {
        let mut real = dunce::canonicalize(start).ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn means(globs: &[&str], file: &str) -> bool {
        let texts: Vec<String> = globs.iter().map(|glob| (*glob).to_owned()).collect();
        let (globs, flaws) = Globs::parse(&texts, Ok(Path::new("/code")), Path::new("/me"));
        assert_eq!(flaws, [""; 0]);
        globs.mean_file(&Path::new("/code").join(file))
    }

    #[test]
    fn a_star_stays_in_its_folder_and_a_plain_path_means_all_below_it() {
        assert!(means(&["./*.{js,ts}"], "a.ts") && !means(&["*.ts"], "src/a.ts"));
        assert!(means(&["src"], "src/a/b.ts") && means(&["main.py"], "main.py"));
        assert!(means(&["~/lib/**"], "/me/lib/a") && !means(&["src/**"], "src2/a"));
    }

    #[test]
    fn wildcards_skip_what_tools_write_unless_it_is_spelled_out() {
        for file in [".git/HEAD", "a/node_modules/b.js", "target/x", "a.ts~", ".a.ts.swp", "a.db-wal"] {
            assert!(!means(&["**"], file), "{file}");
        }
        assert!(means(&["target/debug/server"], "target/debug/server") && means(&["*.db"], "a.db"));
        assert!(means(&["**/.env*"], "a/.env.local") && !means(&["**/.env*"], ".git/.env"));
    }

    #[test]
    fn an_exclusion_covers_the_folders_that_it_matches() {
        assert!(!means(&["**", "!**/cache"], "a/cache/b") && means(&["**", "!**/cache"], "a/b"));
    }
}
