//! Finds out whether a change reaches a stack, for no more than the cost of one side.

use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nigari_api::{Evaluation, FileKind, Files};
use nigari_model::Unfetched;

/// A larger file counts as changed.
const LARGEST_COMPARED: u64 = 64 << 20;

/// The two files that are neither loaded nor named in a configuration.
const READ_AFTER_LOADING: &str = r#"[terraform.workspace, can(filesha1(".terraform.lock.hcl"))]"#;

/// The files of one side, which put each question to the other side too.
///
/// An evaluation depends on its input alone. So if both sides answer alike all that it asks, it would be the same
/// on the other side. That covers what it looks for and does not find.
#[derive(Clone)]
pub struct Watched(Arc<Sides>);

struct Sides {
    own: Box<dyn Files>,
    other: Box<dyn Files>,
    root: PathBuf,
    differs: AtomicBool,
    may_call_file_function: AtomicBool,
}

impl Watched {
    /// `root` is the stack's folder.
    pub fn new(own: impl Files, other: impl Files, root: &Path) -> Watched {
        let (differs, may_call_file_function) = Default::default();
        Watched(Arc::new(Sides {
            own: Box::new(own),
            other: Box::new(other),
            root: root.into(),
            differs,
            may_call_file_function,
        }))
    }

    /// Whether an evaluation that reads these files would be another on the other side. It is only loaded, unless
    /// all that it loads is the same and may call a function that reads more.
    pub async fn differs(&self, evaluation: &Evaluation) -> bool {
        let found = || self.0.differs.load(Relaxed);
        evaluation.root().evaluate(READ_AFTER_LOADING).await.is_err()
            || found()
            || self.0.may_call_file_function.load(Relaxed) && (evaluation.plan().await.is_err() || found())
    }

    /// The real paths of both sides, up to where they end alike. `None` if they are one, or one side has none.
    /// In two copies that is the same for all the folders that lead to the same place.
    fn tops(&self, path: &Path) -> Option<[PathBuf; 2]> {
        let (mut own, mut other) = (self.0.own.real_path(path).ok()?, self.0.other.real_path(path).ok()?);
        while own != other && own.file_name() == other.file_name() && own.pop() && other.pop() {}
        (own != other).then_some([own, other])
    }

    fn compared<T: PartialEq>(&self, ask: impl Fn(&dyn Files) -> io::Result<T>) -> io::Result<T> {
        let own = ask(&*self.0.own);
        let is_same = || match (&own, ask(&*self.0.other)) {
            (Ok(own), Ok(other)) => *own == other,
            (Err(own), Err(other)) if Unfetched::id_in(own).is_some() => {
                Unfetched::id_in(own) == Unfetched::id_in(&other)
            }
            // Behind any other error there may be anything.
            (Err(own), Err(other)) => {
                use ErrorKind::{NotADirectory, NotFound, PermissionDenied};
                own.kind() == other.kind()
                    && matches!(own.kind(), NotFound | NotADirectory | PermissionDenied)
            }
            _ => false,
        };
        if !self.0.differs.load(Relaxed) && !is_same() {
            self.0.differs.store(true, Relaxed);
        }
        own
    }
}

impl Files for Watched {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.compared(|files| files.kind(path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        // What is a file on this side may be a pipe on the other.
        self.kind(path)?;
        if self.0.differs.load(Relaxed) {
            return self.0.own.open(path);
        }
        let bytes = self.compared(|files| {
            let mut bytes = Vec::new();
            files.open(path)?.take(LARGEST_COMPARED).read_to_end(&mut bytes).map(|_| bytes)
        })?;
        if bytes.len() as u64 == LARGEST_COMPARED {
            self.0.differs.store(true, Relaxed);
            return self.0.own.open(path);
        }
        self.0
            .may_call_file_function
            .fetch_or(may_call_file_function(&String::from_utf8_lossy(&bytes)), Relaxed);
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.compared(|files| {
            let mut names = files.list(path)?;
            names.sort();
            Ok(names)
        })
    }

    /// A module is read where its link leads, so that is compared. Of a file, the contents are.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        if self.0.own.kind(path).is_ok_and(|kind| kind == FileKind::Directory)
            && let Some(tops) = self.tops(path)
            && Some(tops) != self.tops(&self.0.root)
        {
            self.0.differs.store(true, Relaxed);
        }
        self.0.own.real_path(path)
    }
}

