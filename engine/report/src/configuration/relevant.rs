//! `relevant_attributes`: the parts of resources that the plan's changes are written in terms of.

use std::io::{self, Write};

use nigari_model::description::{Step, Subject, Traversal};
use nigari_model::{BoundCall, InstanceKey, ModuleAddress, Owner, ResourceAddress, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Configuration, Module, Modules};
use crate::writer::Json;

/// It follows references as they are written, so a module instance on its way need not exist.
struct Search<'a> {
    modules: &'a Modules<'a>,
    /// Each declaration whose references are yet to be followed, with the part of it that is read.
    unvisited: Vec<Visit<'a>>,
    seen: FxHashSet<Visit<'a>>,
    /// The address of each resource or instance, and the way into it.
    found: FxHashSet<Found<'a>>,
}

type Visit<'a> = (ModuleAddress, usize, Owner, &'a [Step]);
type Found<'a> = (ModuleAddress, &'a str, Option<&'a Step>, &'a [Step]);

impl Json {
    /// `changed` is sorted.
    pub fn relevant_attributes<'a>(
        &mut self,
        configuration: &Configuration,
        modules: &Modules<'_>,
        changed: impl Iterator<Item = &'a ResourceAddress>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let root = (ModuleAddress::root(), configuration.root.id);
        let instances: FxHashMap<_, _> =
            configuration.instances.iter().chain([&root]).map(|(it, id)| (it, *id)).collect();
        let mut search = Search {
            modules,
            unvisited: Vec::new(),
            seen: FxHashSet::default(),
            found: FxHashSet::default(),
        };
        let mut last = None;
        for address in changed {
            let block = (address.mode(), address.type_name(), address.name());
            if last.replace((address.module(), block)) != Some((address.module(), block))
                && let Some(module) = instances.get(address.module()).map(|id| &modules[id])
                && let resources = &module.tree.module.outline().resources
                && let Ok(at) =
                    resources.binary_search_by(|it| (it.mode, &*it.type_name, &*it.name).cmp(&block))
            {
                search.visit(address.module(), module, Owner::Resource(at as u32), &[]);
            }
        }
        let null: FxHashSet<_> =
            configuration.null_outputs.iter().map(|(module, at)| (module, *at)).collect();
        for (address, module) in instances.into_iter().map(|(address, id)| (address, &modules[&id])) {
            let outputs = 0..module.tree.module.outline().outputs.len() as u32;
            for at in outputs.filter(|at| !null.contains(&(address, *at))) {
                search.visit(address, module, Owner::Output(at), &[]);
            }
        }
        while let Some((address, id, owner, path)) = search.unvisited.pop() {
            search.visit(&address, &modules[&id], owner, path);
        }
        let mut found = Vec::from_iter(search.found);
        found.sort_unstable();
        self.key("relevant_attributes").raw("[");
        found.iter().try_for_each(|found| self.comma().relevant(found).drain_if_full(out))?;
        self.raw("]");
        Ok(())
    }

    fn relevant(&mut self, (module, name, key, steps): &Found<'_>) -> &mut Json {
        self.raw("{\"resource\":\"").escaped_display(module).raw(if module.is_root() { "" } else { "." });
        self.escaped(name).escaped_display(instance_key(*key)).raw("\",\"attribute\":[");
        for step in *steps {
            match step {
                Step::Attribute(name) | Step::Key(name) => self.comma().string(name),
                Step::Index(index) => self.comma().integer(*index),
            };
        }
        self.raw("]}")
    }
}

fn instance_key(step: Option<&Step>) -> InstanceKey {
    match step {
        None => InstanceKey::None,
        Some(Step::Index(index)) => InstanceKey::Index(*index),
        Some(Step::Attribute(name) | Step::Key(name)) => name.as_str().into(),
    }
}

impl<'a> Search<'a> {
    fn visit(&mut self, address: &ModuleAddress, module: &'a Module<'a>, owner: Owner, path: &'a [Step]) {
        if let Owner::Variable(at) = owner {
            let (Some((caller, call)), Some(outside)) = (module.caller, address.parent()) else { return };
            let (caller, name) =
                (&self.modules[&caller], &module.tree.module.outline().variables[at as usize].name);
            let argument = caller.described(Owner::Call(call)).body.argument(name);
            return argument
                .iter()
                .flat_map(|it| &it.references)
                .for_each(|it| self.follow(outside, caller, it));
        }
        let (written, mut reads_repetition) = (module.described(owner), false);
        let mut follow = |reference: &'a Traversal| {
            reads_repetition |= reference.subject == Subject::Repetition;
            self.follow(address, module, reference);
        };
        match owner {
            Owner::Resource(_) => written.body.each_reference(path, &mut follow),
            _ => written.body.argument("value").iter().flat_map(|it| &it.references).for_each(follow),
        }
        let repetition = written.count.iter().chain(&written.for_each).filter(|_| reads_repetition);
        repetition.flat_map(|it| &it.references).for_each(|it| self.follow(address, module, it));
    }

    fn follow(&mut self, address: &ModuleAddress, module: &Module<'a>, reference: &'a Traversal) {
        let (Subject::Declared(symbol), id) = (reference.subject, module.tree.id) else { return };
        match symbol {
            Symbol::Variable(_) | Symbol::Local(_) => self.add((address.clone(), id, symbol.into(), &[])),
            Symbol::Resource(_) => {
                let Traversal { name, key, steps, .. } = reference;
                if self.found.insert((address.clone(), name, key.as_ref(), steps)) {
                    self.add((address.clone(), id, symbol.into(), steps));
                }
            }
            Symbol::Call(at) => {
                let BoundCall::Loaded { child, .. } = &module.tree.calls[at as usize] else { return };
                let name = &module.tree.module.outline().calls[at as usize].name;
                let (inside, names) = (
                    address.child(name, instance_key(reference.key.as_ref())),
                    &child.module.outline().output_names,
                );
                let outputs = match reference.steps.first() {
                    Some(Step::Attribute(name)) => names.position(name).map_or(0..0, |at| at..at + 1),
                    // The call stands for the mark that all its outputs have been added.
                    _ if self.seen.insert((inside.clone(), child.id, Owner::Call(u32::MAX), &[])) => {
                        0..names.len()
                    }
                    _ => 0..0,
                };
                outputs.for_each(|at| self.add((inside.clone(), child.id, Owner::Output(at as u32), &[])));
            }
        }
    }

    fn add(&mut self, visit: Visit<'a>) {
        if self.seen.insert(visit.clone()) {
            self.unvisited.push(visit);
        }
    }
}
