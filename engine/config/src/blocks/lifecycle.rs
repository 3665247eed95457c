//! What a `lifecycle` block tells the host about replacing and destroying.

use nigari_expressions::{Evaluator, Expr, Slots};
use nigari_hcl_parser::{self as ast, ExprKind, Step, StepKind};
use nigari_model::{
    Code, InstanceKey, Lifecycle, ModuleAddress, Owner, ResourceAddress, ResourceMode, Trigger,
    beyond_opentofu, outline,
};
use nigari_values::{Marks, PathStep, Type, Value};

use super::demands::{is_strict_plan, key, primitive, public_primitive};
use super::expansion::ignore_in_override;
use super::rules::add_reads;
use crate::context::Context;
use crate::references::{Keyed, Place, Use};
use crate::syntax::{Argument, Declaration, Traversal, attribute_name, instance_key, literal_key};

pub(crate) const ARGUMENTS: [&str; 5] =
    ["create_before_destroy", "destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"];

/// The roots of references to anything but a managed resource.
const NOT_RESOURCES: [&str; 12] = [
    "var",
    "local",
    "module",
    "data",
    "ephemeral",
    "resource",
    "self",
    "count",
    "each",
    "path",
    "terraform",
    "tofu",
];

pub(crate) struct Policy {
    create_before_destroy: Option<Expr>,
    prevent_destroy: Option<Expr>,
    destroy: bool,
    ignore_changes: Vec<Path>,
    triggers: Vec<TriggerSource>,
}

struct Path(Vec<PathPart>);

enum PathPart {
    Name(String),
    Key(Expr),
}

struct TriggerSource {
    resource: u32,
    /// With the type that the resource's keys have.
    key: Option<(Expr, Type)>,
    path: Path,
    /// Reads the instances that it names, so that they become dependencies.
    instances: Expr,
    /// The resource is repeated, and no key is given.
    names_whole_block: bool,
}

impl Policy {
    /// `None` if the `lifecycle` blocks in `written` set none of it.
    pub fn compile(
        written: &mut Declaration,
        place: Place,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Option<Policy> {
        let create_before_destroy = written.take("create_before_destroy", context);
        if let Some(argument) = create_before_destroy.as_ref().filter(|it| !context.is_constant(it)) {
            context.extension("OpenTofu takes only a constant for `create_before_destroy`.", argument.span());
        }
        let [create_before_destroy, prevent_destroy] =
            [create_before_destroy, written.take("prevent_destroy", context)]
                .map(|argument| Some(context.instance_expression(&argument?, place, slots)));
        let destroy =
            written.take("destroy", context).and_then(|it| context.constant_bool(&it)) != Some(false);
        let mut compiler = PathCompiler { place, slots, context };
        let ignore_changes = compiler.ignore_changes(written);
        let triggers = compiler.triggers(written);
        let is_empty = create_before_destroy.is_none()
            && prevent_destroy.is_none()
            && destroy
            && ignore_changes.is_empty()
            && triggers.is_empty();
        (!is_empty).then_some(Policy {
            create_before_destroy,
            prevent_destroy,
            destroy,
            ignore_changes,
            triggers,
        })
    }

    pub fn outline(&self) -> outline::Policy {
        let literal = self.create_before_destroy.as_ref().and_then(Expr::as_constant);
        outline::Policy {
            creates_first: literal
                .is_some_and(|it| it.as_bool() == Some(true) || it.as_str() == Some("true")),
            forgets: !self.destroy,
            has_prevent_destroy: self.prevent_destroy.is_some(),
        }
    }

    pub fn evaluate(&self, reads: &mut Marks, evaluator: &mut Evaluator<'_>) -> Lifecycle {
        let create_before_destroy =
            flag("`create_before_destroy` argument", &self.create_before_destroy, evaluator);
        Lifecycle {
            destroy: self.destroy,
            create_before_destroy: consume(create_before_destroy, reads),
            prevent_destroy: consume(self.prevent_destroy(evaluator), reads),
            ignore_changes: self.ignore_changes.iter().map(|path| path.evaluate(reads, evaluator)).collect(),
            bracketed: self.ignore_changes.iter().map(Path::bracketed).collect(),
            replace_triggered_by: self
                .triggers
                .iter()
                .map(|trigger| trigger.evaluate(reads, evaluator))
                .collect(),
        }
    }

    pub fn prevent_destroy(&self, evaluator: &mut Evaluator<'_>) -> Value {
        flag("`prevent_destroy` argument", &self.prevent_destroy, evaluator)
    }
}

fn flag(name: &str, expr: &Option<Expr>, evaluator: &mut Evaluator<'_>) -> Value {
    expr.as_ref().map_or(Value::bool(false), |expr| public_primitive(name, &Type::Bool, expr, evaluator))
}

/// Moves the marks of a primitive value to `reads`.
fn consume(value: Value, reads: &mut Marks) -> Value {
    reads.add(&value.marks().tracking());
    value.with_marks(Marks::NONE)
}

impl Path {
    fn bracketed(&self) -> Vec<bool> {
        self.0.iter().map(|part| matches!(part, PathPart::Key(_))).collect()
    }