/// Each such function has `file` in its name, or runs a template. A comment may stand before the bracket, and JSON
/// may spell any letter as an escape. A diff also reads the files that some providers would.
fn may_call_file_function(text: &str) -> bool {
    let is_called = |(at, _): (usize, &str)| {
        let mut rest = text[at..].chars().take(64).skip_while(char::is_ascii_alphanumeric);
        rest.find(|it| !it.is_whitespace()).is_none_or(|next| "(/#\\".contains(next))
    };
    text.contains("\\u")
        || nigari_model::FILE_READERS
            .iter()
            .any(|(_, kind, argument)| text.contains(kind) && text.contains(argument))
        || ["file", "templatestring"].iter().any(|word| text.match_indices(word).any(is_called))
}

#[cfg(test)]
mod tests {
    use nigari_api::{Engine, MemoryFiles, Options};

    use super::*;

    /// Whether a stack with this local differs once `path` is written, and how many instances that took.
    async fn after_writing(path: &str, local: &str) -> (bool, usize) {
        let main = format!("locals {{ a = {local} }}\nresource \"a_b\" \"c\" {{ count = 100 }}");
        let before = MemoryFiles::new().with("/r/s/main.tf", main).with("/r/data/a.txt", "1");
        let mut answers = Vec::new();
        let after = before.clone().with(Path::new("/r").join(path), "other");
        for (own, other) in [(after.clone(), before.clone()), (before, after)] {
            let files = Watched::new(own, other, Path::new("/r/s"));
            let evaluation = Engine::new().unwrap().evaluate(Options::new("/r/s").files(files.clone()));
            answers.push((files.differs(&evaluation).await, evaluation.progress().finished));
        }
        assert_eq!(answers[0].0, answers[1].0, "{path} {local}");
        answers[0]
    }

    #[tokio::test]
    async fn a_stack_differs_by_what_it_reads_or_looks_for() {
        for (path, local) in [
            ("s/main.tf", "1"),
            ("s/new.auto.tfvars", "1"),
            ("s/.terraform/environment", "terraform.workspace"),
            ("s/.terraform.lock.hcl", "1"),
            ("data/a.txt", r#"filesha256("../data/a.txt")"#),
            ("data/a.txt", r#"file /* of text */ ("../data/a.txt")"#),
            ("data/a.txt", r#"templatefile("../data/${"a"}.txt", {})"#),
            ("data/b.txt", r#"fileexists("../data/b.txt")"#),
            ("data/deep/b.txt", r#"fileset("../data", "**")"#),
        ] {
            assert!(after_writing(path, local).await.0, "{path} {local}");
        }
    }

    #[tokio::test]
    async fn a_stack_differs_by_what_its_provider_reads() {
        let before =
            MemoryFiles::new().with("/r/s/main.tf", r#"data "archive_file" "a" { source_dir = "../code" }"#);
        let files = Watched::new(
            before.clone().with("/r/code/a.py", "new"),
            before.with("/r/code/a.py", "old"),
            Path::new("/r/s"),
        );
        let evaluation = Engine::new().unwrap().evaluate(Options::new("/r/s").files(files.clone()).traced());
        assert!(files.differs(&evaluation).await);
    }

    #[tokio::test]
    async fn a_stack_that_calls_no_file_function_is_only_loaded() {
        assert_eq!(after_writing("data/a.txt", r#"{ profile = "a file" }"#).await, (false, 0));
        assert_eq!(after_writing("data/b.txt", r#"file("../data/a.txt")"#).await, (false, 100));
    }
}
