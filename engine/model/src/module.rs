//! The one interface through which nodes see a compiled module, whatever it was written in.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nigari_values::{ArcStr, Keys, Marks, PathStep, Value};
use rustc_hash::FxHashMap;

use crate::description::Description;
use crate::{
    Code, Excerpt, FileId, Layout, Outline, Owner, Problem, Reference, Repeat, Schema, Scope, Shared,
    SourceFile, Span, Symbol, Turn,
};

/// A compiled module, shared by all its instances and by evaluations.
///
/// Each method that takes a scope is one pass of a node: it is pure, reports to the scope, and gives
/// [`Value::ERROR`] where it failed. Its results hold no handle unless it says so. Indices are positions
/// in the outline. A method with a default is called only for what the outline declares.
pub trait Module: Any + Send + Sync {
    fn outline(&self) -> &Outline;

    /// How it differs from an earlier version. `None` if it cannot tell.
    fn edits_since(&self, _earlier: &dyn Module) -> Option<Edits> {
        None
    }

    /// The references that are written in a declaration.
    fn references(&self, _owner: Owner) -> &[Reference] {
        &[]
    }

    /// Whether `symbol` refers, directly or through others in this module, to the declaration that reads it.
    fn leads_back(&self, _reader: Owner, _symbol: Symbol) -> bool {
        false
    }

    /// A resource, call, provider configuration, output or local as it is written. No evaluation needs this.
    fn describe(&self, _owner: Owner, _schema: Option<&Schema>) -> Description {
        Description::default()
    }

    /// Converts, marks and validates what a variable was given.
    fn variable(&self, index: u32, given: &Given, scope: &mut dyn Scope) -> Value;

    /// A value with the defaults of the optional attributes in a variable's type, and not converted.
    fn with_defaults(&self, _variable: u32, given: &Value) -> Value {
        given.clone()
    }

    fn local(&self, _index: u32, _scope: &mut dyn Scope) -> Value {
        Value::UNKNOWN
    }

    fn output(&self, index: u32, scope: &mut dyn Scope) -> Value;

    /// The instances of a resource, call or provider whose `repeat` is not `Once`.
    fn instances(&self, _block: Owner, _scope: &mut dyn Scope) -> Instances {
        Instances::ONE
    }

    /// An expression that the module's own evaluation asks for with [`Scope::shared`].
    fn shared(&self, _block: Owner, _slot: u32, _scope: &mut dyn Scope) -> Shared {
        Shared { value: Value::UNKNOWN, problems: Vec::new() }
    }

    /// What the `depends_on` of a resource, call or output names.
    fn depends_on(&self, _owner: Owner) -> &[Dependency] {
        &[]
    }

    /// A call's `source`, and its `version` or null.
    fn source(&self, _call: u32, _scope: &mut dyn Scope) -> (Value, Value) {
        (Value::UNKNOWN, Value::NULL)
    }

    /// An argument of a call, in the caller's scope with the repetition of one of the call's instances.
    fn argument(&self, _call: u32, _argument: u32, _scope: &mut dyn Scope) -> Value {
        Value::UNKNOWN
    }

    /// The string that chooses a provider instance: for a resource, or for one `entry` of a call's `providers`.
    fn provider_key(&self, _owner: Owner, _entry: u32, _scope: &mut dyn Scope) -> Value {
        Value::UNKNOWN
    }

    fn provider(&self, _index: u32, _decoding: Decoding<'_>, _scope: &mut dyn Scope) -> Config {
        Config::default()
    }

    /// Checks a resource instance's preconditions, and evaluates its body and lifecycle.
    fn resource(&self, _index: u32, _decoding: Decoding<'_>, _scope: &mut dyn Scope) -> ResourceConfig {
        ResourceConfig::default()
    }

    /// Some of what every pass over a resource's body reads, so that it can be asked for ahead of the first:
    /// variables, locals, and resources whose one instance it waits for. A symbol may come more than once.
    fn certain_reads(&self, _resource: u32, _visit: &mut dyn FnMut(Symbol, Span)) {}

    /// Checks a resource instance's postconditions on its result.
    fn postconditions(&self, _index: u32, _result: &Value, _scope: &mut dyn Scope) {}

