//! `import` blocks.

use std::cell::RefCell;

use nigari_expressions::{Evaluator, Expr};
use nigari_model::{
    Code, Import, Owner, Problem, ResourceAddress, ResourceMode, Scope, Span, Symbol, beyond_opentofu,
    outline,
};
use nigari_values::{Flags, Value, View};
use rustc_hash::{FxHashMap, FxHashSet};

use super::demands::{is_strict_plan, key};
use super::expansion::{collection, refuse_for_each};
use super::import_identifier::Identifier;
use super::provider::plain_reference;
use crate::context::Context;
use crate::references::{Keyed, Part, Place};
use crate::syntax::{Address, Argument, Block, instance_key};

pub(crate) struct ImportBlock {
    span: Span,
    for_each: Option<Expr>,
    /// `None` if it is broken.
    to: Option<Address<Expr>>,
    to_span: Span,
    identifier: Identifier,
    /// In the first of the blocks that import into one resource, the others, if any of them computes a key.
    rivals: Vec<u32>,
}

/// The instances of the block at `index`.
pub(crate) fn evaluate(
    blocks: &[ImportBlock],
    index: u32,
    is_lenient: bool,
    scope: &mut dyn Scope,
) -> Vec<Import> {
    let block = &blocks[index as usize];
    if !scope.is_root() {
        let detail =
            "Only the root module can import. Move this block there, and put `module.NAME.` before `to`.";
        scope.report(Problem::error(Code::ImportInChildModule, detail).at(block.span));
        return Vec::new();
    }
    let each = RefCell::new((Value::UNKNOWN, Value::UNKNOWN));
    let part =
        |name: &str| Some(if name == "key" { each.borrow().0.clone() } else { each.borrow().1.clone() });
    let mut evaluator = Evaluator::new(scope).with_names(&part).with_newer_functions(is_lenient);
    let (mut imports, mut claims) = (Vec::new(), Claims::default());
    for element in block.elements(&mut evaluator) {
        each.replace(element);
        let (identifier, to) = (block.identifier.evaluate(&mut evaluator), block.target(&mut evaluator));
        if let Some((to, (id, identity))) = to.zip(identifier)
            && claims.add(&to, block.span)
        {
            let import = Import { to, id, identity, span: block.span };
            if is_strict_plan(&mut evaluator)
                && let Some(span) = block.unknown_part(&each.borrow().0, &import)
            {
                let detail = "This is not known until apply, and OpenTofu imports while it plans. Derive it \
                              from values that are known by then.";
                evaluator.report(beyond_opentofu(detail).at(span));
            }
            imports.push(import);
        }
    }
    // Their other mistakes are theirs to report.
    evaluator.muted(|evaluator| {
        for rival in block.rivals.iter().map(|at| &blocks[*at as usize]) {
            for element in rival.elements(evaluator) {
                each.replace(element);
                rival.target(evaluator).map(|to| claims.add(&to, rival.span));
            }
        }
    });
    claims.conflicts.into_iter().for_each(|problem| scope.report(problem));
    imports
}

/// The block that first imports into each instance.
#[derive(Default)]
struct Claims {
    blocks: FxHashMap<ResourceAddress, Span>,
    conflicts: Vec<Problem>,
}

impl Claims {
    /// Whether the target was free.
    fn add(&mut self, target: &ResourceAddress, block: Span) -> bool {
        match self.blocks.get(target) {
            Some(first) => self.conflicts.push(imported_twice(target, *first)),
            None if target.is_placeholder() => return true,
            None => return self.blocks.insert(target.clone(), block).is_none(),
        }
        false
    }
}

impl ImportBlock {
    pub fn compile(
        mut block: Block,
        index: u32,
        resources: &[outline::Resource],
        context: &mut Context,
    ) -> (outline::Import, ImportBlock) {
        let keyed = if block.has("for_each") { Keyed::ForEach } else { Keyed::No };
        let (span, place) =
            (block.header, Place { keyed, ..Place::of(Owner::Import(index)).part(Part::Import) });
        let for_each = block
            .take("for_each", context)
            .map(|it| context.expression(&it, place.part(Part::Whole("for_each"))));
        let identifier = Identifier::compile(&mut block, place, context);
        let provider =
            block.take("provider", context).and_then(|provider| plain_reference(provider, context));
        let to = block.require("to", context);
        let to_span = to.as_ref().map_or(span, Argument::span);
        let mut to = to.and_then(|to| target(&to, place, context));
        block.finish(&["to", "id", "identity", "for_each", "provider"], &[], context);

        if let Some(address @ Address { resource: Some(resource), calls }) = &to {
            match (calls.first(), context.names.block_at(address)) {
                (None, Some(Symbol::Resource(index))) => {
                    if let Some(provider) =
                        provider.filter(|it| it.name != resources[index as usize].provider.name)
                    {
                        let detail = "An import uses its resource's provider. Set `provider` there instead.";
                        context.error(Code::ImportNamesAnotherProvider, detail, provider.span);
                    }
                }
                (Some((call, _)), _) if context.names.calls.contains_key(call) => {}
                (call, _) => {
                    let (name, title) = match call {
                        Some((call, _)) => (call, format!("module {call:?}")),
                        None => {
                            (&resource.name, format!("resource {:?} {:?}", resource.type_name, resource.name))
                        }
                    };
                    if context.names.excuse("", name).is_none() {
                        let detail =
                            format!("There is no `{title}` block to import into. Add one, or correct `to`.");
                        context.error(Code::ImportTargetNotDeclared, detail, span);
                    }
                    to = None;
                }
            }
        }
        let entry = outline::Import {
            span,
            resource: to.as_ref().and_then(Address::without_keys),
            for_each: for_each.as_ref().map(Expr::span),
            identifier: identifier.span(),
        };
        (entry, ImportBlock { span, for_each, to, to_span, identifier, rivals: Vec::new() })
    }