    fn evaluate(&self, reads: &mut Marks, evaluator: &mut Evaluator<'_>) -> Vec<PathStep> {
        let step = |part: &PathPart| match part {
            PathPart::Name(name) => PathStep::Name(name.clone()),
            PathPart::Key(expr) => match instance_key(&consume(key("key", expr, evaluator), reads)) {
                Some(InstanceKey::Name(name)) => PathStep::Name(name.to_string()),
                Some(InstanceKey::Index(index)) => PathStep::Index(index),
                _ => PathStep::Unknown,
            },
        };
        self.0.iter().map(step).collect()
    }
}

impl TriggerSource {
    fn evaluate(&self, reads: &mut Marks, evaluator: &mut Evaluator<'_>) -> Trigger {
        let errors = evaluator.error_count();
        let key = self.key.as_ref().map(|(expr, ty)| {
            let value = key("key", expr, evaluator);
            consume(primitive("key", ty, &value, expr, evaluator), reads)
        });
        if evaluator.error_count() == errors {
            let instances = evaluator.evaluate(&self.instances);
            add_reads(reads, &instances);
            let is_empty = || instances.elements().is_some_and(<[_]>::is_empty);
            if self.names_whole_block && is_strict_plan(evaluator) && is_empty() {
                let detail = "This resource has no instances, and OpenTofu needs one to follow.";
                evaluator.report(beyond_opentofu(detail).at(self.instances.span()));
            }
        }
        let (path, bracketed) = (self.path.evaluate(reads, evaluator), self.path.bracketed());
        Trigger { resource: self.resource, key, path, bracketed }
    }
}

struct PathCompiler<'a> {
    place: Place,
    slots: &'a mut Slots,
    context: &'a mut Context,
}

