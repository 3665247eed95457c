//! What a request is answered from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_api::{Error, Evaluation, ModuleAddress, ModuleInstance, Workspace};

use super::survey::{Survey, alone};
use crate::Host;
use crate::client::{Client, real_path};
use crate::file::{Buffers, File, Role};

/// The buffers of one revision, and evaluations of exactly those. They are cancelled by the next edit.
pub struct Snapshot {
    pub revision: u64,
    pub buffers: Buffers,
    pub client: Arc<Client>,
    pub(super) host: Arc<Host>,
    pub(super) views: Vec<View>,
    pub(super) surveys: Vec<Arc<Survey>>,
    /// The files that more stacks read than are evaluated.
    pub(super) crowded: BTreeSet<PathBuf>,
}

pub(super) struct View {
    pub name: String,
    pub directory: PathBuf,
    pub evaluation: Evaluation,
    pub files: BTreeSet<PathBuf>,
}

/// A later snapshot has taken this one's place.
pub struct Superseded;

impl Superseded {
    /// Any other failure is the configuration's, and has its diagnostic.
    pub fn check<T>(answer: Result<T, Error>) -> Result<Option<T>, Superseded> {
        if let Err(Error::Cancelled) = answer { Err(Superseded) } else { Ok(answer.ok()) }
    }
}

/// A `module` block, between two real folders.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub caller: PathBuf,
    pub call: String,
    pub callee: PathBuf,
}

/// The instances of one module that a file is shown in.
#[derive(Default)]
pub struct Instances {
    pub all: Vec<Instance>,
    pub is_cut: bool,
    /// Set if its callers make no instance of it, so that it is evaluated alone.
    pub alone: Option<Workspace>,
}

pub struct Instance {
    /// The stack, if there are several, and the address. Empty for a root module that is the only one.
    pub label: String,
    pub module: ModuleInstance,
}

impl View {
    async fn folders(&self) -> Result<BTreeMap<ModuleAddress, PathBuf>, Superseded> {
        let found = Superseded::check(self.evaluation.module_directories().await)?.unwrap_or_default();
        Ok(found
            .into_iter()
            .map(|(address, path)| (address, real_path(&self.directory.join(path))))
            .collect())
    }

    /// At most `limit` instances on one path of calls, and whether it may have more.
    async fn instances(
        &self,
        calls: &ModuleAddress,
        limit: usize,
    ) -> Result<(Vec<ModuleInstance>, bool), Superseded> {
        let (mut level, mut is_cut) = (vec![self.evaluation.root()], false);
        for call in Vec::from_iter(calls.steps().map(|(call, _)| call)) {
            for parent in std::mem::take(&mut level) {
                if level.len() <= limit {
                    level.extend(Superseded::check(parent.children_of(call).await)?.unwrap_or_default());
                }
            }
            is_cut |= level.len() > limit;
            level.truncate(limit);
        }
        Ok((level, is_cut))
    }
}

impl Snapshot {
    fn views_of(&self, file: &File) -> Vec<&View> {
        self.views.iter().filter(|view| view.files.contains(&file.path)).collect()
    }

    /// The module whose names a file uses.
    pub fn module_of<'a>(&'a self, file: &'a File) -> &'a Path {
        if file.role() == Role::Test {
            return file.tested_module(&self.buffers, &self.client);
        }
        let root = self.views_of(file).first().map(|view| view.directory.as_path());
        root.filter(|_| file.role() == Role::Variables).unwrap_or(file.folder())
    }

    /// At most `limit` in each stack.
    pub async fn instances(&self, file: &File, limit: usize) -> Result<Instances, Superseded> {
        let views = self.views_of(file);
        let mut found = Instances { is_cut: self.crowded.contains(&file.path), ..Instances::default() };
        for view in &views {
            let (folder, most) = (
                if file.role() == Role::Variables { &view.directory } else { file.folder() },
                found.all.len() + limit,
            );
            for (calls, _) in view.folders().await?.iter().filter(|(_, it)| *it == folder) {
                let (modules, is_cut) = view.instances(calls, most - found.all.len()).await?;
                found.is_cut |= is_cut;
                for module in modules {
                    let stack = if views.len() > 1 { view.name.as_str() } else { "" };
                    found.all.push(Instance {
                        label: self.client.shown(format!("{stack} {}", module.address()).trim()),
                        module,
                    });
                }
            }
        }
        if found.all.is_empty()
            && file.role() == Role::Configuration
            && views.iter().all(|view| view.directory != file.folder())
            && let Ok(options) = self.host.options(&alone(file.folder()))
        {
            let workspace = found.alone.insert(Workspace::new(&self.host.engine, options));
            self.buffers.values().for_each(|buffer| workspace.write(&buffer.path, buffer.text.as_str()));
            found.all.push(Instance { label: String::new(), module: workspace.update().evaluation().root() });
        }
        Ok(found)
    }

    /// The calls of all that is evaluated, and those on the disk that lead to these folders.
    pub async fn links(&self, callees: &[&Path]) -> Result<BTreeSet<Link>, Superseded> {
        let (mut links, mut loaded) = (BTreeSet::new(), BTreeSet::new());
        for view in &self.views {
            let folders = view.folders().await?;
            links.extend(folders.iter().filter_map(|(address, callee)| {
                let (caller, (call, _)) = (folders.get(address.parent()?)?, address.steps().next_back()?);
                Some(Link { caller: caller.clone(), call: call.into(), callee: callee.clone() })
            }));
            loaded.extend(folders.into_values());
        }
        let stored = self.surveys.iter().flat_map(|survey| callees.iter().flat_map(|it| survey.callers(it)));
        links.extend(stored.filter(|link| !loaded.contains(&link.caller)).cloned());
        Ok(links)
    }

    pub fn module_files(&self, folder: &Path) -> Vec<Arc<File>> {
        File::of_module(folder, &self.buffers, &self.client)
    }

    pub fn test_files(&self, module: &Path) -> Vec<Arc<File>> {
        File::tests_of(module, &self.buffers, &self.client)
    }

    /// The variable files that a root module is evaluated with.
    pub fn variable_files(&self, root: &Path) -> Vec<Arc<File>> {
        let read =
            self.views.iter().filter(|view| view.directory == root).flat_map(|it| it.evaluation.files_read());
        let paths = BTreeSet::from_iter(read.filter(|path| Role::of(path) == Role::Variables));
        paths.iter().filter_map(|path| File::find(path, &self.buffers, &self.client)).collect()
    }
}
