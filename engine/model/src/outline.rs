//! What a module declares: all that is known of it without evaluating anything.

use nigari_values::{ArcStr, Keys, Type, Value};

use crate::{Endpoint, Literal, Problem, ProviderSource, ResourceMode, Span};

/// Something that an expression can read, by its number: its position in the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Variable(u32),
    Local(u32),
    Resource(u32),
    Call(u32),
}

/// A declaration that holds expressions, by its number: its position in the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner {
    Variable(u32),
    Local(u32),
    Output(u32),
    Resource(u32),
    Call(u32),
    Provider(u32),
    Check(u32),
    Import(u32),
    Removed(u32),
}

impl Owner {
    /// `None` if no expression can read it.
    pub fn symbol(self) -> Option<Symbol> {
        match self {
            Owner::Variable(index) => Some(Symbol::Variable(index)),
            Owner::Local(index) => Some(Symbol::Local(index)),
            Owner::Resource(index) => Some(Symbol::Resource(index)),
            Owner::Call(index) => Some(Symbol::Call(index)),
            _ => None,
        }
    }
}

impl From<Symbol> for Owner {
    fn from(symbol: Symbol) -> Owner {
        match symbol {
            Symbol::Variable(index) => Owner::Variable(index),
            Symbol::Local(index) => Owner::Local(index),
            Symbol::Resource(index) => Owner::Resource(index),
            Symbol::Call(index) => Owner::Call(index),
        }
    }
}

/// A reference as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub symbol: Symbol,
    /// The attribute or output that follows, past a literal instance key if there is one.
    pub attribute: Option<ArcStr>,
    /// The only output that it reads of a module call, whichever instances it chooses.
    pub output: Option<ArcStr>,
    /// The argument of a module call in which it stands, by position.
    pub argument: Option<u32>,
    pub is_depends_on: bool,
    pub span: Span,
}

/// Declarations that have names are sorted by them: resources by mode, type and name. So a number stands for a
/// name, and moving text changes none.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub variables: Vec<Variable>,
    pub locals: Vec<Declared>,
    /// Parallel to `output_names`, and so sorted by name.
    pub outputs: Vec<Output>,
    pub output_names: Keys,
    pub resources: Vec<Resource>,
    pub calls: Vec<Call>,
    pub providers: Vec<Provider>,
    pub checks: Vec<Declared>,
    pub imports: Vec<Import>,
    pub moves: Vec<Move>,
    pub removals: Vec<Removal>,
    pub required_providers: Vec<RequiredProvider>,
    pub backend: Option<Backend>,
    /// For each `action` block, the provider configuration that it names.
    pub actions: Vec<Option<ProviderUse>>,
    /// The errors that only a strict evaluation reports: what nigari takes here and OpenTofu does not.
    pub extensions: Vec<Problem>,
    /// A call that may need the time, if there is one.
    pub clock_read: Option<Span>,
    /// Text that a syntax error made us skip. A name that stands in it may well be declared there.
    pub skipped: Vec<ArcStr>,
    pub written: FileOrder,
}

/// All the numbers of each kind of declaration, in the order of the text. No value depends on it.
#[derive(Clone, Debug, Default)]
pub struct FileOrder {
    pub variables: Vec<u32>,
    pub locals: Vec<u32>,
    pub resources: Vec<u32>,
    pub calls: Vec<u32>,
    pub providers: Vec<u32>,
}

/// A name, with the header of its block or the argument that it begins.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    pub name: ArcStr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: ArcStr,
    pub span: Span,
    pub ty: Type,
    /// The same with its optional attributes.
    pub constraint: Type,
    pub has_default: bool,
    /// Converted, but not marked.
    pub default: Option<Value>,
    pub description: Option<ArcStr>,
    pub has_rules: bool,
    pub is_declared_sensitive: bool,
    pub is_ephemeral: bool,
    /// A value from a flag or the environment is plain text, not an expression.
    pub takes_text: bool,
    /// It is sensitive or ephemeral.
    pub sensitive: bool,
    pub deprecated: Option<ArcStr>,
    /// Its `const` argument: its value must be known before any resource is, or must not be used that early.
    pub is_const: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub span: Span,
    pub sensitive: bool,
    pub is_ephemeral: bool,
    pub has_rules: bool,
    pub has_depends_on: bool,
    pub deprecated: Option<ArcStr>,
}

/// What decides a block's instances, with the span of that expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeat {
    #[default]
    Once,
    Count(Span),
    ForEach(Span),
    Enabled(Span),
}

