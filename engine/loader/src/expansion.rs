//! Following module calls until the tree is whole.
//!
//! Calls are followed in waves, so that the new directories of a wave compile side by side. The first
//! node of each directory goes ahead of all others: once those are done, the size of a tree that doubles
//! at each level can be worked out without building it.

use std::mem::take;
use std::sync::Arc;

use nigari_model::{Code, Given, Limit, Problem, components};
use nigari_values::ArcStr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::directory::{Directory, read_all};
use crate::packages::{Lead, Location, Packages};
use crate::report::Report;
use crate::static_values::StaticValues;
use crate::text::cause;
use crate::tree::{Link, Node, Site, Tree};
use crate::{Loader, arguments};

/// The tree has more nodes than an evaluation accepts.
pub(crate) struct TooLarge;

struct Expansion<'a> {
    loader: &'a Loader<'a>,
    report: &'a mut Report,
    values: StaticValues<'a>,
    packages: Packages<'a>,
    tree: Tree,
    node_count: u64,
    /// For each path that was tried, a position in `directories` or why it cannot be read.
    positions: FxHashMap<ArcStr, Result<usize, String>>,
    directories: Vec<Seen>,
    /// The nodes whose calls are still to be followed: the first of their directory, and the others.
    firsts: Vec<usize>,
    repeats: Vec<usize>,
}

struct Seen {
    directory: Arc<Directory>,
    has_node: bool,
    /// The directory of each call that leads to the same one whoever the caller is.
    fixed_calls: Vec<u32>,
}

struct Target {
    site: Site,
    location: Location,
    is_fixed: bool,
}

pub(crate) fn expand(
    loader: &Loader<'_>,
    root: Directory,
    inputs: &[Given],
    report: &mut Report,
) -> Result<Tree, TooLarge> {
    let mut expansion = Expansion {
        loader,
        report,
        values: StaticValues::new(loader.environment, inputs),
        packages: Packages::new(loader),
        tree: Tree { nodes: Vec::new() },
        node_count: 0,
        positions: FxHashMap::default(),
        directories: Vec::new(),
        firsts: Vec::new(),
        repeats: Vec::new(),
    };
    expansion.remember(root);
    expansion.add_node(0, None, None)?;
    loop {
        while !expansion.firsts.is_empty() {
            let wave = take(&mut expansion.firsts);
            expansion.follow(&wave, true)?;
        }
        if expansion.repeats.is_empty() {
            return Ok(expansion.tree);
        }
        expansion.check_size(expansion.least_size())?;
        let wave = take(&mut expansion.repeats);
        expansion.follow(&wave, false)?;
    }
}

