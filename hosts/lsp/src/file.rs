//! One version of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lsp_types::{Location, TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use nigari_api::language::Document;
use nigari_api::{DiskFiles, Files};

use crate::client::{Client, file_path, real_path};
use crate::positions::{Encoding, Text};

/// The files that the editor has open, by their paths.
pub type Buffers = BTreeMap<PathBuf, Arc<File>>;

pub struct File {
    /// See [`file_path`].
    pub path: PathBuf,
    /// Another, if the file is a link.
    pub real_path: PathBuf,
    pub uri: Uri,
    /// `None` if it is not open.
    pub version: Option<i32>,
    pub text: Text,
    document: OnceLock<Document>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Configuration,
    Variables,
    Other,
}

impl Role {
    pub fn of(path: &Path) -> Role {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match name.strip_suffix(".json").unwrap_or(&name).rsplit_once('.') {
            Some((_, "tf" | "tofu")) => Role::Configuration,
            Some((_, "tfvars")) => Role::Variables,
            _ => Role::Other,
        }
    }
}

impl File {
    pub fn opened(path: PathBuf, item: TextDocumentItem, encoding: Encoding) -> File {
        let (text, version) = (Text::new(item.text, encoding), Some(item.version));
        File { real_path: real_path(&path), path, uri: item.uri, version, text, document: OnceLock::new() }
    }

    /// The buffer, or else what is on the disk.
    pub fn find(path: &Path, buffers: &Buffers, client: &Client) -> Option<Arc<File>> {
        let (path, real_path) = (file_path(path), real_path(path));
        if let Some(buffer) =
            buffers.get(&path).or_else(|| buffers.values().find(|it| it.real_path == real_path))
        {
            return Some(buffer.clone());
        }
        let text =
            Text::stored(nigari_stacks::read_text(&DiskFiles::default(), &path).ok()?, client.encoding.1);
        let uri = client.uri(&path)?;
        Some(Arc::new(File { path, real_path, uri, version: None, text, document: OnceLock::new() }))
    }

    /// The files of the module in a folder.
    pub fn of_module(folder: &Path, buffers: &Buffers, client: &Client) -> Vec<Arc<File>> {
        let (disk, open) = (DiskFiles::default(), buffers.values().filter(|file| file.folder() == folder));
        let stored = disk.list(folder).unwrap_or_default().into_iter();
        let names = Vec::from_iter(BTreeSet::from_iter(stored.chain(open.map(|file| file.name().into()))));
        let loaded = nigari_stacks::configuration_files(&disk, folder, &names);
        loaded.into_iter().filter_map(|name| File::find(&folder.join(name), buffers, client)).collect()
    }

    pub fn changed(
        &self,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) -> File {
        let mut text = None;
        for change in changes {
            let before = text.as_ref().unwrap_or(&self.text);
            let (old, bytes) = (before.as_str(), change.range.map(|range| before.bytes(range)));
            let bytes = bytes.unwrap_or(0..old.len());
            text = Some(Text::new([&old[..bytes.start], &change.text, &old[bytes.end..]].concat(), encoding));
        }
        File {
            path: self.path.clone(),
            real_path: self.real_path.clone(),
            uri: self.uri.clone(),
            version: Some(version),
            text: text.unwrap_or_else(|| Text::new(self.text.as_str().into(), encoding)),
            document: OnceLock::new(),
        }
    }

    pub fn role(&self) -> Role {
        Role::of(&self.path)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| Document::parse(self.name(), self.text.as_str()))
    }

    pub fn locate(&self, bytes: Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.text.range(bytes))
    }
}
