//! Where `moved` blocks, and the moves that `count` implies, take each address.
//!
//! The addresses stand in a tree, so a move is the cutting and grafting of one branch.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use nigari_model::outline::Move;
use nigari_model::{
    BoundCall, Code, Endpoint, InstanceKey, ModuleAddress, ModuleTree, Problem, Repeat, ResourceAddress,
    ResourceMode, Span,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declared::{Declaration, call_named, child_named, declaration};

#[derive(Default)]
pub struct Moves {
    /// Each old address with its new one, in the order of the new.
    pub moved: Vec<(ResourceAddress, ResourceAddress)>,
    /// The two ends of each move whose destination was taken, and its block.
    pub blocked: Vec<(String, String, Span)>,
}

impl Moves {
    pub(crate) fn warnings(&self) -> Vec<Problem> {
        let warning = |(from, to, span): &(String, String, Span)| {
            let detail = format!(
                "{from} cannot move to {to}, since the state has something there already. \
                 What stays behind is planned under its old address."
            );
            Problem::warning(Code::MoveBlocked, detail).at(*span)
        };
        self.blocked.iter().map(warning).collect()
    }
}

/// `root` is the configuration that the addresses are moved into. An address may come more than once.
pub fn resolve_moves<'a>(
    root: &ModuleTree,
    addresses: impl Iterator<Item = &'a ResourceAddress> + Clone,
) -> Moves {
    let statements = statements(root);
    if statements.is_empty() && !may_imply_moves(root, addresses.clone()) {
        return Moves::default();
    }
    let (mut tree, mut moves) = (Branch::default(), Moves::default());
    for address in addresses {
        let instances = tree.grow(address.module()).resources.entry(name_of(address)).or_default();
        instances.insert(address.key().clone(), address.clone());
    }
    tree.imply(root, &ModuleAddress::root(), &Mentions::of(&statements));
    for Statement { calls, block, .. } in &statements {
        tree.each_instance(calls, &ModuleAddress::root(), &mut |branch, module| {
            if !branch.carry_out(block) {
                let prefix = if module.is_root() { String::new() } else { format!("{module}.") };
                moves.blocked.push((
                    format!("{prefix}{}", block.from),
                    format!("{prefix}{}", block.to),
                    block.span,
                ));
            }
        });
    }
    tree.list(&ModuleAddress::root(), &mut moves.moved);
    moves
}

/// A `moved` block, which holds in every instance of the module that `calls` lead to.
struct Statement<'a> {
    rank: u32,
    calls: Vec<&'a str>,
    block: &'a Move,
}

fn statements(root: &ModuleTree) -> Vec<Statement<'_>> {
    let (mut found, mut unvisited) = (Vec::new(), vec![(root, Vec::new())]);
    while let Some((tree, calls)) = unvisited.pop() {
        let outline = tree.module.outline();
        let ranked = outline.moves.iter().zip(&tree.move_ranks);
        found.extend(ranked.map(|(block, rank)| Statement { rank: *rank, calls: calls.clone(), block }));
        for (call, bound) in outline.calls.iter().zip(&tree.calls) {
            if let BoundCall::Loaded { child, .. } = bound {
                unvisited.push((child, [&calls[..], &[call.name.as_str()]].concat()));
            }
        }
    }
    found.sort_by_key(|statement| statement.rank);
    found
}

/// The module instances and the resources that written moves name, for which none is implied. Under the names
/// of the calls on the way, and of a resource, are the keys of those calls. An unknown key stands for any.
struct Mentions(FxHashMap<Block, FxHashSet<Vec<InstanceKey>>>);

type Block = (Vec<String>, Option<Name>);

