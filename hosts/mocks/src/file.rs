//! Reads the `override_*` and `mock_provider` blocks of a file.

use std::sync::Arc;

use nigari_expressions::constant;
use nigari_hcl_parser::{Block, Body, Expr, Span, SyntaxError};
use nigari_host::internal::{DiagnosticRecord, locate, location};
use nigari_host::{Diagnostic, Kind, Location, Target, Value};
use nigari_model::{Code, Limit, Limits, Problem, ResourceMode, SourceFile, Sources, suggestion};

use crate::mocks::{Entry, Mocks, Scope};
use crate::table::Table;

/// The file is read on the caller's thread, whose stack may be small.
const NESTING_DEPTH: usize = 48;

/// What a body may hold: its arguments, and its kinds of block with the number of their labels.
struct Shape(&'static [&'static str], &'static [(&'static str, usize)]);

const FILE: Shape = Shape(
    &[],
    &[("mock_provider", 1), ("override_data", 0), ("override_module", 0), ("override_resource", 0)],
);
const PROVIDER: Shape = Shape(
    &["alias"],
    &[("mock_data", 1), ("mock_resource", 1), ("override_data", 0), ("override_resource", 0)],
);
const DEFAULTS: Shape = Shape(&["defaults"], &[]);
const RESOURCE: Shape = Shape(&["target", "values"], &[]);
const MODULE: Shape = Shape(&["target", "outputs"], &[]);

pub fn read(name: &str, text: &str) -> Result<Mocks, Vec<Diagnostic>> {
    let mut reader = Reader::new(name, text);
    let parsed = reader.file.parse(name.ends_with(".json"), NESTING_DEPTH);
    let mut mocks = Mocks::new();
    match parsed.errors.is_empty() {
        true => mocks = reader.mocks(parsed.body),
        false => reader.hide(Span { start: 0, end: text.len() as u32 }).refuse_syntax(parsed.errors),
    }
    if !reader.problems.iter().any(Problem::is_error) {
        return Ok(mocks);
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
}

impl<'a> Reader<'a> {
    fn new(name: &'a str, text: &str) -> Reader<'a> {
        let (file, mut sources) = (Arc::new(SourceFile::new(text.into())), Sources::default());
        sources.add(name.into(), file.clone());
        let mut limits = Limits::default();
        limits.set(Limit::NestingDepth, NESTING_DEPTH as u64);
        Reader { name, file, sources, limits, problems: Vec::new() }
    }

    fn mocks(&mut self, body: Body) -> Mocks {
        let mut mocks = Mocks::new();
        for block in self.checked(body, &FILE).blocks {
            match block.kind.text.as_str() {
                "mock_provider" => self.provider(block, &mut mocks),
                "override_module" => self.add_override(block, &mut mocks.modules),
                _ => self.add_override(block, &mut mocks.overrides.resources),
            }
        }
        mocks
    }

    fn provider(&mut self, block: Block, mocks: &mut Mocks) {
        let (mut name, mut scope) = (label(&block), Scope::default());
        let body = self.checked(block.body, &PROVIDER);
        if let Some(alias) = argument(&body, "alias") {
            match self.value(alias).as_ref().map(Value::as_str) {
                Some(Some(alias)) => name = format!("{name}.{alias}"),
                Some(None) => self.refuse(alias.span, Code::WrongArgumentType, "This must be a string."),
                None => {}
            }
        }
        for block in body.blocks {
            match block.kind.text.as_str() {
                "mock_data" => self.add_defaults(block, ResourceMode::Data, &mut scope),
                "mock_resource" => self.add_defaults(block, ResourceMode::Managed, &mut scope),
                _ => self.add_override(block, &mut scope.resources),
            }
        }
        if mocks.providers.insert(name, scope).is_some() {
            self.refuse(
                block.header,
                Code::RepeatedMock,
                "An earlier block mocks this provider configuration.",
            );
        }
    }

    fn add_defaults(&mut self, block: Block, mode: ResourceMode, scope: &mut Scope) {
        let key = (mode, label(&block));
        let body = self.checked(block.body, &DEFAULTS);
        let defaults = self.object(&body, "defaults");
        if scope.defaults.insert(key, (defaults, self.locate(block.header))).is_some() {
            self.refuse(
                block.header,
                Code::RepeatedMock,
                "An earlier block gives the defaults of this type.",
            );
        }
    }

    fn add_override(&mut self, block: Block, table: &mut Table<Entry>) {
        let (mode, example, shape, name) = match block.kind.text.as_str() {
            "override_data" => (Some(ResourceMode::Data), "data.aws_vpc.main", RESOURCE, "values"),
            "override_resource" => (Some(ResourceMode::Managed), "aws_vpc.main", RESOURCE, "values"),
            _ => (None, "module.network", MODULE, "outputs"),
        };
        let body = self.checked(block.body, &shape);
        let values = self.object(&body, name);
        let Some(written) = argument(&body, "target") else {
            let detail = "This block must set the argument \"target\".";
            return self.refuse(block.header, Code::MissingRequiredArgument, detail);
        };
        let text = match body.is_json {
            true => self.value(written).and_then(|value| value.as_str().map(String::from)),
            false => self.file.text.get(written.span.range()).map(String::from),
        };
        let target = text.and_then(|text| text.parse::<Target>().ok()).filter(|target| target.mode() == mode);
        let Some(target) = target else {
            let detail = format!("The target of {} is an address like {example}.", block.kind.text);
            return self.refuse(written.span, Code::InvalidTarget, detail);
        };
        let outputs = values.entries().filter(|_| mode.is_none()).map(|(name, _)| name);
        let target = target.written_at(self.locate(written.span)).with_outputs(outputs);
        let entry = Entry { target: target.clone(), values, location: self.locate(block.header) };
        if let Some(earlier) = table.insert(&target, entry) {
            let detail = format!("The block on line {} has the same target.", earlier.location.line());
            self.refuse(written.span, Code::RepeatedOverride, detail);
        }
    }

    /// The body without what has no place in it.
    fn checked(&mut self, body: Body, Shape(arguments, kinds): &Shape) -> Body {
        let labels = |kind: &str| kinds.iter().find(|(known, _)| *known == kind).map(|(_, count)| *count);
        let (mut body, errors) = body.with_blocks(labels);
        if !errors.is_empty() {
            self.hide(body.span).refuse_syntax(errors);
        }
        for argument in body.attributes.iter().filter(|it| !matches!(&*it.name.text, "alias" | "target")) {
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
