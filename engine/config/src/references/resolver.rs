//! Resolves each reference, and reports those that can never be right.

use nigari_expressions::Target;
use nigari_hcl_parser::{ExprKind, Step, StepKind};
use nigari_model::{
    Code, Owner, Problem, ProviderSource, Reference, Repetition, ResourceMode, Span, Symbol, Topic,
    beyond_opentofu,
};
use nigari_values::{ArcStr, Value, literal};
use rustc_hash::FxHashMap;

use super::{Keyed, Names, Part, Place, Use};
use crate::syntax::{attribute_name, literal_key};

const FAILED: Target = Target::Constant(Value::ERROR);

/// What compiling one declaration has turned up so far.
#[derive(Default)]
pub(crate) struct Findings {
    pub problems: Vec<Problem>,
    /// What only a strict evaluation refuses.
    pub extensions: Vec<Problem>,
    pub clock_read: Option<Span>,
    pub references: Vec<Reference>,
    /// The paths that are read from resources, each with its resource.
    pub uses: Vec<(u32, Use)>,
    /// Counts references of every kind, wrong ones too.
    pub reads: usize,
    /// Counts those of a variable to itself in a validation, and of a resource to itself in a provisioner.
    pub own_reads: usize,
    /// Counts those to `count` and `each`.
    pub repetition_reads: usize,
    /// The first place where a provisioner names its own resource with no literal key.
    pub own_block_read: Option<Span>,
    /// Whether more of the index has counted than the declarations in `references`: that a name is missing, say.
    pub has_searched: bool,
}

pub(crate) struct Resolver<'a> {
    pub names: &'a Names,
    pub found: &'a mut Findings,
    pub place: Place,
}

/// One reference as it is written.
#[derive(Clone, Copy)]
struct Written<'a> {
    root: &'a ArcStr,
    root_span: Span,
    steps: &'a [Step],
}

impl<'a> Written<'a> {
    fn name(self, position: usize) -> Option<&'a ArcStr> {
        attribute_name(self.steps.get(position)?)
    }

    /// The root and the first `count` steps.
    fn span(self, count: usize) -> Span {
        let last = self.steps[..count.min(self.steps.len())].last();
        Span { end: last.map_or(self.root_span.end, |step| step.span.end), ..self.root_span }
    }

    /// The root and the names in the first `count` steps.
    fn text(self, count: usize) -> String {
        (0..count).map_while(|at| self.name(at)).fold(self.root.to_string(), |text, name| text + "." + name)
    }
}

impl nigari_expressions::Resolver for Resolver<'_> {
    fn resolve(&mut self, root: &ArcStr, root_span: Span, steps: &[Step]) -> (Target, usize) {
        self.found.reads += 1;
        let written = Written { root, root_span, steps };
        let (length, form) = match root.as_str() {
            "self" => (0, ""),
            "data" | "ephemeral" | "resource" => (2, "TYPE.NAME"),
            "count" => (1, "index"),
            "each" => (1, "value"),
            "path" => (1, "module"),
            "terraform" | "tofu" => (1, "workspace"),
            _ => (1, "NAME"),
        };
        if (0..length).any(|at| written.name(at).is_none()) {
            return (self.incomplete(written, form), 0);
        }
        let target = self.target(written, length);
        self.found.has_searched |= matches!(target, Target::Constant(_));
        (target, length)
    }

    fn try_resolve(&mut self, root: &ArcStr, span: Span, steps: &[Step]) -> (Target, usize, Option<Problem>) {
        let (problems, uses) = (self.found.problems.len(), self.found.uses.len());
        let (target, consumed) = self.resolve(root, span, steps);
        self.found.uses[uses..].iter_mut().for_each(|(_, path)| path.is_dormant = true);
        (target, consumed, self.found.problems.drain(problems..).next())
    }

    fn provider(&mut self, local_name: &str, _alias: Option<&str>, span: Span) -> Option<ProviderSource> {
        let providers = &self.names.providers;
        self.found.has_searched = true;
        if !providers.contains_key(local_name) && !self.names.may_be_skipped(local_name) {
            let near = self.names.near_provider(local_name);
            let detail = format!(
                "To call the functions of {local_name:?}, list it in this module's `required_providers`.{near}"
            );
            self.fail(Code::UndeclaredProvider, detail, span);
        }
        providers.get(local_name).cloned()
    }

    fn note_clock_read(&mut self, span: Span) {
        self.found.clock_read.get_or_insert(span);
    }

    fn report(&mut self, problem: Problem) {
        self.found.problems.push(problem);
    }
}