impl Mentions {
    /// As in OpenTofu, to name a resource is to name its module instance too.
    fn of(statements: &[Statement<'_>]) -> Mentions {
        let mut mentions = Mentions(FxHashMap::default());
        for (statement, end) in statements.iter().flat_map(|it| [(it, &it.block.from), (it, &it.block.to)]) {
            let (module, name) = match end {
                Endpoint::Module(module) => (module, None),
                Endpoint::Resource(resource) => (resource.module(), Some(name_of(resource))),
            };
            let above = statement.calls.iter().map(|call| (*call, &InstanceKey::Unknown));
            let steps = above.chain(module.steps()).map(|(call, key)| (call.to_owned(), key.clone()));
            let (calls, mut keys): (Vec<_>, Vec<_>) = steps.unzip();
            if let Some(last) = keys.last_mut().filter(|_| name.is_none() && statement.block.is_whole()) {
                *last = InstanceKey::Unknown;
            }
            for name in [name, None] {
                mentions.0.entry((calls.clone(), name)).or_default().insert(keys.clone());
            }
        }
        mentions
    }

    fn has(&self, module: &ModuleAddress, resource: Option<&Name>) -> bool {
        let calls = module.steps().map(|(call, _)| call.to_owned()).collect();
        self.0.get(&(calls, resource.cloned())).into_iter().flatten().any(|keys| {
            keys.iter()
                .zip(module.steps())
                .all(|(named, (_, key))| *named == InstanceKey::Unknown || named == key)
        })
    }
}

/// The old key and the new, where a block may have gained or lost its `count`.
fn implied_keys(repeat: Repeat) -> Option<(InstanceKey, InstanceKey)> {
    match repeat {
        Repeat::Count(_) => Some((InstanceKey::None, 0.into())),
        Repeat::Once | Repeat::Enabled(_) => Some((0.into(), InstanceKey::None)),
        Repeat::ForEach(_) => None,
    }
}

/// Spares the tree where nothing can move.
fn may_imply_moves<'a>(root: &ModuleTree, mut addresses: impl Iterator<Item = &'a ResourceAddress>) -> bool {
    let leaves = |repeat, key: &InstanceKey| implied_keys(repeat).is_some_and(|(old, _)| old == *key);
    let mut last_module = None;
    addresses.any(|address| {
        if last_module.replace(address.module()) != Some(address.module()) {
            let mut tree = Some(root);
            for (name, key) in address.module().steps() {
                let Some((parent, call)) = tree.and_then(|tree| Some((tree, call_named(tree, name)?))) else {
                    break;
                };
                if leaves(parent.module.outline().calls[call as usize].repeat, key) {
                    return true;
                }
                tree = child_named(parent, name);
            }
        }
        matches!(address.key(), InstanceKey::None | InstanceKey::Index(0))
            && matches!(declaration(root, address), Declaration::At(tree, index)
                if leaves(tree.module.outline().resources[index as usize].repeat, address.key()))
    })
}

type Name = (ResourceMode, String, String);

fn name_of(address: &ResourceAddress) -> Name {
    (address.mode(), address.type_name().into(), address.name().into())
}

/// A module instance. At each key of a resource is the address that its object started from.
#[derive(Default)]
struct Branch {
    resources: BTreeMap<Name, BTreeMap<InstanceKey, ResourceAddress>>,
    calls: BTreeMap<String, BTreeMap<InstanceKey, Branch>>,
}

impl Branch {
    fn grow(&mut self, module: &ModuleAddress) -> &mut Branch {
        module.steps().fold(self, |branch, (name, key)| branch.child(name, key))
    }

    fn child(&mut self, name: &str, key: &InstanceKey) -> &mut Branch {
        self.calls.entry(name.into()).or_default().entry(key.clone()).or_default()
    }

    fn find(&mut self, module: &ModuleAddress) -> Option<&mut Branch> {
        module.steps().try_fold(self, |branch, (name, key)| branch.calls.get_mut(name)?.get_mut(key))
    }

    fn has_own_objects(&self) -> bool {
        self.resources.values().any(|instances| !instances.is_empty())
    }

    fn each_instance(
        &mut self,
        calls: &[&str],
        address: &ModuleAddress,
        visit: &mut impl FnMut(&mut Branch, &ModuleAddress),
    ) {
        let Some((name, rest)) = calls.split_first() else { return visit(self, address) };
        for (key, child) in self.calls.get_mut(*name).into_iter().flatten() {
            child.each_instance(rest, &address.child(name, key.clone()), visit);
        }
    }