    /// A bool or an unknown. `each` and `count` are unknown for an instance that has left the configuration.
    fn prevent_destroy(&self, _index: u32, _scope: &mut dyn Scope) -> Value {
        Value::bool(false)
    }

    /// The create or destroy provisioners of a resource or `removed` block, with `this` as `self`.
    fn provisioners(
        &self,
        _owner: Owner,
        _when: When,
        _this: &Value,
        _scope: &mut dyn Scope,
    ) -> Vec<Provisioner> {
        Vec::new()
    }

    /// Checks the attributes that the module reads from a resource, and its `ignore_changes`, against its schema.
    fn check_uses(&self, _resource: u32, _schema: &Schema) -> Vec<Problem> {
        Vec::new()
    }

    /// Runs the assertions of a `check` block.
    fn check(&self, _index: u32, _scope: &mut dyn Scope) {}

    /// Evaluates its actions, their triggers and, in the root module, its backend, in a hypothetical instance.
    fn check_inert_blocks(&self, _is_root: bool, _scope: &mut dyn Scope) {}

    /// The type and the arguments of its `backend` or `cloud` block.
    fn backend(&self, _scope: &mut dyn Scope) -> Option<(ArcStr, Config)> {
        None
    }

    fn import(&self, _index: u32, _scope: &mut dyn Scope) -> Vec<Import> {
        Vec::new()
    }

    /// The first `limit` values of an excerpt, in a block that is repeated so and has this `self`.
    fn sample(
        &self,
        _excerpt: &Excerpt,
        _block: (Repeat, Value),
        _limit: usize,
        _scope: &mut dyn Scope,
    ) -> Vec<Turn> {
        Vec::new()
    }

    /// Evaluates a file that holds one expression in the module's own language.
    fn evaluate(&self, _expression: &SourceFile, scope: &mut dyn Scope) -> Value {
        scope.report(Problem::error(Code::ExpressionsNotSupported, "This module has no expression syntax."));
        Value::ERROR
    }

    /// The same for one that is parsed, and has names of its own.
    fn evaluate_parsed(&self, _expression: &HostExpression, scope: &mut dyn Scope) -> Value {
        self.evaluate(&SourceFile::new(String::new()), scope)
    }
}

/// An expression from a file of the host's.
pub struct HostExpression {
    pub syntax: Arc<nigari_hcl_parser::Expr>,
    pub file: FileId,
    /// They come before the module's own. Each is a root, perhaps with attributes: `run`, `var.x`.
    pub names: BTreeMap<String, Value>,
}

/// A module with the files that it was compiled from, under their names in its directory.
pub struct Compiled {
    pub module: Arc<dyn Module>,
    pub files: Vec<(ArcStr, Arc<SourceFile>)>,
    pub layout: Arc<Layout>,
    pub problems: Vec<Problem>,
}

/// What an edit has done to a module, in today's numbers.
#[derive(Default)]
pub struct Edits {
    /// Each declaration that was there before, with its number then. `None` if no name has changed.
    pub kept: Option<FxHashMap<Owner, Owner>>,
    /// Those of them for which a method of the module may give something else, places apart.
    pub changed: BTreeSet<Owner>,
    /// The blocks of which only these arguments may: `count` or `for_each`, and those of a call.
    pub in_part: BTreeMap<Owner, Vec<ArcStr>>,
    /// The declarations that have other places within them, whatever else has changed.
    pub reworded: Vec<Owner>,
    /// The texts in which places have moved, or which have gone.
    pub shifted: Vec<FileId>,
    /// Whether a method that checks the whole module may give something else.
    pub has_other_checks: bool,
}

impl Edits {
    /// The number that a declaration had, unless it is new.
    pub fn earlier(&self, owner: Owner) -> Option<Owner> {
        self.kept.as_ref().map_or(Some(owner), |kept| kept.get(&owner).copied())
    }
}

/// What a variable receives.
#[derive(Clone)]
pub enum Given {
    /// Nothing, so it takes its default. Whoever gives this to a variable with none has reported that.
    Nothing,
    /// Any value at all: an unknown of the variable's type.
    Anything,
    /// A value, with the place that it came from.
    Value(Value, Option<Span>),
}

