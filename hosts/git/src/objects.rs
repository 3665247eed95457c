//! Trees and blobs by their ids, from one `git cat-file` that stays open.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nigari_model::Unfetched;

use crate::program::{Git, cannot_run};

/// A larger object is not held in memory, so that its reader can stop at a limit.
const LARGEST_HELD: u64 = 16 << 20;

pub(crate) type Tree = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub mode: Mode,
    pub id: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Folder,
    File,
    Link,
    Submodule,
}

pub(crate) enum Object {
    Held(Vec<u8>),
    Large(io::Take<Batch>),
}

pub(crate) struct Objects {
    git: Git,
    /// It is taken out for each answer, and put back only if that was read to its end.
    idle: Mutex<Option<Batch>>,
    trees: Mutex<HashMap<Arc<str>, Arc<Tree>>>,
}

impl Objects {
    pub fn new(git: Git) -> Objects {
        Objects { git, idle: Mutex::default(), trees: Mutex::default() }
    }

    /// A tree, or that of a commit.
    pub fn tree(&self, id: &Arc<str>) -> io::Result<Arc<Tree>> {
        if let Some(tree) = lock(&self.trees).get(id) {
            return Ok(tree.clone());
        }
        let tree = parse_tree(&self.bytes(&format!("{id}^{{tree}}"))?, id.len() / 2);
        let tree = Arc::new(tree.ok_or_else(|| io::Error::other(format!("git's object {id} is damaged")))?);
        lock(&self.trees).insert(id.clone(), tree.clone());
        Ok(tree)
    }

    pub fn bytes(&self, id: &str) -> io::Result<Vec<u8>> {
        match self.read(id)? {
            Object::Held(bytes) => Ok(bytes),
            Object::Large(_) => Err(io::ErrorKind::FileTooLarge.into()),
        }
    }

    pub fn read(&self, id: &str) -> io::Result<Object> {
        let mut idle = lock(&self.idle);
        let mut batch = idle.take().map_or_else(|| Batch::start(&self.git), Ok)?;
        let size = batch.ask(id).ok_or_else(|| io::Error::other(Unfetched(id.into())))?;
        if size > LARGEST_HELD {
            return Ok(Object::Large(batch.take(size)));
        }
        // A line break follows it.
        let mut bytes = vec![0; size as usize + 1];
        batch.read_exact(&mut bytes)?;
        bytes.pop();
        *idle = Some(batch);
        Ok(Object::Held(bytes))
    }
}

pub(crate) struct Batch {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn start(git: &Git) -> io::Result<Batch> {
        let mut command = git.command(&["cat-file", "--batch=%(objectsize)"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_run)?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Batch { child, answers })
    }

    /// The size of the object, which can then be read. `None` if there is none: git says so, or ends.
    fn ask(&mut self, id: &str) -> Option<u64> {
        self.child.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
        let mut line = String::new();
        self.answers.read_line(&mut line).ok()?;
        line.trim_end().parse().ok()
    }
}

impl Read for Batch {
    /// It is never read past the size that git gave, so an end is always too early.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.answers.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            length => Ok(length),
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Each entry is a mode in octal, a space, a name, a zero byte, and an id of so many bytes.
pub(crate) fn parse_tree(mut bytes: &[u8], id_length: usize) -> Option<Tree> {
    let mut tree = Tree::new();
    while !bytes.is_empty() {
        let (head, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == 0)?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        let head = String::from_utf8_lossy(head);
        let (mode, name) = head.split_once(' ')?;
        let mode = match u32::from_str_radix(mode, 8).ok()? >> 12 {
            0o04 => Mode::Folder,
            0o10 => Mode::File,
            0o12 => Mode::Link,
            0o16 => Mode::Submodule,
            _ => return None,
        };
        // Git checks out no such name, and a walk would never end in one.
        if !matches!(name, "" | "." | ".." | ".git") && !name.contains('/') {
            let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
            let id = String::from_iter(digits.filter_map(|digit| char::from_digit(digit.into(), 16)));
            tree.insert(name.into(), Entry { mode, id: id.into() });
        }
        bytes = rest;
    }
    Some(tree)
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_read_whole_or_not_at_all() {
        let bytes = b"100755 a b\0\x00\xff40000 ..\0\x01\x02120000 l\0 \0";
        let entry = |name: &str, mode, id: &str| (name.to_owned(), Entry { mode, id: id.into() });
        let expected = [entry("a b", Mode::File, "00ff"), entry("l", Mode::Link, "2000")];
        assert_eq!(parse_tree(bytes, 2), Some(expected.into()));
        let whole = (1..bytes.len()).filter(|length| parse_tree(&bytes[..*length], 2).is_some());
        assert_eq!(Vec::from_iter(whole), [13, 24]);
    }
}
