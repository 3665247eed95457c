//! Reads the `override_*` and `mock_provider` blocks of a file.

use std::sync::Arc;

use nigari_expressions::constant;
use nigari_hcl_parser::{Block, Body, Expr, Span, SyntaxError};
use nigari_host::internal::{DiagnosticRecord, coded_error, locate, location};
use nigari_host::{Diagnostic, Kind, Location, Target, Value};
use nigari_model::{
    Code, InstanceKey, Limit, Limits, Problem, ResourceMode, SourceFile, Sources, suggestion,
};

use crate::mocks::{Entry, Mocks, Scope, Supply};
use crate::sources::Source;
use crate::table::Table;

/// The file is read on the caller's thread, whose stack may be small.
const NESTING_DEPTH: usize = 48;

/// What a body may hold: its arguments, and its kinds of block with the number of their labels.
struct Shape(&'static [&'static str], &'static [(&'static str, usize)]);

const FILE: Shape = Shape(
    &[],
    &[("mock_provider", 1), ("override_data", 0), ("override_module", 0), ("override_resource", 0)],
);
const RUN: Shape = Shape(&[], &[("override_data", 0), ("override_module", 0), ("override_resource", 0)]);
const IN_PROVIDER: &[(&str, usize)] =
    &[("mock_data", 1), ("mock_resource", 1), ("override_data", 0), ("override_resource", 0)];
const PROVIDER: Shape = Shape(&["alias", "for_each", DURING, "source"], IN_PROVIDER);
const DEFAULTS: Shape = Shape(&["defaults", DURING], &[]);
const RESOURCE: Shape = Shape(&["target", "values", DURING], &[]);
const MODULE: Shape = Shape(&["target", "outputs", DURING], &[]);
const DURING: &str = "override_during";

/// A file of mocks alone.
pub fn read(name: &str, text: &str) -> Result<Mocks, Vec<Diagnostic>> {
    read_with(name, text, false, |reader, body| reader.mocks(body, &FILE))
}

/// The mocks of a test file, and those of each of its runs. Its other blocks are left to their own reader.
pub fn read_test(name: &str, text: &str) -> Result<(Mocks, Vec<Mocks>), Vec<Diagnostic>> {
    read_with(name, text, true, |reader, body| {
        let runs = only(body.clone(), &[("run", 1)]).with_blocks(|_| Some(1)).0.blocks;
        let runs = runs.into_iter().map(|run| reader.mocks(only(run.body, RUN.1), &RUN)).collect();
        (reader.mocks(only(body, FILE.1), &FILE), runs)
    })
}

/// A file in the `source` of a `mock_provider`.
pub fn read_source(name: &str, text: &str, is_test: bool, is_late: bool) -> Result<Scope, Vec<Diagnostic>> {
    read_with(name, text, is_test, |reader, body| {
        let blocks = reader.checked(body, &Shape(&[], IN_PROVIDER)).blocks;
        reader.scope(blocks, is_late)
    })
}

fn only(mut body: Body, kinds: &[(&str, usize)]) -> Body {
    let (is_json, is_kept) = (body.is_json, |name: &str| kinds.iter().any(|(kind, _)| *kind == name));
    body.attributes.retain(|it| is_json && is_kept(&it.name.text));
    body.blocks.retain(|it| is_kept(&it.kind.text));
    body
}

