//! The code that functions find in their arguments: templates, and the values in variable files.

use nigari_functions::{CallError, Template};
use nigari_hcl_parser::{ast, parse_template};
use nigari_model::{Code, FileId, Limit, Phase, Problem, ProviderSource, Severity, Span, suggestion};
use nigari_values::{ArcStr, Entries, Value};

use crate::{Compiler, Evaluator, Expr, Resolver, Target, constant};

/// A template that renders itself twice takes exponential time, and each rendering parses it again.
const TURNS_OF_NESTED_TEMPLATE: u64 = 200;

/// How many times longer a byte takes to parse than to read.
const COST_OF_PARSING: u64 = 8;

/// Both arms of a condition are evaluated, so the one that ends a template's recursion would not end it.
const MOST_UNUSED_TEMPLATES: usize = 1;

/// The templates that are being rendered, one inside another.
#[derive(Clone, Copy)]
pub(super) struct Rendering {
    /// The outermost call, which is the only one in a file of the configuration.
    pub call: Span,
    /// How deep their expressions nest, all together.
    depth: usize,
    /// How many of them were begun in an arm that is not, or may not be, taken.
    unused: usize,
}

pub(super) struct Renderer<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    call: Span,
}

impl<'e, 'a> Renderer<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>, call: Span) -> Self {
        Renderer { evaluator, call }
    }

    fn compile(&self, template: &Template<'_>) -> Result<Expr, Problem> {
        let limits = &self.evaluator.limits;
        let syntax = parse_template(template.text, limits.nesting_depth());
        let syntax = syntax.map_err(|error| Problem::syntax(error, FileId::default()))?;
        let mut resolver = Variables { variables: template.variables, first_problem: None };
        let expr = Compiler::new(&mut resolver, limits).expression(&syntax, FileId::default());
        resolver.first_problem.map_or(Ok(expr), Err)
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Value, Option<Problem>> {
        let it = &mut *self.evaluator;
        let outer = it.rendering;
        let Rendering { call, depth, unused } =
            outer.unwrap_or(Rendering { call: self.call, depth: 0, unused: 0 });
        let (depth, unused) = (depth + nesting(expr), unused + usize::from(it.is_unused));
        if unused > MOST_UNUSED_TEMPLATES {
            return Ok(Value::UNKNOWN);
        }
        if depth > it.limits.nesting_depth() {
            return Err(Some(
                it.limits.exceeded(Limit::NestingDepth, "A template that renders other templates"),
            ));
        }
        it.admits_turns(if outer.is_some() { TURNS_OF_NESTED_TEMPLATE } else { 0 }, call);
        let (variables, errors) = (std::mem::take(&mut it.variables), it.error_count());
        let start = it.failures.checkpoint();
        let loops = std::mem::take(&mut it.loops);
        it.rendering = Some(Rendering { call, depth, unused });
        let value = it.whole(expr);
        (it.rendering, it.variables, it.loops) = (outer, variables, loops);
        if it.is_halted() {
            return Ok(Value::ERROR);
        }
        if it.error_count() == errors {
            return Ok(value);
        }
        Err(it.failures.withdraw(start, it.failures.checkpoint()).into_iter().next())
    }
}

impl nigari_functions::Evaluator for Renderer<'_, '_> {
    fn render(&mut self, template: &Template<'_>) -> Result<Value, CallError> {
        self.evaluator.meter.cost.read(template.text.len() as u64 * COST_OF_PARSING);
        let outcome = self.compile(template).map_err(Some).and_then(|expr| self.evaluate(&expr));
        outcome.map_err(|problem| {
            failure("the template cannot be rendered", problem, template.text, template.path)
        })
    }

    fn constant(&mut self, expression: &ast::Expr, source: &str) -> Result<Value, CallError> {
        let mut problems = Vec::new();
        let value = constant(expression, FileId::default(), &self.evaluator.limits, &mut problems);
        match problems.into_iter().next() {
            None => Ok(value),
            problem => Err(failure("a value cannot be evaluated", problem, source, None)),
        }
    }

    fn withhold(&mut self, warning: Problem) {
        let it = &mut *self.evaluator;
        match it.scope.environment().phase {
            _ if it.is_unused => {}
            // Apply can do nothing with an unknown, and `try` must not put something else in its place.
            Phase::Apply => _ = it.halt(Problem { severity: Severity::Error, ..warning }, self.call),
            _ => it.adopt(warning.at(self.call)),
        }
    }
}

/// Moves a problem's place in `text` into its words. There is no problem while errors are muted.
fn failure(message: &'static str, problem: Option<Problem>, text: &str, path: Option<&str>) -> CallError {
    match problem {
        None => CallError::general(message),
        Some(problem) if problem.limit.is_some() => CallError::limit(problem),
        Some(problem) => {
            let start = problem.span.map_or(0, |span| span.start as usize);
            let line = 1 + text.bytes().take(start).filter(|byte| *byte == b'\n').count();
            let file = path.map(|path| format!(" of {path}")).unwrap_or_default();
            CallError::general(message)
                .detail(format!("line {line}{file}: {}. {}", problem.summary, problem.detail))
        }
    }
}

fn nesting(expr: &Expr) -> usize {
    let mut deepest = 0;
    expr.each_child(&mut |child| deepest = deepest.max(nesting(child)));
    deepest + 1
}

/// A template is compiled for each rendering, so its variables are constants.
struct Variables<'a> {
    variables: Entries<'a>,
    first_problem: Option<Problem>,
}

impl Resolver for Variables<'_> {
    fn resolve(&mut self, root: &ArcStr, span: Span, _: &[ast::Step]) -> (Target, usize) {
        let value = self.variables.get(root).cloned().unwrap_or_else(|| {
            let offer = suggestion(root, self.variables.keys.iter().map(ArcStr::as_str));
            let detail =
                format!("The template reads {root:?}, which is not among the variables given to it.{offer}");
            self.report(Problem::error(Code::UnknownTemplateVariable, detail).at(span));
            Value::ERROR
        });
        (Target::Constant(value), 0)
    }

    fn provider(&mut self, local_name: &str, _: Option<&str>, _: Span) -> Option<ProviderSource> {
        Some(ProviderSource::implied(local_name))
    }

    fn report(&mut self, problem: Problem) {
        self.first_problem.get_or_insert(problem);
    }
}
