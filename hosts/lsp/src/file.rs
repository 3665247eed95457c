//! One version of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lsp_types::{Location, TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use nigari_api::Files;
use nigari_api::language::Document;

use crate::client::{Client, file_path, real_path};
use crate::positions::{Encoding, Text};

pub const MANIFEST: &str = "nigari.hcl";
/// Where a module's test files are, besides its own folder.
pub const TEST_FOLDER: &str = "tests";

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
    Test,
    Manifest,
    Other,
}

impl Role {
    pub fn of(path: &Path) -> Role {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match name.strip_suffix(".json").unwrap_or(&name).rsplit_once('.') {
            Some((_, "tf" | "tofu")) => Role::Configuration,
            Some((_, "tfvars")) => Role::Variables,
            Some((_, "tftest" | "tofutest")) if name.ends_with(".json") => Role::Test,
            Some((stem, "hcl")) if stem.ends_with(".tftest") || stem.ends_with(".tofutest") => Role::Test,
            _ if name == MANIFEST => Role::Manifest,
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
        let bytes = nigari_api::internal::read_bytes(&client.disk.files, &path).ok()?;
        let text = Text::stored(String::from_utf8_lossy(&bytes).into(), client.encoding.1);
        let uri = client.uri(&path)?;
        Some(Arc::new(File { path, real_path, uri, version: None, text, document: OnceLock::new() }))
    }

    /// The files of the module in a folder.
    pub fn of_module(folder: &Path, buffers: &Buffers, client: &Client) -> Vec<Arc<File>> {
        let names = names_in(folder, buffers, client);
        let loaded = nigari_stacks::configuration_files(&client.disk.files, folder, &names);
        loaded.into_iter().filter_map(|name| File::find(&folder.join(name), buffers, client)).collect()
    }

    /// The test files of the module in a folder.
    pub fn tests_of(module: &Path, buffers: &Buffers, client: &Client) -> Vec<Arc<File>> {
        let inside =
            |folder: PathBuf| names_in(&folder, buffers, client).into_iter().map(move |it| folder.join(it));
        let paths = [module.into(), module.join(TEST_FOLDER)].into_iter().flat_map(inside);
        paths
            .filter(|path| Role::of(path) == Role::Test)
            .filter_map(|it| File::find(&it, buffers, client))
            .collect()
    }

    /// The module that a test file is for: the nearest, but that a folder of tests may hold helpers.
    pub fn tested_module(&self, buffers: &Buffers, client: &Client) -> &Path {
        let is_module = |folder: &&Path| {
            names_in(folder, buffers, client)
                .iter()
                .any(|name| Role::of(name.as_ref()) == Role::Configuration)
        };
        let (own, top) = (self.folder(), client.top_of(self.folder()));
        let above = own.parent().filter(|_| own.ends_with(TEST_FOLDER));
        let around = own.ancestors().take_while(|folder| folder.starts_with(top));
        above.into_iter().chain(around).find(is_module).unwrap_or(own)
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

    pub fn is_json(&self) -> bool {
        self.name().ends_with(".json")
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| Document::parse(self.name(), self.text.as_str()))
    }

    pub fn locate(&self, bytes: Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.text.range(bytes))
    }
}

/// Those on the disk and those that are open, sorted.
fn names_in(folder: &Path, buffers: &Buffers, client: &Client) -> Vec<String> {
    let stored = client.disk.files.list(folder).unwrap_or_default().into_iter();
    let open = buffers.values().filter(|file| file.folder() == folder).map(|file| file.name().into());
    Vec::from_iter(BTreeSet::from_iter(stored.chain(open)))
}