fn read_with<T: Default>(
    name: &str,
    text: &str,
    is_test: bool,
    read: impl FnOnce(&mut Reader<'_>, Body) -> T,
) -> Result<T, Vec<Diagnostic>> {
    let mut reader = Reader::new(name, text, is_test);
    let parsed = reader.file.parse(name.ends_with(".json"), NESTING_DEPTH);
    let mut result = T::default();
    match parsed.errors.is_empty() {
        true => result = read(&mut reader, parsed.body),
        false => reader.hide(Span { start: 0, end: text.len() as u32 }).refuse_syntax(parsed.errors),
    }
    if !reader.problems.iter().any(Problem::is_error) {
        return Ok(result);
    }
    let diagnostic = |problem| DiagnosticRecord::new(problem, &reader.sources).into();
    let mut diagnostics: Vec<Diagnostic> = reader.problems.into_iter().map(diagnostic).collect();
    diagnostics.sort_by(|a, b| a.location().cmp(&b.location()));
    Err(diagnostics)
}

struct Reader<'a> {
    name: &'a str,
    file: Arc<SourceFile>,
    sources: Sources,
    limits: Limits,
    problems: Vec<Problem>,
    is_test: bool,
    /// Of the body that is being read.
    mistakes_of_runs: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn new(name: &'a str, text: &str, is_test: bool) -> Reader<'a> {
        let (file, mut sources) = (Arc::new(SourceFile::new(text.into())), Sources::default());
        sources.add(name.into(), file.clone());
        let mut limits = Limits::default();
        limits.set(Limit::NestingDepth, NESTING_DEPTH as u64);
        Reader { name, file, sources, limits, problems: Vec::new(), is_test, mistakes_of_runs: Vec::new() }
    }

    fn mocks(&mut self, body: Body, shape: &Shape) -> Mocks {
        let mut mocks = Mocks::new();
        for block in self.checked(body, shape).blocks {
            match block.kind.text.as_str() {
                "mock_provider" => self.provider(block, &mut mocks),
                "override_module" => self.add_override(block, false, &mut mocks.modules),
                _ => self.add_override(block, false, &mut mocks.overrides.resources),
            }
        }
        mocks.mistakes = std::mem::take(&mut self.mistakes_of_runs);
        mocks
    }

    fn provider(&mut self, block: Block, mocks: &mut Mocks) {
        let mut name = label(&block);
        let body = self.checked(block.body, &PROVIDER);
        if let Some((alias, _)) = self.string(&body, "alias") {
            name = format!("{name}.{alias}");
        }
        let is_late = self.is_late(&body, false);
        if let Some((path, span)) = self.string(&body, "source") {
            mocks.sources.push(Source { provider: name.clone(), path, is_late, location: self.locate(span) });
        }
        if mocks.providers.insert(name, self.scope(body.blocks, is_late)).is_some() {
            self.refuse(
                block.header,
                Code::RepeatedMock,
                "An earlier block mocks this provider configuration.",
            );
        }
    }

    fn scope(&mut self, blocks: Vec<Block>, is_late: bool) -> Scope {
        let mut scope = Scope::default();
        for block in blocks {
            match block.kind.text.as_str() {
                "mock_data" => self.add_defaults(block, ResourceMode::Data, is_late, &mut scope),
                "mock_resource" => self.add_defaults(block, ResourceMode::Managed, is_late, &mut scope),
                _ => self.add_override(block, is_late, &mut scope.resources),
            }
        }
        scope.is_late = is_late;
        scope
    }

    fn add_defaults(&mut self, block: Block, mode: ResourceMode, is_late: bool, scope: &mut Scope) {
        let key = (mode, label(&block));
        let body = self.checked(block.body, &DEFAULTS);
        let (values, is_late) = (self.object(&body, "defaults"), self.is_late(&body, is_late));
        if scope
            .defaults
            .insert(key, Supply { values, is_late, location: self.locate(block.header) })
            .is_some()
        {
            self.refuse(
                block.header,
                Code::RepeatedMock,
                "An earlier block gives the defaults of this type.",
            );
        }
    }

    fn add_override(&mut self, block: Block, is_late: bool, table: &mut Table<Entry>) {
        let (mode, example, shape, name) = match block.kind.text.as_str() {
            "override_data" => (Some(ResourceMode::Data), "data.aws_vpc.main", RESOURCE, "values"),
            "override_resource" => (Some(ResourceMode::Managed), "aws_vpc.main", RESOURCE, "values"),
            _ => (None, "module.network", MODULE, "outputs"),
        };
        let body = self.checked(block.body, &shape);
        let (values, is_late) = (self.object(&body, name), self.is_late(&body, is_late));
        let Some(written) = argument(&body, "target") else {
            let detail = "This block must set the argument \"target\".";
            return self.refuse(block.header, Code::MissingRequiredArgument, detail);
        };
        let wanted = format!("The target of {} is an address like {example}.", block.kind.text);
        let target = self.as_written(written, &body).and_then(|text| text.parse::<Target>().ok());
        let Some(target) = target.filter(|target| target.mode().is_some() == mode.is_some()) else {
            return self.refuse(written.span, Code::InvalidTarget, wanted);
        };
        if target.mode() != mode {
            return self.refuse_runs(written.span, Code::InvalidTarget, wanted);
        }
        if self.is_test && target.steps().any(|(_, key)| *key != InstanceKey::None) {
            let detail = "In a test, an override holds for all the instances of its target. Remove the key.";
            return self.refuse(written.span, Code::InvalidTarget, detail);
        }
        let outputs = values.entries().filter(|_| mode.is_none()).map(|(name, _)| name);
        let target =
            nigari_host::internal::expecting_outputs(target.written_at(self.locate(written.span)), outputs);
        let supply = Supply { values, is_late, location: self.locate(block.header) };
        if let Some(earlier) = table.insert(&target, Entry { target: target.clone(), supply }) {
            let detail = format!("The block on line {} has the same target.", earlier.supply.location.line());
            self.refuse_runs(written.span, Code::RepeatedOverride, detail);
        }
    }

    /// The text of an address or a keyword, which JSON has in a string.
    fn as_written(&mut self, written: &Expr, body: &Body) -> Option<String> {
        match body.is_json {
            true => self.value(written).and_then(|value| value.as_str().map(String::from)),
            false => self.file.text.get(written.span.range()).map(String::from),
        }
    }

    fn string(&mut self, body: &Body, name: &str) -> Option<(String, Span)> {
        let written = argument(body, name)?;
        let text = self.value(written)?.as_str().map(String::from);
        if text.is_none() {
            self.refuse(written.span, Code::WrongArgumentType, "This must be a string.");
        }
        Some((text?, written.span))
    }

    /// Whether a block's values wait for apply.
    fn is_late(&mut self, body: &Body, inherited: bool) -> bool {
        let Some(written) = argument(body, DURING) else { return inherited };
        let keyword = self.as_written(written, body);
        if !matches!(keyword.as_deref(), Some("plan" | "apply")) {
            self.refuse(written.span, Code::WrongArgumentType, "This must be `plan` or `apply`.");
        }
        keyword.as_deref() == Some("apply")
    }

    /// The body without what has no place in it.
    fn checked(&mut self, body: Body, Shape(arguments, kinds): &Shape) -> Body {
        let labels = |kind: &str| kinds.iter().find(|(known, _)| *known == kind).map(|(_, count)| *count);
        let (mut body, errors) = body.with_blocks(labels);
        if !errors.is_empty() {
            self.hide(body.span).refuse_syntax(errors);
        }
        for argument in body
            .attributes
            .iter()
            .filter(|it| !matches!(&*it.name.text, "alias" | "target" | "source" | DURING))
        {
            self.hide(argument.value.span);
        }
        let names = || arguments.iter().copied().chain(kinds.iter().map(|(kind, _)| *kind));
        let detail = |noun: &str, name: &str| {
            let (all, nearest) = (Vec::from_iter(names()).join(", "), suggestion(name, names()));
            format!("There is no {noun} named {name:?} here, only: {all}.{nearest}")
        };
        for name in body.attributes.iter().map(|it| &it.name).filter(|it| !arguments.contains(&&*it.text)) {
            self.refuse(name.span, Code::UnknownArgument, detail("argument", &name.text));
        }
        body.blocks.retain(|block| {
            let (kind, found) = (&block.kind.text, block.labels.len());
            match labels(kind) {
                Some(wanted) if wanted == found => return true,
                Some(wanted) => {
                    let detail = format!("Each `{kind}` block takes {wanted}, and this one has {found}.");
                    self.refuse(block.header, Code::WrongLabelCount, detail);
                }
                None => self.refuse(block.header, Code::UnknownBlock, detail("kind of block", kind)),
            }
            self.hide(block.body.span);
            false
        });
        body
    }

    /// An argument that is left out is an empty object.
    fn object(&mut self, body: &Body, name: &str) -> Value {
        if let Some(written) = argument(body, name)
            && let Some(value) = self.value(written)
        {
            if matches!(value.kind(), Kind::Object | Kind::Map) {
                return value;
            }
            self.refuse(written.span, Code::WrongArgumentType, "This must be an object: { name = value }.");
        }
        Value::object::<&str, Value>([])
    }

    /// Any value may be a secret: only a provider's schema could tell.
    fn hide(&mut self, span: Span) -> &mut Self {
        self.sources.hide_literals(self.file.id.span(span));
        self
    }

    /// `None` if it has an error.
    fn value(&mut self, expression: &Expr) -> Option<Value> {
        let value = Value::from(constant(expression, self.file.id, &self.limits, &mut self.problems));
        value.is_wholly_known().then_some(value)
    }

    fn locate(&self, span: Span) -> Location {
        let span = self.file.id.span(span);
        locate(&self.sources, span).unwrap_or_else(|| location(self.name.into(), self.file.clone(), span))
    }

    fn refuse(&mut self, span: Span, code: Code, detail: impl Into<String>) {
        self.problems.push(Problem::error(code, detail).at(self.file.id.span(span)));
    }

    /// In a test, such a mistake stops only the runs that its block holds for.
    fn refuse_runs(&mut self, span: Span, code: Code, detail: String) {
        match self.is_test {
            true => self.mistakes_of_runs.push(coded_error(code, detail).located(self.locate(span))),
            false => self.refuse(span, code, detail),
        }
    }

    fn refuse_syntax(&mut self, errors: Vec<SyntaxError>) {
        self.problems.extend(errors.into_iter().map(|error| Problem::syntax(error, self.file.id)));
    }
}

fn label(block: &Block) -> String {
    block.labels.first().map(|label| label.text.to_string()).unwrap_or_default()
}

fn argument<'b>(body: &'b Body, name: &str) -> Option<&'b Expr> {
    body.attributes.iter().find(|it| it.name.text == name).map(|it| &it.value)
}