    fn imply(&mut self, tree: &ModuleTree, module: &ModuleAddress, mentions: &Mentions) {
        for (name, instances) in &mut self.resources {
            let block = ResourceAddress::new(ModuleAddress::root(), name.0, &name.1, &name.2);
            if let Declaration::At(_, index) = declaration(tree, &block)
                && let Some((old, new)) = implied_keys(tree.module.outline().resources[index as usize].repeat)
                && instances.contains_key(&old)
                && !instances.contains_key(&new)
                && !mentions.has(module, Some(name))
            {
                let object = instances.remove(&old);
                instances.extend(object.map(|object| (new, object)));
            }
        }
        for (name, instances) in &mut self.calls {
            let Some(call) = call_named(tree, name) else { continue };
            if let Some(child) = child_named(tree, name) {
                for (key, branch) in instances.iter_mut() {
                    branch.imply(child, &module.child(name, key.clone()), mentions);
                }
            }
            // OpenTofu does not see a module instance that holds only other modules.
            if let Some((old, new)) = implied_keys(tree.module.outline().calls[call as usize].repeat)
                && instances.get(&old).is_some_and(Branch::has_own_objects)
                && !mentions.has(&module.child(name, old.clone()), None)
                && let Some(mut branch) = instances.remove(&old)
            {
                instances.entry(new).or_default().take_in(&mut branch);
                instances.insert(old, branch);
            }
        }
    }

    /// False if anything had to stay behind.
    fn carry_out(&mut self, block: &Move) -> bool {
        match (&block.from, &block.to) {
            (Endpoint::Resource(from), Endpoint::Resource(to)) => {
                self.move_resource(from, to, block.is_whole())
            }
            (Endpoint::Module(from), Endpoint::Module(to)) => self.move_module(from, to, block.is_whole()),
            _ => true,
        }
    }

    fn move_resource(&mut self, from: &ResourceAddress, to: &ResourceAddress, is_whole: bool) -> bool {
        let Some(source) = self.find(from.module()).and_then(|it| it.resources.get_mut(&name_of(from)))
        else {
            return true;
        };
        let taken = match is_whole {
            true => std::mem::take(source),
            false => source.remove_entry(from.key()).into_iter().collect(),
        };
        let target = self.grow(to.module()).resources.entry(name_of(to)).or_default();
        match (is_whole, taken.values().next()) {
            (_, None) => return true,
            (true, _) if target.is_empty() => *target = taken,
            (false, Some(object)) if let Entry::Vacant(free) = target.entry(to.key().clone()) => {
                free.insert(object.clone());
            }
            _ => {
                self.grow(from.module()).resources.entry(name_of(from)).or_default().extend(taken);
                return false;
            }
        }
        true
    }

    fn move_module(&mut self, from: &ModuleAddress, to: &ModuleAddress, is_whole: bool) -> bool {
        let [Some((from_parent, (from_name, from_key))), Some((to_parent, (to_name, to_key)))] =
            [from, to].map(|module| module.parent().zip(module.steps().next_back()))
        else {
            return true;
        };
        let Some(source) = self.find(from_parent).and_then(|it| it.calls.get_mut(from_name)) else {
            return true;
        };
        let taken = match is_whole {
            true => std::mem::take(source),
            false => source.remove_entry(from_key).into_iter().collect(),
        };
        let mut is_complete = true;
        for (key, mut branch) in taken {
            if !self.grow(to_parent).child(to_name, if is_whole { &key } else { to_key }).take_in(&mut branch)
            {
                self.grow(from_parent).child(from_name, &key).take_in(&mut branch);
                is_complete = false;
            }
        }
        is_complete
    }

    /// Each module instance of `other` comes over unless its place has objects. False if any stays.
    fn take_in(&mut self, other: &mut Branch) -> bool {
        let mut is_complete = !(self.has_own_objects() && other.has_own_objects());
        if !self.has_own_objects() {
            self.resources = std::mem::take(&mut other.resources);
        }
        for (name, instances) in &mut other.calls {
            for (key, branch) in instances {
                is_complete &= self.child(name, key).take_in(branch);
            }
        }
        is_complete
    }

    fn list(self, module: &ModuleAddress, moved: &mut Vec<(ResourceAddress, ResourceAddress)>) {
        for ((mode, type_name, name), instances) in self.resources {
            let block = ResourceAddress::new(module.clone(), mode, &type_name, &name);
            let placed = instances.into_iter().map(|(key, old)| (old, block.with_key(key)));
            moved.extend(placed.filter(|(old, new)| old != new));
        }
        for (name, instances) in self.calls {
            instances.into_iter().for_each(|(key, branch)| branch.list(&module.child(&name, key), moved));
        }
    }
}