impl Resolver<'_> {
    fn fail(&mut self, topic: impl Into<Topic>, detail: impl Into<String>, span: Span) -> Target {
        self.found.problems.push(Problem::error(topic, detail).at(span));
        self.found.has_searched = true;
        FAILED
    }

    fn incomplete(&mut self, written: Written<'_>, form: &str) -> Target {
        let root = written.root;
        let is_keyword = form != "NAME" || matches!(root.as_str(), "var" | "local" | "module");
        let tables =
            [("var", &self.names.variables), ("local", &self.names.locals), ("module", &self.names.calls)];
        let detail = match tables.iter().find(|(_, table)| table.contains_key(root)) {
            _ if is_keyword => format!("`{root}` is not a value by itself. Write `{root}.{form}`."),
            Some((prefix, _)) => format!("`{root}` alone names nothing. Write `{prefix}.{root}`."),
            None => format!(
                "`{root}` alone names nothing. For text, write \"{root}\" in quotes; for a resource, TYPE.NAME."
            ),
        };
        self.fail(Code::IncompleteReference, detail, written.span(0))
    }

    /// The first `length` steps are names.
    fn target(&mut self, written: Written<'_>, length: usize) -> Target {
        let (root, span, names) = (written.root, written.span(length), self.names);
        let first = written.name(0).unwrap_or(root);
        if self.place.part == Part::DestroyProvisioner && !survives_removal(root, first) {
            let detail = "A destroy provisioner and its connection may run after the rest of the configuration \
                          is gone, so they can read only `self`, `count.index`, `each.key`, `path` and \
                          `terraform`. Store this value in the resource, and read it through `self`.";
            return self.fail(Code::ReferenceInDestroyProvisioner, detail, span);
        }
        let second = written.name(1).unwrap_or(root);
        match (root.as_str(), first.as_str()) {
            ("var", _) => self.named(
                written,
                ("variable", Code::UndeclaredVariable),
                &names.variables,
                Symbol::Variable,
            ),
            ("local", _) => {
                self.named(written, ("local value", Code::UndeclaredLocal), &names.locals, Symbol::Local)
            }
            ("module", _) => {
                self.named(written, ("module call", Code::UndeclaredModule), &names.calls, Symbol::Call)
            }
            ("data", _) => self.resource(written, 2, ResourceMode::Data, first, second),
            ("ephemeral", _) => self.resource(written, 2, ResourceMode::Ephemeral, first, second),
            ("resource", _) => self.resource(written, 2, ResourceMode::Managed, first, second),
            ("self", _) => self.this(written),
            ("count", "index") => self.repetition(Repetition::CountIndex, written),
            ("each", "key") => self.repetition(Repetition::EachKey, written),
            ("each", "value") => self.repetition(Repetition::EachValue, written),
            ("path", "module") => Target::ModulePath,
            ("path", "root") => Target::RootPath,
            ("path", "cwd") => Target::WorkingDirectory,
            ("terraform" | "tofu", "workspace") => Target::Workspace,
            ("terraform" | "tofu", "applying") => Target::Applying,
            ("count", _) => self.no_such_attribute(written, "`index`"),
            ("each", _) => self.no_such_attribute(written, "`key` and `value`"),
            ("path", _) => self.no_such_attribute(written, "`module`, `root` and `cwd`"),
            ("terraform" | "tofu", _) => self.no_such_attribute(written, "`workspace` and `applying`"),
            ("template" | "lazy" | "arg", _) => {
                let detail = format!(
                    "The language reserves `{root}`. For a resource of that type, write `resource.{root}.{first}`."
                );
                self.fail(Code::ReservedName, detail, span)
            }
            _ => self.resource(written, 1, ResourceMode::Managed, root, first),
        }
    }

    fn no_such_attribute(&mut self, written: Written<'_>, attributes: &str) -> Target {
        let detail = format!("There is no `{}`: `{}` has only {attributes}.", written.text(1), written.root);
        self.fail(Code::UnknownAttribute, detail, written.span(1))
    }

    fn named(
        &mut self,
        written: Written<'_>,
        (noun, code): (&str, Code),
        table: &FxHashMap<ArcStr, u32>,
        symbol: fn(u32) -> Symbol,
    ) -> Target {
        let name = written.name(0).unwrap_or(written.root);
        let Some(symbol) = table.get(name).copied().map(symbol) else {
            if let Some(value) = self.names.excuse("", name) {
                return Target::Constant(value);
            }
            let mut advice = self.names.near_name(written.root, name);
            if advice.is_empty() {
                advice = match written.root.as_str() {
                    "var" if self.names.locals.contains_key(name) => format!(" Did you mean local.{name}?"),
                    "local" if self.names.variables.contains_key(name) => {
                        format!(" Did you mean var.{name}?")
                    }
                    "var" => format!(" Declare it with `variable {name:?} {{}}`."),
                    "local" => " Declare it in a `locals` block.".into(),
                    _ => format!(" Declare it with a `module {name:?}` block."),
                };
            }
            let detail = format!("This module has no {noun} named {name:?}.{advice}");
            return self.fail(code, detail, written.span(1));
        };
        if self.place.part == Part::Validation && self.place.owner == Some(symbol.into()) {
            self.found.own_reads += 1;
            return Target::Symbol(symbol);
        }
        self.record(symbol, written, 1)
    }

    fn record(&mut self, symbol: Symbol, written: Written<'_>, length: usize) -> Target {
        let has_instances = matches!(symbol, Symbol::Resource(_) | Symbol::Call(_));
        let has_key = has_instances && written.steps.get(length).and_then(literal_key).is_some();
        let length = length + usize::from(has_key);
        let attribute = written.name(length).cloned();
        let span = written.span(length + usize::from(has_instances && attribute.is_some()));
        let (argument, is_depends_on) = (self.place.argument, self.place.part == Part::DependsOn);
        let output = match symbol {
            Symbol::Call(call) => {
                let keyed = self.names.call_keys[call as usize];
                if keyed == Keyed::ForEach && !has_key && attribute.is_some() && !is_depends_on {
                    let detail =
                        "OpenTofu takes this name for an output. Write the instance's key in brackets.";
                    self.found.extensions.push(beyond_opentofu(detail).at(span));
                }
                output_name(keyed, &written.steps[1..]).cloned()
            }
            _ => None,
        };
        self.found.references.push(Reference { symbol, attribute, output, argument, is_depends_on, span });
        Target::Symbol(symbol)
    }

    fn resource(
        &mut self,
        written: Written<'_>,
        length: usize,
        mode: ResourceMode,
        type_name: &ArcStr,
        name: &ArcStr,
    ) -> Target {
        let Some(index) = self.names.resource(mode, type_name, name) else {
            return self.undeclared_resource(written, length, mode, type_name, name);
        };
        let (shape, span) = (self.names.shapes[index as usize], written.span(length));
        if shape.check.is_some() && shape.check != self.place.check && self.place.part != Part::Console {
            let detail = format!(
                "`{}` is declared inside a `check` block, and only that block can read it. Move it out to share it.",
                written.text(length)
            );
            return self.fail(Code::ReferenceIntoCheck, detail, span);
        }
        let next = written.steps.get(length);
        if let Some(Step { kind: StepKind::Index(key), .. }) = next
            && matches!(key.kind, ExprKind::Bool(_) | ExprKind::Null)
        {
            return self.fail(
                Code::InvalidIndex,
                "An instance key is a number or a string.",
                written.span(length + 1),
            );
        }
        let has_key = next.and_then(literal_key).is_some();
        match (shape.keyed, next.and_then(attribute_name)) {
            (Keyed::Count | Keyed::ForEach, Some(attribute)) => {
                return self.missing_key(
                    &written.text(length),
                    shape.keyed,
                    attribute,
                    written.span(length + 1),
                );
            }
            (Keyed::No, _) if has_key => return self.unexpected_key(written, length),
            (Keyed::Both, _) => return FAILED,
            _ => {}
        }
        if self.place.part != Part::DependsOn {
            self.note_use(index, written, length + usize::from(has_key));
        }
        let is_own = self.place.owner == Some(Owner::Resource(index));
        match (self.place.part, shape.keyed) {
            (Part::Precondition | Part::Postcondition, Keyed::No) if is_own => {
                let detail =
                    "A resource's conditions cannot name the resource. In a postcondition, write `self`.";
                self.fail(Code::ConditionReadsOwnResource, detail, span)
            }
            (Part::Provisioner, Keyed::No) if is_own => Target::This,
            (Part::Provisioner, _) if is_own => {
                self.found.own_block_read = self.found.own_block_read.or((!has_key).then_some(span));
                self.found.own_reads += 1;
                Target::Symbol(Symbol::Resource(index))
            }
            _ => self.record(Symbol::Resource(index), written, length),
        }
    }

    pub fn missing_key(&mut self, resource: &str, keyed: Keyed, attribute: &str, span: Span) -> Target {
        let (argument, key, all) = match keyed {
            Keyed::Count => ("count", "0", resource.to_owned()),
            _ => ("for_each", "\"KEY\"", format!("values({resource})")),
        };
        let advice = match attribute {
            "count" => format!("For their number, write `length({resource})`."),
            _ => format!("Write `{resource}[{key}].{attribute}` for one, or `{all}[*].{attribute}` for all."),
        };
        let detail = format!("`{resource}` has `{argument}`, so it stands for all its instances. {advice}");
        self.fail(Code::MissingInstanceKey, detail, span)
    }

    fn unexpected_key(&mut self, written: Written<'_>, length: usize) -> Target {
        if self.names.may_be_skipped("count") || self.names.may_be_skipped("for_each") {
            return FAILED;
        }
        let resource = written.text(length);
        let attribute = written.name(length + 1).map_or("ATTRIBUTE", ArcStr::as_str);
        let detail = format!(
            "`{resource}` is a single instance, so it takes no key. Write `{resource}.{attribute}` instead."
        );
        self.fail(Code::UnexpectedInstanceKey, detail, written.span(length + 1))
    }

    fn note_use(&mut self, resource: u32, written: Written<'_>, start: usize) {
        let path = Use::of(&written.steps[start..], written.root_span.file);
        self.found.uses.extend(path.map(|path| (resource, path)));
    }

    fn undeclared_resource(
        &mut self,
        written: Written<'_>,
        length: usize,
        mode: ResourceMode,
        type_name: &ArcStr,
        name: &ArcStr,
    ) -> Target {
        let names = self.names;
        if let Some(value) = names.excuse(written.root, name) {
            return Target::Constant(value);
        }
        let modes = [
            (ResourceMode::Managed, ""),
            (ResourceMode::Data, "data."),
            (ResourceMode::Ephemeral, "ephemeral."),
        ];
        let advice = match modes.iter().find(|(other, _)| names.resource(*other, type_name, name).is_some()) {
            Some((_, prefix)) => format!(" Did you mean {prefix}{type_name}.{name}?"),
            None => names.near_resource(mode, type_name, name),
        };
        let kind = match mode {
            ResourceMode::Data => "data",
            ResourceMode::Ephemeral => "ephemeral",
            _ => "resource",
        };
        let detail = match written.root.as_str() {
            "output" => {
                "A module cannot read its own outputs. Put the value in a local, and read that.".into()
            }
            _ => format!("This module has no `{kind} {type_name:?} {name:?}` block.{advice}"),
        };
        self.fail(Code::UndeclaredResource, detail, written.span(length))
    }

    fn this(&mut self, written: Written<'_>) -> Target {
        if !matches!(self.place.part, Part::Postcondition | Part::Provisioner | Part::DestroyProvisioner) {
            let detail =
                "`self` exists only in a resource's `postcondition`, `provisioner` and `connection` blocks.";
            return self.fail(Code::NameOutOfPlace.about("self"), detail, written.span(0));
        }
        if written.steps.first().and_then(literal_key).is_some() {
            let detail = "`self` is a single instance, so it takes no key. Write `self.ATTRIBUTE` instead.";
            return self.fail(Code::UnexpectedInstanceKey, detail, written.span(1));
        }
        if let Some(Owner::Resource(index)) = self.place.owner {
            self.note_use(index, written, 0);
        }
        Target::This
    }

    fn repetition(&mut self, part: Repetition, written: Written<'_>) -> Target {
        let (needed, argument) = match part {
            Repetition::CountIndex => (Keyed::Count, "count"),
            _ => (Keyed::ForEach, "for_each"),
        };
        self.found.repetition_reads += 1;
        let keyed = self.place.keyed;
        let is_set = keyed == needed || keyed == Keyed::Either;
        let text = || written.text(1);
        let detail = match self.place.part {
            _ if keyed == Keyed::Both => return FAILED,
            Part::Whole(name) if is_set => {
                format!("`{name}` is evaluated once for the whole block, so it cannot read `{}`.", text())
            }
            Part::DependsOn if is_set => {
                format!("`depends_on` names blocks, so it cannot hold `{}`.", text())
            }
            Part::Import if is_set && part == Repetition::EachKey => return Target::Named(literal!("key")),
            Part::Import if is_set => return Target::Named(literal!("value")),
            _ if is_set => return Target::Repetition(part),
            _ if self.names.may_be_skipped(argument) => return FAILED,
            _ => {
                let advice = match keyed {
                    Keyed::Count => "This one sets `count`: write `count.index`.",
                    Keyed::ForEach => "This one sets `for_each`: write `each.key` or `each.value`.",
                    _ => "A module's own code gets it from its caller through a variable.",
                };
                format!("`{}` exists only inside a block that sets `{argument}`. {advice}", text())
            }
        };
        self.fail(Code::NameOutOfPlace.about(written.root), detail, written.span(1))
    }
}

fn survives_removal(root: &str, name: &str) -> bool {
    matches!((root, name), ("self" | "path" | "terraform" | "tofu" | "count", _) | ("each", "key"))
}

/// The output that `steps` read of a module call's instances.
fn output_name(keyed: Keyed, steps: &[Step]) -> Option<&ArcStr> {
    let inside_instance = match (keyed, &steps.first()?.kind) {
        (Keyed::No | Keyed::Count, StepKind::Splat(each)) => each,
        (Keyed::No, _) => steps,
        (Keyed::Count | Keyed::ForEach, StepKind::Index(_) | StepKind::Attribute(_)) => &steps[1..],
        _ => return None,
    };
    attribute_name(inside_instance.first()?)
}
