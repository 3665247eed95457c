//! What the editor has said of itself, its names for files, and what it may be shown.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use nigari_api::editing::HiddenKeys;
use nigari_text::Plain;
use serde_json::Value as Json;
use url::Url;

use crate::Host;
use crate::disk::Disk;
use crate::positions::Encoding;
use crate::transport::Outbox;

pub struct Client {
    pub outbox: Outbox,
    pub disk: Disk,
    pub hidden_keys: HiddenKeys,
    pub encoding: (&'static str, Encoding),
    pub takes_markdown: bool,
    pub refreshes_hints: bool,
    pub gives_settings: bool,
    /// Each of its folders: the real path, and its own.
    folders: Vec<(PathBuf, PathBuf)>,
}

impl Client {
    /// From the parameters of `initialize`, of which it reads so few that no other can make it fail.
    pub fn new(params: &Json, outbox: Outbox, host: &Host) -> Client {
        let can = &params["capabilities"];
        let lists =
            |list: &Json, name: &str| list.as_array().is_some_and(|all| all.iter().any(|it| *it == name));
        let offered =
            Encoding::ALL.into_iter().find(|(name, _)| lists(&can["general"]["positionEncodings"], name));
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders = folders.chain([&params["rootUri"]]).filter_map(|uri| written_path(uri.as_str()?));
        Client {
            outbox,
            disk: host.disk.clone(),
            hidden_keys: host.hidden_keys.clone(),
            encoding: offered.unwrap_or(Encoding::ALL[2]),
            takes_markdown: lists(&can["textDocument"]["hover"]["contentFormat"], "markdown"),
            refreshes_hints: can["workspace"]["inlayHint"]["refreshSupport"] == true,
            gives_settings: can["workspace"]["configuration"] == true,
            folders: folders.map(|folder| (real_path(&folder), folder)).collect(),
        }
    }

    /// One line that may hold addresses, fit to be shown.
    pub fn shown(&self, line: &str) -> String {
        Plain(&self.hidden_keys.hide_in(line)).to_string()
    }

    fn folder_of(&self, path: &Path) -> Option<&(PathBuf, PathBuf)> {
        self.folders.iter().filter(|(real, _)| path.starts_with(real)).min_by_key(|(real, _)| real)
    }

    pub fn has_in_folders(&self, path: &Path) -> bool {
        self.folder_of(path).is_some()
    }

    /// Where the callers of a folder are looked for: the editor's folder, or else the repository.
    pub fn top_of<'a>(&'a self, folder: &'a Path) -> &'a Path {
        self.folder_of(folder).map(|(real, _)| real.as_path()).or_else(|| work_tree(folder)).unwrap_or(folder)
    }

    /// By the links that the editor came by, so that it does not open the file a second time.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        let own = self.folder_of(path).and_then(|(real, own)| Some(own.join(path.strip_prefix(real).ok()?)));
        let url = Url::from_file_path(own.as_deref().unwrap_or(path)).ok()?;
        // A URL may hold these as they are, and a URI may not.
        let escape = |text: String, sign| text.replace(sign, &format!("%{:02X}", u32::from(sign)));
        ['[', ']', '^', '|'].into_iter().fold(url.into(), escape).parse().ok()
    }
}

pub fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

fn written_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// The [`file_path`] of a file on the disk. Any other kind of buffer has none.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    written_path(uri.as_str()).map(|path| file_path(&path))
}

/// What a file is known by: its own name in its real folder. A link to a file belongs to the module that it is in.
pub fn file_path(path: &Path) -> PathBuf {
    path.parent()
        .zip(path.file_name())
        .map_or_else(|| path.into(), |(folder, name)| real_path(folder).join(name))
}

/// Without links, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().filter(|_| path.ends_with("..")) {
        Some(inner) => real_path(inner).parent().unwrap_or(inner).into(),
        None => file_path(path),
    })
}