    /// Each `each.key` with its `each.value`. Unlike a resource's `for_each`, this one takes any collection.
    fn elements(&self, evaluator: &mut Evaluator<'_>) -> Vec<(Value, Value)> {
        let Some(expr) = &self.for_each else { return vec![(Value::NULL, Value::NULL)] };
        let value = collection(expr, evaluator);
        let value = evaluator.force(value, expr.span());
        let is_undecided =
            value.may_grow() || matches!(value.view(), View::Set(_)) && !value.is_wholly_known();
        let keys: Vec<Value> = match value.view() {
            _ if value.has(Flags::ERROR) => return Vec::new(),
            _ if is_undecided || !value.is_known() && !value.ty().is_primitive() => {
                let unknown = Value::UNKNOWN.marked(&value.deep_marks().tracking());
                return vec![(unknown.clone(), unknown)];
            }
            View::Map(entries) | View::Object(entries) => {
                entries.keys.iter().cloned().map(Value::string).collect()
            }
            View::List(elements) | View::Tuple(elements) => (0..elements.len()).map(Value::number).collect(),
            View::Set(elements) => elements.to_vec(),
            _ => {
                let detail =
                    format!("`for_each` takes a map, a set or a list, but this is {}.", value.describe());
                refuse_for_each(detail, &value, expr, evaluator);
                return Vec::new();
            }
        };
        let elements =
            value.elements().unwrap_or_default().iter().map(|element| element.clone().marked(value.marks()));
        keys.into_iter().map(|key| key.marked(value.marks())).zip(elements).collect()
    }

    fn target(&self, evaluator: &mut Evaluator<'_>) -> Option<ResourceAddress> {
        let to = self.to.as_ref()?.map_keys(|expr| {
            instance_key(
                &Some(key("key of an import target", expr, evaluator)).filter(|it| !it.has(Flags::ERROR))?,
            )
        });
        to?.resource_address()
    }

    /// The first argument that is not known, in the instance whose `each.key` is `key`.
    fn unknown_part(&self, key: &Value, import: &Import) -> Option<Span> {
        if !key.is_known() {
            self.for_each.as_ref().map(Expr::span)
        } else if import.to.is_placeholder() {
            Some(self.to_span)
        } else {
            self.identifier.span().filter(|_| !import.id.is_known() || !import.identity.is_wholly_known())
        }
    }

    fn literal_target(&self) -> Option<ResourceAddress> {
        let to = self.to.as_ref().filter(|_| self.for_each.is_none())?;
        to.map_keys(|key| instance_key(key.as_constant()?))?
            .resource_address()
            .filter(|it| !it.is_placeholder())
    }
}

fn target(argument: &Argument, place: Place, context: &mut Context) -> Option<Address<Expr>> {
    const WANTED: &str = "the address of an instance of a `resource` block";
    const EXAMPLE: &str = "aws_vpc.main` or `module.network.aws_subnet.s[each.key]";
    let written = argument.traversal(WANTED, EXAMPLE, context)?;
    let is_managed =
        |address: &Address<_>| address.resource.as_ref().is_some_and(|it| it.mode == ResourceMode::Managed);
    let Some(address) = Address::parse(&written).and_then(|address| address.expressions()).filter(is_managed)
    else {
        argument.refuse(WANTED, EXAMPLE, context);
        return None;
    };
    address.map_keys(|key| Some(context.expression(&argument.part((*key).clone()), place)))
}

/// Refuses two blocks that plainly name the same target, and pairs those that only an evaluation can tell apart.
pub(crate) fn check_targets(blocks: &mut [ImportBlock], entries: &[outline::Import], context: &mut Context) {
    let (mut literal, mut groups) = (FxHashSet::default(), FxHashMap::<_, (Vec<u32>, bool)>::default());
    for ((block, entry), at) in blocks.iter().zip(entries).zip(0..) {
        let target = block.literal_target();
        if let Some(target) = target.clone().and_then(|target| literal.replace(target)) {
            context.report(imported_twice(&target, block.span));
        } else if let Some(resource) = &entry.resource {
            let (members, computes_key) = groups.entry(resource).or_default();
            members.push(at);
            *computes_key |= target.is_none();
        }
    }
    for (mut members, _) in groups.into_values().filter(|(_, computes_key)| *computes_key) {
        let first = members.remove(0);
        blocks[first as usize].rivals = members;
    }
}

fn imported_twice(target: &ResourceAddress, span: Span) -> Problem {
    Problem::error(Code::ImportedTwice, format!("{target} is the target of two imports. Keep only one."))
        .at(span)
}
