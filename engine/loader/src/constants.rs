//! What must be known before any resource is: a backend, and a `const` variable. Nothing is evaluated here.
//! As in OpenTofu, to name a resource or module is to depend on it.

use nigari_model::{Code, Owner, Problem, Reference, Repeat, Symbol, beyond_opentofu};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use crate::report::Report;
use crate::tree::{Tree, is_in, resource_name};

const ADVICE: &str = "It may use only variables, locals and functions.";

/// A symbol in a node of the tree.
type Item = (usize, Symbol);

struct Obstacles<'a> {
    tree: &'a Tree,
    /// For each item so far, the first thing that keeps it from being constant.
    found: FxHashMap<Item, Option<ArcStr>>,
}

pub(crate) fn check(tree: &Tree, is_strict: bool, report: &mut Report) {
    let mut obstacles = Obstacles { tree, found: FxHashMap::default() };
    for id in 0..tree.nodes.len() {
        obstacles.check_backend(id, report);
        obstacles.check_variables(id, report);
        if is_strict {
            obstacles.check_providers(id, report);
        }
    }
}

impl<'a> Obstacles<'a> {
    fn check_backend(&mut self, id: usize, report: &mut Report) {
        let node = &self.tree.nodes[id];
        let Some(backend) = &node.outline().backend else { return };
        if node.caller.is_some() {
            let detail = "Only the root module's backend counts, so this one has no effect.";
            return report.add(Problem::warning(Code::BackendInChildModule, detail).at(backend.span));
        }
        report.extend(backend.problems.iter().cloned());
        for reference in &backend.references {
            report.extend(self.of((id, reference.symbol)).map(|obstacle| {
                let detail =
                    format!("A backend is set up before all else, but this depends on {obstacle}. {ADVICE}");
                Problem::error(Code::NotConstant, detail).at(reference.span)
            }));
        }
    }

    fn check_variables(&mut self, id: usize, report: &mut Report) {
        let (tree, node) = (self.tree, &self.tree.nodes[id]);
        let Some(site) = node.caller else { return };
        for ((variable, argument), at) in node.outline().variables.iter().zip(&node.arguments).zip(0..) {
            if let (Some(true), Some(argument)) = (variable.is_const, *argument)
                && let Some(obstacle) = self.of((id, Symbol::Variable(at)))
            {
                let detail = format!(
                    "var.{} has `const = true`, but this depends on {obstacle}. {ADVICE}",
                    variable.name
                );
                report.add(
                    Problem::error(Code::NotConstant, detail)
                        .at(tree.call(site).arguments[argument as usize].span),
                );
            }
        }
    }

    fn check_providers(&mut self, id: usize, report: &mut Report) {
        let node = &self.tree.nodes[id];
        for (provider, at) in node.outline().providers.iter().zip(0..) {
            let Repeat::ForEach(span) = provider.repeat else { continue };
            let mut references = node.directory.module.references(Owner::Provider(at)).iter();
            let obstacle = references.find_map(|it| is_in(it, span).then(|| self.of((id, it.symbol)))?);
            report.extend(obstacle.map(|obstacle| {
                let detail = format!(
                    "OpenTofu needs a provider's instances before all else, but this depends on {obstacle}. {ADVICE}"
                );
                beyond_opentofu(detail).at(span)
            }));
        }
    }

    /// Searches depth first, on a stack of its own. A loop is no obstacle: it has its own error.
    fn of(&mut self, start: Item) -> Option<ArcStr> {
        let mut stack = vec![(start, false)];
        while let Some((item, is_searched)) = stack.pop() {
            if is_searched {
                let obstacle = self.inputs(item).find_map(|input| self.found.get(&input)?.clone());
                self.found.insert(item, obstacle);
            } else if !self.found.contains_key(&item) {
                let own = self.own(item);
                if own.is_none() {
                    stack.push((item, true));
                    stack.extend(self.inputs(item).map(|input| (input, false)));
                }
                self.found.insert(item, own.map(Into::into));
            }
        }
        self.found.get(&start)?.clone()
    }

    fn own(&self, (id, symbol): Item) -> Option<String> {
        let node = &self.tree.nodes[id];
        let name = match symbol {
            Symbol::Local(_) => return None,
            Symbol::Resource(at) => resource_name(&node.outline().resources[at as usize]).to_string(),
            Symbol::Call(at) => format!("module.{}", node.outline().calls[at as usize].name),
            Symbol::Variable(at) => {
                let variable = &node.outline().variables[at as usize];
                if variable.is_const != Some(false) {
                    let argument =
                        &self.tree.call(node.caller?).arguments[node.arguments[at as usize]? as usize];
                    return argument.reads_repetition.then(|| "`count` or `each`".into());
                }
                format!("var.{}, which has `const = false`", variable.name)
            }
        };
        Some(self.tree.prefix(id) + &name)
    }

    /// What a local names, or the argument that sets a variable.
    fn inputs(&self, (id, symbol): Item) -> impl Iterator<Item = Item> + use<'a> {
        let nodes = &self.tree.nodes;
        let references = |id: usize, owner| nodes[id].directory.module.references(owner);
        let (id, references, argument): (_, &[Reference], _) = match (symbol, nodes[id].caller) {
            (Symbol::Local(at), _) => (id, references(id, Owner::Local(at)), None),
            (Symbol::Variable(at), Some(site))
                if let argument @ Some(_) = nodes[id].arguments[at as usize] =>
            {
                (site.node, references(site.node, Owner::Call(site.call as u32)), argument)
            }
            _ => (id, &[], None),
        };
        references.iter().filter(move |it| it.argument == argument).map(move |it| (id, it.symbol))
    }
}