impl Expansion<'_> {
    fn follow(&mut self, wave: &[usize], are_firsts: bool) -> Result<(), TooLarge> {
        let targets = self.targets(wave);
        self.read_new_directories(&targets);
        for Target { site, location, is_fixed } in targets {
            match &self.positions[&location.directory] {
                Err(cause) => {
                    let problem = location.unreadable(cause, self.loader.environment.partial);
                    self.leave_missing(site, Some(problem.at(self.tree.call(site).source)));
                }
                &Ok(position) => {
                    if are_firsts
                        && is_fixed
                        && let Ok(caller) = self.positions[&self.tree.nodes[site.node].directory.path]
                    {
                        self.directories[caller].fixed_calls.push(position as u32);
                    }
                    self.add_node(position, Some(site), location.in_package)?;
                }
            }
        }
        Ok(())
    }

    fn targets(&mut self, wave: &[usize]) -> Vec<Target> {
        let (mut sites, mut leads) = (Vec::new(), Vec::new());
        for &node in wave {
            let directory = self.tree.nodes[node].directory.clone();
            for site in
                directory.outline().written.calls.iter().map(|call| Site { node, call: *call as usize })
            {
                match self.lead(site) {
                    Ok((lead, reads_variable)) => {
                        sites.push((site, reads_variable));
                        leads.push(lead);
                    }
                    Err(problem) => self.leave_missing(site, problem),
                }
            }
        }
        let mut targets = Vec::new();
        for ((site, reads_variable), found) in sites.into_iter().zip(self.packages.locate(leads)) {
            match found.and_then(|location| self.target(site, location, reads_variable)) {
                Ok(target) => targets.push(target),
                Err(problem) => self.leave_missing(site, Some(problem)),
            }
        }
        targets
    }

    /// Also says whether the source reads a variable. The error is `None` if its cause is reported elsewhere.
    fn lead(&mut self, site: Site) -> Result<(Lead, bool), Option<Problem>> {
        let source = self.values.source(&self.tree, site, self.report)?;
        let evaluated = (source.address.clone(), source.version.clone());
        self.tree.nodes[site.node].evaluated_sources.insert(site.call as u32, evaluated);
        Ok((self.packages.lead(&self.tree, site, &source)?, source.reads_variable))
    }

    fn target(&self, site: Site, location: Location, reads_variable: bool) -> Result<Target, Problem> {
        let (tree, limits) = (&self.tree, &self.loader.environment.limits);
        let call = tree.call(site);
        if tree.lineage(site.node).any(|node| tree.nodes[node].directory.path == location.directory) {
            let detail = format!(
                "This call leads back to the module in {}, which it is itself a part of, so the calls would \
                 never end. Move what is needed here into a module of its own.",
                location.directory
            );
            return Err(Problem::error(Code::ModuleCallsItself, detail).at(call.source));
        }
        if u64::from(tree.nodes[site.node].depth) >= limits.get(Limit::ModuleDepth) {
            return Err(limits.exceeded(Limit::ModuleDepth, "This call").at(call.span));
        }
        Ok(Target { site, is_fixed: location.is_local && !reads_variable, location })
    }

    fn leave_missing(&mut self, site: Site, problem: Option<Problem>) {
        let is_error = problem.as_ref().is_none_or(Problem::is_error);
        self.tree.nodes[site.node].calls[site.call] = Link::Missing { is_error };
        self.report.extend(problem);
    }

    fn read_new_directories(&mut self, targets: &[Target]) {
        let mut listed = FxHashSet::default();
        let paths = targets.iter().map(|target| &target.location.directory);
        let new: Vec<_> = paths
            .filter(|path| !self.positions.contains_key(*path) && listed.insert(*path))
            .cloned()
            .collect();
        for (reading, path) in read_all(self.loader, &new).into_iter().zip(new) {
            match reading {
                Ok(reading) => {
                    let directory = reading.accept(path, self.loader.environment, self.report);
                    self.remember(directory);
                }
                Err(error) => _ = self.positions.insert(path, Err(cause(&error))),
            }
        }
    }

    fn remember(&mut self, directory: Directory) {
        self.positions.insert(directory.path.clone(), Ok(self.directories.len()));
        self.directories.push(Seen {
            directory: Arc::new(directory),
            has_node: false,
            fixed_calls: Vec::new(),
        });
    }

    fn add_node(
        &mut self,
        position: usize,
        caller: Option<Site>,
        in_package: Option<String>,
    ) -> Result<(), TooLarge> {
        let (id, seen) = (self.tree.nodes.len(), &mut self.directories[position]);
        if seen.has_node { &mut self.repeats } else { &mut self.firsts }.push(id);
        seen.has_node = true;
        let directory = seen.directory.clone();
        self.node_count += directory.node_count();
        let calls = vec![Link::Missing { is_error: true }; directory.outline().calls.len()];
        let mut node = Node {
            directory,
            caller,
            arguments: Vec::new(),
            depth: 0,
            in_package,
            calls,
            evaluated_sources: Default::default(),
        };
        if let Some(site) = caller {
            node.arguments = arguments::bind(&self.tree, site, &node.directory, self.report);
            node.depth = self.tree.nodes[site.node].depth + 1;
            self.tree.nodes[site.node].calls[site.call] = Link::Child(id);
        }
        self.tree.nodes.push(node);
        self.check_size(self.node_count)
    }

    /// The nodes that the fixed calls alone will make. Those that form a loop are left out.
    fn least_size(&self) -> u64 {
        let edges: Vec<_> = self.directories.iter().map(|seen| &seen.fixed_calls).collect();
        let component = components(&edges);
        let mut order: Vec<_> = (0..edges.len()).collect();
        order.sort_by_key(|at| component[*at]);
        let mut sizes = vec![0; edges.len()];
        for at in order {
            let below = edges[at].iter().map(|to| *to as usize).filter(|to| component[*to] != component[at]);
            let own = self.directories[at].directory.node_count();
            sizes[at] = below.fold(own, |size, to| size.saturating_add(sizes[to]));
        }
        sizes.into_iter().max().unwrap_or(0)
    }

    fn check_size(&self, nodes: u64) -> Result<(), TooLarge> {
        if nodes > self.loader.environment.limits.get(Limit::Nodes) { Err(TooLarge) } else { Ok(()) }
    }
}
