//! What a blob would be in the work tree, where git converts line ends and runs filters.
//!
//! No filter is run here. A file that the work tree has unchanged from the same blob is read from there, and any
//! other gets the line ends that git gave to the one that is there now.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::Repository;
use crate::objects::{Object, lock};

/// A larger file is asked of git each time that it is read.
const LARGEST_KEPT: usize = 1 << 20;

/// What the index says of one path.
pub(crate) struct Indexed {
    pub id: String,
    /// The index has it with LF, and the work tree with CRLF.
    has_gained_returns: bool,
    /// What `.gitattributes` says of its line ends: nothing, `-text`, or some kind of text.
    attributes: String,
    /// Of the work tree's file, when git last found that it came from this blob.
    modified: SystemTime,
    size: u64,
}

impl Indexed {
    /// From `git ls-files -z --stage --eol --debug`. A path with a conflict has none.
    pub fn parse(listed: &str) -> Option<Indexed> {
        let (entry, details) = listed.split_once('\0')?;
        let (stage, rest) = entry.split_once('\t')?;
        let [_, id, "0"] = stage.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (ends, attributes) = rest.split_once('\t')?.0.split_once("attr/")?;
        let detail = |name| details.split_whitespace().skip_while(|word| *word != name).nth(1);
        let (seconds, nanoseconds) = detail("mtime:")?.split_once(':')?;
        let since = Duration::from_secs(seconds.parse::<u32>().ok()?.into())
            + Duration::from_nanos(nanoseconds.parse::<u32>().ok()?.into());
        Some(Indexed {
            id: id.into(),
            has_gained_returns: ends.split_whitespace().eq(["i/lf", "w/crlf"]),
            attributes: attributes.trim().into(),
            modified: SystemTime::UNIX_EPOCH + since,
            size: detail("size:")?.parse().ok()?,
        })
    }
}

impl Repository {
    pub(crate) fn indexed(&self, path: &Path) -> Option<Indexed> {
        let arguments = ["ls-files", "-z", "--stage", "--eol", "--debug", "--", path.to_str()?];
        let listed = self.0.git.run(&arguments).ok()?;
        // A folder gives the files in it.
        let (_, name) = listed.split_once('\0')?.0.rsplit_once('\t')?;
        Indexed::parse(&listed).filter(|_| self.work_tree().join(name) == path)
    }

    /// The blob that a revision has at `path`.
    pub(crate) fn open(&self, path: &Path, id: &Arc<str>) -> io::Result<Box<dyn Read>> {
        let key = (path.to_owned(), id.clone());
        if let Some(bytes) = lock(&self.0.files).get(&key) {
            return Ok(Box::new(Cursor::new(bytes.clone())));
        }
        let blob = self.0.objects.read(id);
        let on_disk = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
        let is_same = |found: &fs::Metadata| match &blob {
            Ok(Object::Held(bytes)) => {
                found.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|it| it == *bytes)
            }
            _ => false,
        };
        let indexed = on_disk.as_ref().filter(|found| !is_same(found)).and_then(|_| self.indexed(path));
        if let (Some(indexed), Some(found)) = (&indexed, &on_disk)
            && indexed.id == **id
            && self.is_untouched(indexed, found)
        {
            return Ok(Box::new(File::open(path)?));
        }
        let bytes: Arc<[u8]> = match blob? {
            Object::Large(reader) => return Ok(Box::new(reader)),
            Object::Held(bytes) if indexed.is_some_and(|it| self.converts(&it)) => with_returns(bytes).into(),
            Object::Held(bytes) => bytes.into(),
        };
        if bytes.len() <= LARGEST_KEPT {
            lock(&self.0.files).insert(key, bytes.clone());
        }
        Ok(Box::new(Cursor::new(bytes)))
    }

    /// A file that is no older than the index may have been written again within one tick of the clock.
    fn is_untouched(&self, indexed: &Indexed, found: &fs::Metadata) -> bool {
        let is_older_than_index = || {
            let index = self.work_tree().join(self.0.git.run(&["rev-parse", "--git-path", "index"]).ok()?);
            Some(fs::metadata(index).ok()?.modified().ok()? > indexed.modified)
        };
        found.len() == indexed.size
            && found.modified().is_ok_and(|it| it == indexed.modified)
            && is_older_than_index() == Some(true)
    }

    /// Whether the carriage returns in the work tree are git's doing, or at least none of its concern.
    fn converts(&self, indexed: &Indexed) -> bool {
        let by_default = || matches!(self.0.git.setting("core.autocrlf").as_deref(), Some("true" | "input"));
        indexed.has_gained_returns
            && match indexed.attributes.as_str() {
                "" => *self.0.converts_by_default.get_or_init(by_default),
                attributes => attributes != "-text",
            }
    }
}

/// Git leaves alone what is binary, or was committed with carriage returns.
fn with_returns(bytes: Vec<u8>) -> Vec<u8> {
    match bytes.iter().any(|byte| matches!(byte, b'\r' | 0)) {
        true => bytes,
        false => bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]),
    }
}