#[derive(Clone)]
pub struct Instances {
    pub keys: InstanceKeys,
    /// The tracking marks of what decided the keys; `Flags::ERROR` with `Unknown` if that failed.
    pub marks: Marks,
    /// The keys are unknown, and nothing shows that there is at least one.
    pub may_be_empty: bool,
}

impl Instances {
    /// Those of a block that is not repeated.
    pub const ONE: Instances = Instances { keys: InstanceKeys::One, marks: Marks::NONE, may_be_empty: false };
}

#[derive(Clone)]
pub enum InstanceKeys {
    /// One instance with no key.
    One,
    /// `enabled` is false.
    Disabled,
    Count(usize),
    /// Each key with its `each.value`, which may hold handles.
    Each(Keys, Vec<Value>),
    /// With the `each.value` of the placeholder. In a diff, its term is that of what decides the keys.
    Unknown(Value),
}

/// One entry of a `depends_on`.
#[derive(Clone)]
pub struct Dependency {
    pub reference: Reference,
    /// A literal instance key: a string or a number.
    pub key: Option<Value>,
}

/// How a body is to be turned into a value.
#[derive(Clone, Copy, Default)]
pub struct Decoding<'a> {
    /// Without one, arguments are taken as written, and the blocks of each kind make a tuple.
    pub schema: Option<&'a Schema>,
    pub wants_places: bool,
}

/// An evaluated body.
#[derive(Clone)]
pub struct Config {
    /// An object. A part that failed is an unknown that stands for the error.
    pub value: Value,
    /// Without a schema: the names in `value` that were written as blocks.
    pub block_names: Vec<ArcStr>,
    /// Empty unless they were wanted.
    pub places: Places,
}

impl Default for Config {
    fn default() -> Config {
        Config { value: Value::object([]), block_names: Vec::new(), places: Places::default() }
    }
}

/// Where the arguments and nested blocks of a body are written, in the shape of its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places(pub Vec<(PathStep, Span, Places)>);

impl Places {
    /// The place of the longest start of `path` that is written.
    pub fn find(&self, path: &[PathStep]) -> Option<Span> {
        let (first, rest) = path.split_first()?;
        let (_, span, inside) = self.0.iter().find(|(step, ..)| step == first)?;
        inside.find(rest).or(Some(*span))
    }
}

#[derive(Clone, Default)]
pub struct ResourceConfig {
    pub body: Config,
    /// `None` if the block sets none of it.
    pub lifecycle: Option<Box<Lifecycle>>,
    /// The tracking marks of what its conditions, lifecycle and provisioners read.
    pub other_reads: Marks,
}

#[derive(Clone)]
pub struct Lifecycle {
    /// A bool or an unknown, as is `prevent_destroy`.
    pub create_before_destroy: Value,
    pub prevent_destroy: Value,
    /// False if an object that goes is to be forgotten, not destroyed.
    pub destroy: bool,
    /// `all` is one empty path.
    pub ignore_changes: Vec<Vec<PathStep>>,
    /// For each step of those, whether it is written as `["key"]` rather than `.name`.
    pub bracketed: Vec<Vec<bool>>,
    pub replace_triggered_by: Vec<Trigger>,
}

/// One entry of `replace_triggered_by`.
#[derive(Clone)]
pub struct Trigger {
    pub resource: u32,
    /// A string, a number or an unknown.
    pub key: Option<Value>,
    pub path: Vec<PathStep>,
    /// For each step, whether it is written as `["key"]` rather than `.name`.
    pub bracketed: Vec<bool>,
}

/// The moment at which a provisioner is meant to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum When {
    /// After the instance is created.
    Create,
    /// Before it is destroyed.
    Destroy,
}

#[derive(Clone)]
pub struct Provisioner {
    pub type_name: ArcStr,
    pub config: Value,
    /// The resource's `connection` merged with its own, or null.
    pub connection: Value,
    pub continues_on_failure: bool,
    pub span: Span,
}

/// One instance of an `import` block.
#[derive(Clone)]
pub struct Import {
    /// An unknown key makes it a placeholder.
    pub to: crate::ResourceAddress,
    /// A string, or null if it has an `identity`.
    pub id: Value,
    /// An object, or null if it has an `id`.
    pub identity: Value,
    pub span: Span,
}