impl PathCompiler<'_> {
    /// `all` in any layer holds. Otherwise the last list that is not empty does.
    fn ignore_changes(&mut self, written: &mut Declaration) -> Vec<Path> {
        let (mut entries, mut is_all) = (Vec::new(), false);
        for layer in written.layers_mut() {
            let Some(list) = layer.take("ignore_changes", self.context) else { continue };
            if list.keyword() == Some("all") {
                is_all = true;
                continue;
            }
            let own = list.elements("[tags, versions[0].name]` or `all", self.context);
            entries = if own.is_empty() { entries } else { own };
        }
        if is_all {
            return vec![Path(Vec::new())];
        }
        entries.into_iter().filter_map(|entry| self.ignored_path(entry)).collect()
    }

    fn ignored_path(&mut self, entry: Argument) -> Option<Path> {
        if matches!(&entry.expr.kind, ExprKind::String(text) if text == "*") || entry.keyword() == Some("*") {
            let detail = "To ignore every change, write `ignore_changes = all` with no brackets.";
            self.context.error(Code::MalformedArgument.about("ignore_changes"), detail, entry.span());
            return None;
        }
        let entry = entry.unquoted(self.context);
        let Traversal { root, mut steps, span } =
            entry.traversal("the path of an attribute", "tags.Name", self.context)?;
        self.note_computed_keys(&entry, &steps);
        steps.insert(0, Step { kind: StepKind::Attribute(root.text), span: root.span });
        if let Some(Owner::Resource(resource)) = self.place.owner {
            self.context.found.uses.extend(Use::of(&steps, span.file).map(|path| (resource, path)));
        }
        Some(self.path(&entry, &steps))
    }

    fn note_computed_keys(&mut self, entry: &Argument, steps: &[Step]) {
        if steps.iter().any(|step| matches!(step.kind, StepKind::Index(_)) && literal_key(step).is_none()) {
            self.context
                .extension("OpenTofu takes only plain numbers and strings as keys here.", entry.span());
        }
    }

    fn path(&mut self, entry: &Argument, steps: &[Step]) -> Path {
        let part = |step: &Step| match &step.kind {
            StepKind::Attribute(name) => Some(PathPart::Name(name.to_string())),
            StepKind::Index(key) => Some(PathPart::Key(self.expression(entry, key.clone()))),
            StepKind::Splat(_) => None,
        };
        Path(steps.iter().filter_map(part).collect())
    }

    fn expression(&mut self, entry: &Argument, expr: ast::Expr) -> Expr {
        self.context.instance_expression(&entry.part(expr), self.place, self.slots)
    }

    fn triggers(&mut self, written: &mut Declaration) -> Vec<TriggerSource> {
        for layer in &mut written.overrides {
            ignore_in_override("replace_triggered_by", layer, self.context);
        }
        let Some(list) = written.base.take("replace_triggered_by", self.context) else { return Vec::new() };
        let entries = list.elements("[aws_vpc.main, aws_subnet.a.id]", self.context);
        entries.iter().filter_map(|entry| self.trigger(entry)).collect()
    }

    fn trigger(&mut self, entry: &Argument) -> Option<TriggerSource> {
        const WANTED: &str = "a reference to a resource of this module";
        let Traversal { root, steps, .. } = entry.traversal(WANTED, "aws_vpc.main.id", self.context)?;
        let name = |position: usize| steps.get(position).and_then(attribute_name);
        let (mode, type_name, name, length) = match (root.text.as_str(), name(0), name(1)) {
            ("resource", Some(type_name), Some(name)) => (ResourceMode::Managed, type_name, name, 2),
            ("data", Some(type_name), Some(name)) => (ResourceMode::Data, type_name, name, 2),
            (word, Some(name), _) if !NOT_RESOURCES.contains(&word) => {
                (ResourceMode::Managed, &root.text, name, 1)
            }
            _ => {
                let wanted = format!("{WANTED} (put any other value in a `terraform_data` first)");
                entry.refuse(&wanted, "aws_vpc.main.id", self.context);
                return None;
            }
        };
        let key = match steps.get(length) {
            Some(Step { kind: StepKind::Index(key), .. }) => Some(key),
            _ => None,
        };
        let (named, rest) = steps.split_at(length + usize::from(key.is_some()));
        let source = Box::new(ast::Expr { kind: ExprKind::Variable(root.text.clone()), span: root.span });
        let span = named.last().map_or(root.span, |last| root.span.to(last.span));
        let instances = ast::Expr { kind: ExprKind::Traversal(source, named.to_vec()), span };
        let known = self.context.found.problems.len();
        let instances = self.expression(entry, instances);
        if self.context.found.problems.len() > known {
            return None;
        }

        let resource = self.context.names.resource(mode, type_name, name)?;
        let keyed = self.context.names.shapes[resource as usize].keyed;
        let address = ResourceAddress::new(ModuleAddress::root(), mode, type_name, name).to_string();
        match (keyed, key, rest.first().and_then(attribute_name)) {
            (Keyed::Count | Keyed::ForEach, None, Some(attribute)) => {
                self.context.resolver(self.place).missing_key(&address, keyed, attribute, entry.span());
                return None;
            }
            (Keyed::No, Some(_), _) => {
                let detail =
                    format!("`{address}` is a single instance, so it takes no key. Write `{address}`.");
                self.context.error(Code::UnexpectedInstanceKey, detail, entry.span());
                return None;
            }
            _ => {}
        }
        if !key.is_some_and(is_own_key) {
            self.note_computed_keys(entry, named);
        }
        self.context.found.uses.extend(Use::of(rest, entry.name.file).map(|path| (resource, path)));
        let names_whole_block = keyed.is_repeated() && key.is_none();
        // The key's references are already noted, as part of `instances`.
        let references = self.context.found.references.len();
        let key_type = if keyed == Keyed::Count { Type::Number } else { Type::String };
        let key = key.map(|key| (self.expression(entry, key.clone()), key_type));
        self.context.found.references.truncate(references);
        Some(TriggerSource { resource, key, path: self.path(entry, rest), instances, names_whole_block })
    }
}

/// Whether it is `count.index` or `each.key`.
fn is_own_key(key: &ast::Expr) -> bool {
    let ExprKind::Traversal(root, steps) = &key.kind else { return false };
    let (ExprKind::Variable(root), [step]) = (&root.kind, &steps[..]) else { return false };
    matches!(
        (root.as_str(), attribute_name(step).map(|it| it.as_str())),
        ("count", Some("index")) | ("each", Some("key"))
    )
}