impl Repeat {
    /// The name of the argument, and the span of its expression.
    pub fn argument(self) -> Option<(&'static str, Span)> {
        match self {
            Repeat::Once => None,
            Repeat::Count(span) => Some(("count", span)),
            Repeat::ForEach(span) => Some(("for_each", span)),
            Repeat::Enabled(span) => Some(("enabled", span)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub mode: ResourceMode,
    pub type_name: ArcStr,
    pub name: ArcStr,
    pub span: Span,
    pub repeat: Repeat,
    /// As written, or else implied by the type's prefix and placed at the block's header.
    pub provider: ProviderUse,
    pub has_depends_on: bool,
    pub has_conditions: bool,
    pub has_provisioners: bool,
    /// The `check` block that it sits in.
    pub check: Option<u32>,
    pub policy: Policy,
}

/// What the text of a `lifecycle` block says of objects that go, so that it holds with no instance too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Policy {
    /// `create_before_destroy` is the literal `true`.
    pub creates_first: bool,
    /// `destroy` is false.
    pub forgets: bool,
    pub has_prevent_destroy: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub name: ArcStr,
    pub span: Span,
    pub repeat: Repeat,
    /// Where an argument that it lacks is reported.
    pub missing_place: Span,
    pub source: Span,
    pub version: Option<Span>,
    /// The arguments that set the child's variables.
    pub arguments: Vec<Argument>,
    /// Each entry of `providers`, as (the child's name, the caller's provider).
    pub providers: Vec<(ProviderUse, ProviderUse)>,
    pub has_depends_on: bool,
}

/// An argument of a module call.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub name: ArcStr,
    pub span: Span,
    /// It reads `count` or `each`.
    pub reads_repetition: bool,
    /// It is the literal `true`.
    pub is_true: bool,
    pub literal: Literal,
}

/// A module's own name for a provider configuration: `aws` or `aws.eu`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProviderName {
    pub local_name: ArcStr,
    pub alias: Option<ArcStr>,
}

impl From<&str> for ProviderName {
    fn from(text: &str) -> ProviderName {
        let (name, alias) = text.split_once('.').map_or((text, None), |(name, alias)| (name, Some(alias)));
        ProviderName { local_name: name.into(), alias: alias.map(Into::into) }
    }
}

impl std::fmt::Display for ProviderName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.local_name)?;
        self.alias.iter().try_for_each(|alias| write!(out, ".{alias}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProviderUse {
    pub name: ProviderName,
    /// An instance is chosen with `[…]`.
    pub has_key: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Provider {
    pub name: ProviderName,
    pub span: Span,
    pub repeat: Repeat,
    /// It sets nothing but its alias.
    pub is_empty: bool,
}

#[derive(Clone, Debug)]
pub struct RequiredProvider {
    pub local_name: ArcStr,
    pub source: ProviderSource,
    pub version: Option<ArcStr>,
    /// Its `configuration_aliases`; `None` is the default configuration.
    pub aliases: Vec<Option<ArcStr>>,
    pub span: Span,
}

/// A `backend` or `cloud` block, which counts only in the root module.
#[derive(Clone, Debug, Default)]
pub struct Backend {
    pub span: Span,
    pub references: Vec<Reference>,
    /// What is wrong with its references.
    pub problems: Vec<Problem>,
}

/// An `import` block.
#[derive(Clone, Debug)]
pub struct Import {
    pub span: Span,
    /// The resource that it imports into, with no keys. `None` if `to` is broken.
    pub resource: Option<Endpoint>,
    pub for_each: Option<Span>,
    /// Its `id` or `identity`.
    pub identifier: Option<Span>,
}

/// A `moved` block. Both ends are modules, or both are resources.
#[derive(Clone, Debug)]
pub struct Move {
    pub from: Endpoint,
    pub to: Endpoint,
    pub span: Span,
}

impl Move {
    /// With no key at either end, a whole block moves with all its instances. Otherwise one instance does.
    pub fn is_whole(&self) -> bool {
        !self.from.ends_in_key() && !self.to.ends_in_key()
    }
}

/// A `removed` block.
#[derive(Clone, Debug)]
pub struct Removal {
    /// It has no keys.
    pub from: Endpoint,
    pub destroy: bool,
    pub span: Span,
}

impl Outline {
    /// Every declaration that may hold references.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        let each = |count: usize, owner: fn(u32) -> Owner| (0..count as u32).map(owner);
        each(self.variables.len(), Owner::Variable)
            .chain(each(self.locals.len(), Owner::Local))
            .chain(each(self.outputs.len(), Owner::Output))
            .chain(each(self.resources.len(), Owner::Resource))
            .chain(each(self.calls.len(), Owner::Call))
            .chain(each(self.providers.len(), Owner::Provider))
            .chain(each(self.checks.len(), Owner::Check))
            .chain(each(self.imports.len(), Owner::Import))
            .chain(each(self.removals.len(), Owner::Removed))
    }

    /// The header of a declaration, or all of a local.
    pub fn declared_at(&self, owner: Owner) -> Span {
        match owner {
            Owner::Variable(at) => self.variables[at as usize].span,
            Owner::Local(at) => self.locals[at as usize].span,
            Owner::Output(at) => self.outputs[at as usize].span,
            Owner::Resource(at) => self.resources[at as usize].span,
            Owner::Call(at) => self.calls[at as usize].span,
            Owner::Provider(at) => self.providers[at as usize].span,
            Owner::Check(at) => self.checks[at as usize].span,
            Owner::Import(at) => self.imports[at as usize].span,
            Owner::Removed(at) => self.removals[at as usize].span,
        }
    }

    /// The provider that a local name stands for in this module.
    pub fn provider_source(&self, local_name: &str) -> ProviderSource {
        let required = self.required_providers.iter().find(|required| required.local_name == local_name);
        required.map_or_else(|| ProviderSource::implied(local_name), |required| required.source.clone())
    }

    /// Those of `names` for which it has no `provider` block.
    pub fn unconfigured<'a>(&self, names: &'a [ProviderName]) -> impl Iterator<Item = &'a ProviderName> {
        names.iter().filter(|name| !self.providers.iter().any(|block| block.name == **name))
    }

    /// Whether a syntax error may have hidden a declaration of `name`.
    pub fn may_have_skipped(&self, name: &str) -> bool {
        self.skipped.iter().any(|text| text.contains(name))
    }
}
