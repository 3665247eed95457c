//! `import` blocks.

use std::cell::RefCell;

use nigari_expressions::{Evaluator, Expr};
use nigari_model::{Import, Owner, Problem, ResourceAddress, ResourceMode, Scope, Span, Symbol, outline};
use nigari_values::{Flags, Type, Value, View};
use rustc_hash::FxHashSet;

use super::demands::{key, public_primitive};
use super::expansion::{collection, refuse_for_each};
use super::provider::plain_reference;
use crate::context::Context;
use crate::references::{Keyed, Part, Place};
use crate::syntax::{Address, Argument, Block, instance_key};

pub(crate) struct ImportBlock {
    span: Span,
    for_each: Option<Expr>,
    /// `None` if it is broken.
    to: Option<Address<Expr>>,
    id: Expr,
}

impl ImportBlock {
    pub fn compile(
        mut block: Block,
        index: u32,
        resources: &[outline::Resource],
        context: &mut Context,
    ) -> (Span, ImportBlock) {
        let keyed = if block.has("for_each") { Keyed::ForEach } else { Keyed::No };
        let (span, place) =
            (block.header, Place { keyed, ..Place::of(Owner::Import(index)).part(Part::Import) });
        let for_each = block
            .take("for_each", context)
            .map(|it| context.expression(&it, place.part(Part::Whole("for_each"))));
        let id = block.require("id", context).map(|id| context.expression(&id, place));
        let provider =
            block.take("provider", context).and_then(|provider| plain_reference(provider, context));
        let mut to = block.require("to", context).and_then(|to| target(&to, place, context));
        block.finish(&["to", "id", "for_each", "provider"], &[], context);

        if let Some(address @ Address { resource: Some(resource), calls }) = &to {
            match (calls.first(), context.names.block_at(address)) {
                (None, Some(Symbol::Resource(index))) => {
                    if let Some(provider) =
                        provider.filter(|it| it.name != resources[index as usize].provider.name)
                    {
                        let detail = "An import uses its resource's provider. Set `provider` there instead.";
                        context.error("Import names another provider", detail, provider.span);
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
                        context.error("Import target not declared", detail, span);
                    }
                    to = None;
                }
            }
        }
        (
            span,
            ImportBlock { span, for_each, to, id: id.unwrap_or_else(|| Expr::constant(Value::ERROR, span)) },
        )
    }

    pub fn evaluate(&self, scope: &mut dyn Scope) -> Vec<Import> {
        if !scope.is_root() {
            let detail =
                "Only the root module can import. Move this block there, and put `module.NAME.` before `to`.";
            scope.report(Problem::error("Import in a child module", detail).at(self.span));
            return Vec::new();
        }
        let each = RefCell::new((Value::UNKNOWN, Value::UNKNOWN));
        let part =
            |name: &str| Some(if name == "key" { each.borrow().0.clone() } else { each.borrow().1.clone() });
        let mut evaluator = Evaluator::new(scope).with_names(&part);
        let (mut imports, mut targets) = (Vec::new(), FxHashSet::default());
        for element in self.elements(&mut evaluator) {
            each.replace(element);
            let Some(import) = self.instance(&mut evaluator) else { continue };
            if import.to.is_placeholder() || targets.insert(import.to.clone()) {
                imports.push(import);
            } else {
                evaluator.report(imported_twice(&import.to, self.span));
            }
        }
        imports
    }

    /// Each `each.key` with its `each.value`. Unlike a resource's `for_each`, this one takes any collection.
    fn elements(&self, evaluator: &mut Evaluator<'_>) -> Vec<(Value, Value)> {
        let Some(expr) = &self.for_each else { return vec![(Value::NULL, Value::NULL)] };
        let value = collection(expr, evaluator);
        let value = evaluator.force(value, expr.span());
        let is_undecided =
            value.is_open_collection() || matches!(value.view(), View::Set(_)) && !value.is_wholly_known();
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

    fn instance(&self, evaluator: &mut Evaluator<'_>) -> Option<Import> {
        let id = public_primitive("`id` of an import", &Type::String, &self.id, evaluator);
        let to = self.to.as_ref()?.map_keys(|expr| {
            Some(key("key of an import target", expr, evaluator))
                .filter(|key| !key.has(Flags::ERROR))
                .as_ref()
                .and_then(instance_key)
        });
        let to = to?.resource_address()?;
        (!id.has(Flags::ERROR)).then_some(Import { to, id, span: self.span })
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

/// Refuses two blocks that plainly name the same target.
pub(crate) fn check_targets(imports: &[ImportBlock], context: &mut Context) {
    let mut targets = FxHashSet::default();
    for import in imports.iter().filter(|import| import.for_each.is_none()) {
        let literal = import.to.as_ref().and_then(|to| to.map_keys(|key| instance_key(key.as_constant()?)));
        let target = literal.and_then(|to| to.resource_address()).filter(|to| !to.is_placeholder());
        if let Some(target) = target.and_then(|target| targets.replace(target)) {
            context.report(imported_twice(&target, import.span));
        }
    }
}

fn imported_twice(target: &ResourceAddress, span: Span) -> Problem {
    Problem::error("Imported twice", format!("{target} is already the target of an import. Keep only one."))
        .at(span)
}
